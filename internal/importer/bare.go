package importer

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/query"
)

// A bare transcript has what the agent asked for, but not when, nor what came of it. So its turns are found in the store by
// their prompts. Where another source has recorded a turn, that source knows better which calls were made.

// reconcileBare is reconcile for such a transcript.
func (t *transcript) reconcileBare(ctx context.Context, rows []pendingRow, goesOn bool) (err error) {
	if len(rows) == 0 {
		return nil
	}
	// The other source may be a file that this run has just read.
	if _, isKnown := t.hadRows[rows[0].Session]; !isKnown && t.run.writer.totals.sessions[rows[0].Session] {
		if err := t.run.writer.drain(ctx); err != nil {
			return err
		}
	}
	// Hooks that could not tell whose subagent this is have stored it as a session.
	if first := rows[0]; first.Agent != "" && t.run.w.Index.HasSession(ctx, first.Agent) {
		if err := t.run.w.Index.Transact(ctx, func(tx *sql.Tx) error { return index.Adopt(tx, first.Agent, first.Session) }); err != nil {
			return fmt.Errorf("join a subagent to its session: %w", err)
		}
		t.hadRows[first.Session] = true
	}
	var stored []index.Row
	var hasLostReply bool
	if t.hadRowsOf(ctx, rows[0].Session) {
		if stored, hasLostReply, err = t.storedInTurn(ctx, rows); err != nil {
			return fmt.Errorf("read the session's rows: %w", err)
		}
	}
	others := lists.Without(stored, func(s index.Row) bool {
		return s.Agent != rows[0].Agent || lists.IsOneOf(s.Kind, index.Note, index.Snapshot, index.Doc) ||
			slices.ContainsFunc(rows, func(row pendingRow) bool { return row.ID == s.ID })
	})
	t.now.HasOtherSource = goesOn && t.now.HasOtherSource || len(others) > 0
	if last := &rows[len(rows)-1]; last.Kind == index.Reply && len(others) > 0 {
		last.Time = later(last.Time, others[len(others)-1].Time)
	}
	if err := t.reconcileWith(ctx, rows, stored, goesOn); err != nil {
		return err
	}
	for i, row := range rows {
		// A reply that was forgotten may have had these words too.
		if row.stored == nil && (hasLostReply || t.now.HasOtherSource && isCoveredBy(others, row)) {
			rows[i].isRemoved = true
		}
	}
	return nil
}

// isCoveredBy reports whether a row is a call, or words that another source's rows of its turn have.
func isCoveredBy(others []index.Row, row pendingRow) bool {
	if !lists.IsOneOf(row.Kind, index.Prompt, index.Message, index.Reply) {
		return true
	}
	words := plain.Line(row.Clean().Text)
	return slices.ContainsFunc(others, func(s index.Row) bool {
		return s.Kind == index.Reply && row.Kind != index.Prompt && strings.Contains(plain.Line(s.Text), words)
	})
}

// storedInTurn returns the stored rows from a turn's prompt, or from the last row that was read, up to the next prompt.
// It dates the turn's rows before that next prompt, and reports whether a reply among them was forgotten.
func (t *transcript) storedInTurn(ctx context.Context, rows []pendingRow) (stored []index.Row, hasLostReply bool, err error) {
	turn, err := t.periodOfTurn(ctx, rows)
	if err != nil {
		return nil, false, err
	}
	lost, err := t.run.w.Index.ForgottenAt(ctx, turn.Session, index.Reply)
	if err != nil {
		return nil, false, err
	}
	hasLostReply = slices.ContainsFunc(lost, func(at time.Time) bool {
		return !at.Before(turn.Since) && (turn.Until.IsZero() || at.Before(turn.Until))
	})
	stored, err = query.Oldest(ctx, t.run.w.Index, turn, math.MaxInt32)
	return stored, hasLostReply && rows[0].Agent == "", err
}

func (t *transcript) periodOfTurn(ctx context.Context, rows []pendingRow) (query.Filter, error) {
	first, ix := rows[0], t.run.w.Index
	turn := query.Filter{Session: first.Session, Since: t.now.Last.Add(time.Millisecond)}
	if first.Agent != "" {
		return turn, nil
	}
	ahead := query.Filter{Session: first.Session, Kinds: []index.Kind{index.Prompt}, Since: t.now.LastPrompt.Add(time.Millisecond)}
	prompts, err := query.Oldest(ctx, ix, ahead, math.MaxInt32)
	if err != nil {
		return turn, err
	}
	text := first.Clean().Text
	own := slices.IndexFunc(prompts, func(p index.Row) bool {
		// The transcript's time is rounded down to the minute.
		isInTime := p.Time.Before(first.Time.Add(time.Minute + hookDelay))
		return p.ID == first.ID || first.Kind == index.Prompt && isInTime && isSameText(text, p.Text)
	})
	if own >= 0 {
		turn.Since = prompts[own].Time
	}
	if next := own + 1; next < len(prompts) {
		turn.Until = prompts[next].Time
		for i := range rows {
			if !rows[i].Time.Before(turn.Until) {
				rows[i].Time = later(turn.Since, turn.Until.Add(-time.Second))
			}
		}
	}
	return turn, nil
}
