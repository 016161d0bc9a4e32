package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/tasklist"
)

type task struct{ ref, subject, status string }

// foldTasks replays a session's task rows, and returns what is open, and what is done in the order of its ending.
func foldTasks(rows []index.Row) (open, done []task) {
	var numbered, listed []task
	// endedAt is the place of the row in which a subject was first seen to be completed.
	endedAt := map[string]int{}
	for at, row := range rows {
		switch {
		case row.Kind != index.Task || row.Source == tasklist.Subagent:
			continue
		case row.Ref != "":
			i := slices.IndexFunc(numbered, func(t task) bool { return t.ref == row.Ref })
			if i < 0 {
				i, numbered = len(numbered), append(numbered, task{ref: row.Ref})
			}
			numbered[i].subject = cmp.Or(tasklist.Subject(row.Ref, row.Status, row.Text), numbered[i].subject)
			numbered[i].status = cmp.Or(row.Status, numbered[i].status)
		case row.Agent == "":
			// A whole list replaces the last one. A subagent's list is its own.
			listed = nil
			for _, item := range tasklist.Parse(row.Text) {
				listed = append(listed, task{subject: item.Subject, status: item.Status})
			}
		}
		for _, t := range slices.Concat(numbered, listed) {
			if _, ended := endedAt[t.subject]; !ended && t.status == index.Completed {
				endedAt[t.subject] = at
			}
		}
	}
	for _, t := range slices.Concat(numbered, listed) {
		if t.status == index.Completed {
			done = append(done, t)
		} else if t.status != index.Deleted {
			open = append(open, t)
		}
	}
	slices.SortStableFunc(done, func(a, b task) int { return endedAt[a.subject] - endedAt[b.subject] })
	return open, done
}

func (w *writer) tasks() section {
	out := section{title: "Tasks", floor: 32, share: 32}
	open, done := foldTasks(w.Rows)
	for i, t := range open {
		label := "Open"
		if t.status == index.InProgress {
			label = "In progress"
		}
		if t.ref != "" && len(t.ref) <= 6 && strings.Trim(t.ref, "0123456789") == "" {
			label += " #" + t.ref
		}
		subject := cmp.Or(t.subject, "subject not recorded")
		out.add(i, label+": "+code(subject, 120), label+": "+code(subject, 400))
	}
	if len(done) > 0 {
		line := fmt.Sprintf("%d done", len(done))
		if last := done[len(done)-1].subject; last != "" {
			line += ", the last being " + code(last, 120)
		}
		out.add(len(open), line)
	}
	if plan := conversation.Last(w.Rows, func(row index.Row) bool { return row.Kind == index.Plan }); plan != nil {
		out.add(len(open)+1, w.plan(plan)...).spare = true
	}
	return out
}

// plan quotes an approved plan while it is the present one. After another request, it may have been dropped.
func (w *writer) plan(row *index.Row) []string {
	requests := 0
	for i, turn := range slices.Backward(w.turns) {
		if slices.ContainsFunc(turn.Rows, func(other index.Row) bool { return other.Kind == index.Plan }) {
			break
		}
		if !w.turns.IsConsent(i) {
			requests++
		}
	}
	heading, _, _ := strings.Cut(strings.TrimLeft(row.Text, "# \n"), "\n")
	if requests > 0 {
		return []string{
			fmt.Sprintf("An earlier plan, from %s ago: %s (%s)", plain.Count(requests, "request"), code(heading, 100), span(row.ID)),
		}
	}
	label := fmt.Sprintf("Plan approved %s (%s):", plain.Age(row.Time, w.Now), span(row.ID))
	return append([]string{label + " " + code(heading, 100)}, growing(300, MaxBudget, func(limit int) string {
		return label + fence(row.Text, limit)
	})...)
}

// PinnedRoom is how many units of pinned notes a guide of the default budget has room for, however full it is.
const PinnedRoom = 1000

func (w *writer) pinnedNotes() section {
	out := section{title: "Pinned notes", floor: 20, share: 45}
	for i, note := range slices.Backward(w.Pinned) {
		out.add(i, growing(200, MaxBudget, func(limit int) string {
			return code(note.Text, limit) + by(note) + " (" + span(note.ID) + ")"
		})...)
	}
	return out
}
