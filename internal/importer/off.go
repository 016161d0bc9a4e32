package importer

import (
	"database/sql"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/offtime"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// What was said while recording was off stays out. A turn that hooks saw loses only its rows from that time.
// Any other turn stays out whole if it touches that time.

// wasRuledOff reports whether a rule had recording off for a target at a time.
func (l *loader) wasRuledOff(t *target, at time.Time) bool {
	if len(l.pastRules) == 0 || t == nil {
		return false
	}
	if t.folders == nil {
		t.folders = workspace.FoldersOf(t.Checkout)
	}
	return l.pastRules.WereOff(at, t.ID, t.folders...)
}

func (l *loader) offTimeOf(session string) offtime.Session {
	if l.includesOff || session == "" {
		return offtime.Session{}
	}
	off, isKnown := l.offTimes[session]
	if isKnown {
		return off
	}
	if gap := "gap " + session; l.recalled(gap) != "" {
		// Format 2 noted only that there was such a time.
		l.fail(l.OffTime().AddUnknown(session, time.Now()))
		l.then(func(tx *sql.Tx) error { return index.DropBookmark(tx, gap) })
	}
	off, err := l.OffTime().Session(session)
	l.fail(err)
	l.offTimes[session] = off
	return off
}

// markOff marks the rows of a part that are from such a time, and reports whether the part touches one.
func (t *transcriptFile) markOff(p part, rows []pending) (touches bool) {
	if t.includesOff {
		return false
	}
	first, last := p.events[0], p.events[len(p.events)-1]
	// A fork's file repeats its parent's turns.
	periods := slices.Concat(t.offTimeOf(first.Session).Periods, t.offTimeOf(p.copiedFrom).Periods)
	for i := range rows {
		at := p.events[rows[i].event].Time
		until := at
		if rows[i].Source == capture.UserSource {
			// No hook runs for a command of the user's own, so it may come long before the one that marks the period.
			until = at.Add(24 * time.Hour)
		}
		isInPeriod := slices.ContainsFunc(periods, func(off offtime.Period) bool { return !off.From.IsZero() && off.Overlaps(at, until) })
		rows[i].isOff = rows[i].isOff || isInPeriod
		touches = touches || rows[i].isOff
	}
	end := last.Time
	if last.Kind == index.Prompt {
		// The hook that marks a period runs a moment after the transcript has the prompt.
		end = end.Add(hookDelay)
	}
	return touches || first.Kind == index.Prompt && t.OffTime().HasPrompt(first.Text, first.Time) ||
		slices.ContainsFunc(periods, func(off offtime.Period) bool { return off.Overlaps(first.Time, end) })
}

// mayQuoteOffTime reports whether what the client writes about the whole session, a summary or a title, must stay out.
func (t *transcriptFile) mayQuoteOffTime(session string) bool {
	return t.HasOffTime || t.offTimeOf(session).WasOff
}
