package importer

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/offtime"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// An offFilter keeps out what was said while recording was off.
// A turn that hooks saw loses only its rows from that time. Any other turn stays out whole if it touches that time.
type offFilter struct {
	// isIgnored is set by import --include-off.
	isIgnored bool
	pastRules recording.PastRules
	folder    offtime.Folder
	sessions  map[string]offtime.Session
	ix        *index.Index
}

func newOffFilter(w *workspace.Workspace, isIgnored bool) (f *offFilter, err error) {
	f = &offFilter{isIgnored: isIgnored, folder: offtime.Beside(w.Store), sessions: map[string]offtime.Session{}, ix: w.Index}
	if !isIgnored {
		f.pastRules, err = recording.ReadPastRules(w.Store)
	}
	return f, err
}

// wasRuledOff reports whether a rule had recording off for a target at a time.
func (f *offFilter) wasRuledOff(t *target, at time.Time) bool {
	return f.wasEverRuledOff(t, capture.Period{From: at, Until: at})
}

// wasEverRuledOff does the same for any time in a period.
func (f *offFilter) wasEverRuledOff(t *target, period capture.Period) bool {
	if len(f.pastRules) == 0 {
		return false
	}
	if t.folders == nil {
		t.folders = recording.FoldersOf(t.project.Checkout)
	}
	return f.pastRules.WereEverOff(period.From, period.Until, t.project.ID, t.folders...)
}

// of returns the time in which hooks found a session off.
func (f *offFilter) of(ctx context.Context, session string) (offtime.Session, error) {
	off, isKnown := f.sessions[session]
	if isKnown || f.isIgnored || session == "" {
		return off, nil
	}
	if err := f.migrateGap(ctx, session); err != nil {
		return off, err
	}
	off, err := f.folder.Session(session)
	if err != nil {
		return off, fmt.Errorf("read when recording was off: %w", err)
	}
	f.sessions[session] = off
	return off, nil
}

// migrateGap converts format 2's record that a session had been off, which did not say when.
func (f *offFilter) migrateGap(ctx context.Context, session string) error {
	name := "gap " + session
	gap, err := state.Format2Bookmark(ctx, f.ix, name)
	if err != nil || gap == "" {
		return err
	}
	if err := f.addUnknownPeriod(session, time.Now()); err != nil {
		return err
	}
	return f.ix.Transact(ctx, func(tx *sql.Tx) error { return state.DropFormat2Bookmark(tx, name) })
}

// addUnknownPeriod records that a session was off at some time before another.
func (f *offFilter) addUnknownPeriod(session string, until time.Time) error {
	if session == "" {
		return nil
	}
	delete(f.sessions, session)
	if err := f.folder.AddUnknown(session, until); err != nil {
		return fmt.Errorf("record that the session was off: %w", err)
	}
	return nil
}

// mark sets isOff on the rows of a part that are from such a time, and reports whether the part touches one.
// If the rows are untimed, any of them may be from any such time of their session.
func (f *offFilter) mark(ctx context.Context, p part, rows []pendingRow, isUntimed bool) (touches bool, err error) {
	if f.isIgnored {
		return false, nil
	}
	first, last := p.events[0], p.events[len(p.events)-1]
	var periods []offtime.Period
	// A fork's file repeats its parent's turns.
	for _, session := range []string{first.Session, p.copiedFrom} {
		off, err := f.of(ctx, session)
		if err != nil {
			return false, err
		}
		periods = append(periods, off.Periods...)
	}
	for i, row := range rows {
		rows[i].isOff = row.isOff || isUntimed && len(periods) > 0 || isInKnownPeriod(row, p.events[row.event].Time, periods)
		touches = touches || rows[i].isOff
	}
	wasSaidWhileOff := func(text string) bool { return f.folder.HasPrompt(text, first.Time) }
	if touches || first.Kind == index.Prompt && slices.ContainsFunc(lists.NonEmpty(first.Text, first.ReportedAs), wasSaidWhileOff) {
		return true, nil
	}
	end := last.Time
	if last.Kind == index.Prompt {
		// The hook that begins a period runs a moment after the transcript has the prompt.
		end = end.Add(hookDelay)
	}
	return slices.ContainsFunc(periods, func(off offtime.Period) bool { return off.Overlaps(first.Time, end) }), nil
}

func isInKnownPeriod(row pendingRow, at time.Time, periods []offtime.Period) bool {
	until := at
	if row.Source == index.UserSource {
		// No hook runs for a command of the user's own, so it may come long before the hook that begins the period.
		until = at.Add(24 * time.Hour)
	}
	return slices.ContainsFunc(periods, func(off offtime.Period) bool { return !off.From.IsZero() && off.Overlaps(at, until) })
}

// hasOffTime reports whether any of a session went unrecorded. Its summaries and its title may quote that time.
func (t *transcript) hasOffTime(ctx context.Context, session string) (bool, error) {
	off, err := t.run.off.of(ctx, session)
	return t.now.HasOffTime || off.WasOff, err
}
