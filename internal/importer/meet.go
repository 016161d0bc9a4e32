package importer

import (
	"cmp"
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

// admit decides whether a part is stored at all, and meets its rows with those that the store has.
func (t *transcriptFile) admit(p part, rows []pending, touchesOffTime bool) {
	first := p.events[0]
	if first.Agent == "" && t.isCopy(p, first.Session) {
		t.IsLeftOut = true
		// This holds until the fork has a turn of its own. Hooks date the parent's rows a moment after its transcript does.
		t.ForkedAt = p.events[len(p.events)-1].Time.Add(hookDelay)
		return
	}
	isNew := p.beginning != nil || !t.IsOwn
	if len(rows) > 0 && !rows[0].Time.After(t.Last) && p.beginning != nil {
		// A rewind is a range of time, so no turn may begin in the millisecond in which the last one ended.
		rows[0].Time = t.Last.Add(time.Millisecond)
	}
	isSeen := t.meet(rows, p.beginning == nil)
	if isNew {
		// What a better parser finds in a turn that was forgotten must not come in either.
		isForgotten := !isSeen && slices.ContainsFunc(rows, func(row pending) bool { return row.isRemoved }) &&
			(rows[0].isRemoved && rows[0].Kind == index.Prompt || !t.hadRows(first.Session))
		// A part without a prompt, such as the answer to a notice, goes with the turn before it.
		staysOut := t.IsLeftOut && t.IsOwn && !isSeen && (len(rows) == 0 || rows[0].Kind != index.Prompt)
		t.IsOffTurn = !isSeen && touchesOffTime || staysOut && t.IsOffTurn
		t.IsLeftOut = isForgotten || t.IsOffTurn || staysOut
	}
	began := first.Time
	if len(rows) > 0 {
		began = rows[0].Time
	}
	if first.Agent == "" {
		t.noteOwn(p, first.Session, began)
	}
	t.IsOwn = true
}

// hookDelay is more than lies between a hook and the transcript's record of the same event.
const hookDelay = time.Minute

// meet finds the rows that are stored already, and gives each of the others its
// place among them in time. It reports whether any was found.
func (t *transcriptFile) meet(rows []pending, goesOn bool) (isSeen bool) {
	if len(rows) == 0 {
		return false
	}
	stored := t.storedAround(rows)
	isSeen = t.match(rows, stored)
	t.findRemoved(rows)

	var previous *index.Row
	if goesOn {
		previous = t.lastStored(rows[0])
	}
	earliest := t.Last
	for i := range rows {
		row := &rows[i]
		if row.stored != nil {
			row.Time, earliest = row.stored.Time, later(earliest, row.stored.Time)
			if row.Kind != index.Doc {
				previous = row.stored
			}
			continue
		}
		var next *index.Row
		for j := i + 1; isSeen && next == nil && j < len(rows); j++ {
			if rows[j].Kind != index.Doc {
				next = rows[j].stored
			}
		}
		if next != nil && !row.Time.Before(next.Time) {
			row.Time = next.Time.Add(-time.Millisecond)
		}
		row.Time = later(row.Time, earliest)
		earliest = row.Time
		if beside := cmp.Or(previous, next); beside != nil && beside.Project == row.target.ID && beside.Stamp != "" {
			row.beside = beside
		}
	}
	return isSeen
}

// hadRows saves an import of new sessions a query for each turn.
func (t *transcriptFile) hadRows(session string) bool {
	had, known := t.hasRows[session]
	if !known {
		had = t.HasSession(t.ctx, session)
		t.hasRows[session] = had
	}
	return had
}

func (t *transcriptFile) storedAround(rows []pending) []index.Row {
	if !t.hadRows(rows[0].Session) {
		return nil
	}
	// All that is older than both the last prompt and the last reply has been met already.
	met := slices.MinFunc([]time.Time{t.LastPrompt, t.LastReply}, time.Time.Compare)
	filter := query.Filter{Session: rows[0].Session, Since: later(rows[0].Time.Add(-hookDelay), met), Until: rows[len(rows)-1].Time.Add(hookDelay)}
	stored, err := query.Oldest(t.ctx, t.Index, filter, math.MaxInt32)
	t.fail(err)
	return stored
}

// lastStored returns the row before a part that goes on from an earlier one.
func (t *transcriptFile) lastStored(first pending) *index.Row {
	if !t.hadRows(first.Session) {
		return nil
	}
	rows, err := query.Newest(t.ctx, t.Index, query.Filter{Session: first.Session, Until: later(first.Time, t.Last).Add(time.Millisecond)}, 1)
	t.fail(err)
	if len(rows) == 0 || rows[0].Kind == index.Doc {
		return nil
	}
	return &rows[0]
}

// match pairs rows with stored ones: by ID, and then by their words, since a
// hook without a turn id cannot know the ID that the transcript gives.
func (t *transcriptFile) match(rows []pending, stored []index.Row) (isSeen bool) {
	unclaimed := make(map[string]*index.Row, len(stored))
	for i := range stored {
		unclaimed[stored[i].ID] = &stored[i]
	}
	for i := range rows {
		rows[i].stored = cmp.Or(unclaimed[rows[i].ID], unclaimed[rows[i].formerID])
	}
	for _, row := range rows {
		delete(unclaimed, row.ID)
		delete(unclaimed, row.formerID)
	}
	for i := range rows {
		row := &rows[i]
		if row.stored == nil && len(unclaimed) > 0 && row.Kind != index.Message {
			clean := row.Clean()
			if at := slices.IndexFunc(stored, func(s index.Row) bool { return unclaimed[s.ID] != nil && t.isSameEvent(clean, s) }); at >= 0 {
				row.stored = &stored[at]
				delete(unclaimed, row.stored.ID)
			}
		}
		isSeen = isSeen || row.stored != nil
	}
	return isSeen
}

// isSameEvent does not take a row for one that an earlier part of the transcript has met.
func (t *transcriptFile) isSameEvent(row, stored index.Row) bool {
	met := t.Last
	switch row.Kind {
	case index.Prompt:
		met = t.LastPrompt
	case index.Reply:
		met = t.LastReply
	}
	switch {
	case !stored.Time.After(met), stored.Agent != row.Agent:
		return false
	case row.Command != "":
		return isSameText(row.Command, stored.Command)
	}
	return row.Kind == stored.Kind && isSameText(row.Text, stored.Text)
}

// isSameText compares up to the first redaction, since a row may have been stored under other rules.
func isSameText(a, b string) bool {
	a, isACut := redact.Before(plain.Line(a))
	b, isBCut := redact.Before(plain.Line(b))
	return a == b || isACut && a != "" && strings.HasPrefix(b, a) || isBCut && b != "" && strings.HasPrefix(a, b)
}

func (t *transcriptFile) findRemoved(rows []pending) {
	if !t.hasTombstones {
		return
	}
	ids := make([][]string, len(rows))
	for i, row := range rows {
		ids[i] = []string{row.ID, row.formerID}
		if row.stored == nil && (row.Kind == index.Prompt || row.Kind == index.Reply) {
			ids[i] = append(ids[i], capture.UnkeyedID(row.Clean(), row.target.ID))
		}
	}
	removed, err := t.Index.Removed(t.ctx, slices.Concat(ids...))
	t.fail(err)
	for i := range rows {
		rows[i].isRemoved = rows[i].stored == nil && slices.ContainsFunc(ids[i], func(id string) bool { return slices.Contains(removed, id) })
	}
}
