package importer

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/query"
)

// hookDelay is more than lies between a hook and the transcript's record of the same event.
const hookDelay = time.Minute

// admit decides whether a part's turn is left out, and reconciles its rows with those that the store has.
func (t *transcript) admit(ctx context.Context, p part, rows []pendingRow, touchesOffTime bool) error {
	first := p.events[0]
	isMain := first.Agent == ""
	if isMain {
		isCopy, err := t.isCopiedFromParent(ctx, p)
		if err != nil {
			return err
		}
		if isCopy {
			t.now.IsLeftOut = true
			// This stays until the fork has a turn of its own. Hooks date the parent's rows a moment after its transcript does.
			t.now.ForkedAt = p.events[len(p.events)-1].Time.Add(hookDelay)
			return nil
		}
	}
	if p.beginning != nil && len(rows) > 0 && !rows[0].Time.After(t.now.Last) {
		// A rewind is a range of time, so no turn may begin in the millisecond in which the last one ended.
		rows[0].Time = t.now.Last.Add(time.Millisecond)
	}
	reconcile := t.reconcile
	if t.saved.client.HasBareTranscripts {
		reconcile = t.reconcileBare
	}
	if err := reconcile(ctx, rows, p.beginning == nil); err != nil {
		return err
	}
	if p.beginning != nil || !t.now.IsOwn {
		t.decideTurn(rows, t.hadRowsOf(ctx, first.Session), touchesOffTime)
	}
	if isMain {
		began := first.Time
		if len(rows) > 0 {
			began = rows[0].Time
		}
		if err := t.addToTree(ctx, p, began); err != nil {
			return err
		}
	}
	t.now.IsOwn = true
	return nil
}

// decideTurn leaves out a new turn of which the store has nothing, if it was forgotten or recording was off.
func (t *transcript) decideTurn(rows []pendingRow, sessionHadRows, touchesOffTime bool) {
	if slices.ContainsFunc(rows, func(row pendingRow) bool { return row.stored != nil }) {
		t.now.IsOffTurn, t.now.IsLeftOut = false, false
		return
	}
	hasPrompt := len(rows) > 0 && rows[0].Kind == index.Prompt
	// What a better reader finds in a forgotten turn must not come in either.
	isPromptForgotten := hasPrompt && rows[0].isRemoved
	isSessionForgotten := !sessionHadRows && slices.ContainsFunc(rows, func(row pendingRow) bool { return row.isRemoved })
	// A part without a prompt, such as the answer to a notice, goes with the turn before it.
	followsLeftOut := !hasPrompt && t.now.IsLeftOut && t.now.IsOwn
	t.now.IsOffTurn = touchesOffTime || followsLeftOut && t.now.IsOffTurn
	t.now.IsLeftOut = isPromptForgotten || isSessionForgotten || t.now.IsOffTurn || followsLeftOut
}

// reconcile finds the rows that are stored already or were removed, and fits the others in between the stored ones.
// goesOn is set for the later part of a turn.
func (t *transcript) reconcile(ctx context.Context, rows []pendingRow, goesOn bool) error {
	if len(rows) == 0 {
		return nil
	}
	var stored []index.Row
	if t.hadRowsOf(ctx, rows[0].Session) {
		var err error
		if stored, err = t.storedAround(ctx, rows); err != nil {
			return fmt.Errorf("read the session's rows: %w", err)
		}
	}
	return t.reconcileWith(ctx, rows, stored, goesOn)
}

// reconcileWith is the rest of reconcile, once the stored rows that may be the same are known.
func (t *transcript) reconcileWith(ctx context.Context, rows []pendingRow, stored []index.Row, goesOn bool) (err error) {
	t.now.match(rows, stored)
	var previous *index.Row
	if goesOn && t.hadRowsOf(ctx, rows[0].Session) {
		if previous, err = t.storedBefore(ctx, rows[0]); err != nil {
			return fmt.Errorf("read the session's last row: %w", err)
		}
	}
	fitBetween(rows, previous, t.now.Last)
	if !t.run.hasTombstones {
		return nil
	}
	if err := markRemoved(ctx, t.run.w.Index, rows); err != nil {
		return err
	}
	// When a turn is read again, what is new in it may hold the very words that the user had removed from it.
	if t.isFromStart && slices.ContainsFunc(rows, func(row pendingRow) bool { return row.isRemoved }) &&
		slices.ContainsFunc(rows, func(row pendingRow) bool { return row.stored != nil }) {
		for i := range rows {
			rows[i].isRemoved = true
		}
	}
	return nil
}

func (t *transcript) storedAround(ctx context.Context, rows []pendingRow) ([]index.Row, error) {
	// All that is older than both the last prompt and the last reply has been matched already.
	matched := slices.MinFunc([]time.Time{t.now.LastPrompt, t.now.LastReply}, time.Time.Compare)
	filter := query.Filter{
		Session: rows[0].Session,
		Since:   later(rows[0].Time.Add(-hookDelay), matched),
		Until:   rows[len(rows)-1].Time.Add(hookDelay),
	}
	return query.Oldest(ctx, t.run.w.Index, filter, math.MaxInt32)
}

// storedBefore returns nil for a web page, which has no stamp to share.
func (t *transcript) storedBefore(ctx context.Context, row pendingRow) (*index.Row, error) {
	filter := query.Filter{Session: row.Session, Until: later(row.Time, t.now.Last).Add(time.Millisecond)}
	rows, err := query.Newest(ctx, t.run.w.Index, filter, 1)
	if len(rows) == 0 || rows[0].Kind == index.Doc {
		return nil, err
	}
	return &rows[0], nil
}

// match pairs rows with stored ones: by ID, and then by their words, since a hook without a turn id cannot know the transcript's IDs.
func (p progress) match(rows []pendingRow, stored []index.Row) {
	if len(stored) == 0 {
		return
	}
	unmatched := make(map[string]*index.Row, len(stored))
	for i := range stored {
		unmatched[stored[i].ID] = &stored[i]
	}
	for i, row := range rows {
		rows[i].stored = cmp.Or(unmatched[row.ID], unmatched[row.formerID])
	}
	for _, row := range rows {
		delete(unmatched, row.ID)
		delete(unmatched, row.formerID)
	}
	for i, row := range rows {
		// No hook brings a message between two calls.
		if row.stored != nil || len(unmatched) == 0 || row.Kind == index.Message {
			continue
		}
		clean := row.Clean()
		at := slices.IndexFunc(stored, func(s index.Row) bool {
			return unmatched[s.ID] != nil && (p.isSameEvent(clean, s) || row.message != "" && p.isSameEvent(row.asMessage(), s))
		})
		if at >= 0 {
			rows[i].stored = &stored[at]
			delete(unmatched, stored[at].ID)
		}
	}
}

// isSameEvent does not match a stored row that an earlier part of the transcript has passed.
func (p progress) isSameEvent(row, stored index.Row) bool {
	passed := p.Last
	switch row.Kind {
	case index.Prompt:
		passed = p.LastPrompt
	case index.Reply:
		passed = p.LastReply
	}
	if !stored.Time.After(passed) || stored.Agent != row.Agent {
		return false
	}
	if row.Command != "" {
		return isSameText(row.Command, stored.Command)
	}
	return row.Kind == stored.Kind && isSameText(row.Text, stored.Text)
}

// isSameText compares up to the first redaction, since a row may have been stored under other rules.
func isSameText(a, b string) bool {
	a, isACut := redact.Before(plain.Line(a))
	b, isBCut := redact.Before(plain.Line(b))
	isStartOf := func(start, whole string) bool { return start != "" && strings.HasPrefix(whole, start) }
	return a == b || isACut && isStartOf(a, b) || isBCut && isStartOf(b, a)
}

// fitBetween gives each new row a time that keeps the transcript's order among the stored rows, and a neighbour to share a stamp with.
// previous is the stored row before the first, or nil. No row is dated before earliest.
func fitBetween(rows []pendingRow, previous *index.Row, earliest time.Time) {
	next := nextStored(rows)
	for i := range rows {
		row := &rows[i]
		if row.stored != nil {
			row.Time = row.stored.Time
			earliest = later(earliest, row.Time)
			if row.Kind != index.Doc {
				previous = row.stored
			}
			continue
		}
		if next[i] != nil && !row.Time.Before(next[i].Time) {
			row.Time = next[i].Time.Add(-time.Millisecond)
		}
		row.Time = later(row.Time, earliest)
		earliest = row.Time
		if near := cmp.Or(previous, next[i]); near != nil && near.Project == row.target.project.ID && near.Stamp != "" {
			row.neighbour = near
		}
	}
}

// nextStored returns for each row the first stored one after it that is no web page, or nil.
func nextStored(rows []pendingRow) []*index.Row {
	next := make([]*index.Row, len(rows))
	for i := len(rows) - 2; i >= 0; i-- {
		next[i] = next[i+1]
		if following := rows[i+1]; following.stored != nil && following.Kind != index.Doc {
			next[i] = following.stored
		}
	}
	return next
}

// markRemoved finds the rows that have a tombstone under any ID that they can have had.
func markRemoved(ctx context.Context, ix *index.Index, rows []pendingRow) error {
	ids := make([][]string, len(rows))
	for i, row := range rows {
		if row.stored != nil {
			continue
		}
		ids[i] = []string{row.ID, row.formerID, row.commandID}
		if row.Kind == index.Prompt || row.Kind == index.Reply {
			ids[i] = append(ids[i], capture.UnkeyedID(row.Clean(), row.target.project.ID))
		}
		if row.message != "" {
			ids[i] = append(ids[i], capture.UnkeyedID(row.asMessage(), row.target.project.ID))
		}
	}
	removed, err := ix.Removed(ctx, slices.Concat(ids...))
	if err != nil {
		return fmt.Errorf("look for forgotten rows: %w", err)
	}
	for i := range rows {
		rows[i].isRemoved = slices.ContainsFunc(ids[i], func(id string) bool { return slices.Contains(removed, id) })
	}
	return nil
}
