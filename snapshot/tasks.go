package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/text/plain"
	"github.com/backtrail-dev/backtrail/internal/text/tasklist"
)

type task struct{ ref, subject, status string }

// foldTasks replays a session's task rows, and returns what is open and how many are done.
func foldTasks(rows []index.Row) (open []task, done int) {
	var numbered, listed []task
	for _, row := range rows {
		switch {
		case row.Kind != index.Task:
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
	}
	for _, t := range slices.Concat(numbered, listed) {
		if t.status == index.Completed {
			done++
		} else if t.status != index.Deleted {
			open = append(open, t)
		}
	}
	return open, done
}

func (s Signals) tasks() section {
	out := section{title: "Tasks", floor: 32, cap: 32}
	open, done := foldTasks(s.Rows)
	for i, t := range open {
		label := "Open"
		if t.status == index.InProgress {
			label = "In progress"
		}
		if t.ref != "" && len(t.ref) <= 6 && strings.Trim(t.ref, "0123456789") == "" {
			label += " #" + t.ref
		}
		subject := cmp.Or(t.subject, "subject not recorded")
		out.add(i, label+": "+code(subject, 120), label+": "+code(subject, 240))
	}
	if done > 0 {
		out.add(len(open), fmt.Sprintf("%d done", done))
	}
	for _, row := range slices.Backward(s.Rows) {
		if row.Kind == index.Plan {
			heading, _, _ := strings.Cut(strings.TrimLeft(row.Text, "# \n"), "\n")
			out.add(len(open)+1, fmt.Sprintf("Plan approved %s: %s (%s)", plain.Age(row.Time, s.Now), code(heading, 100), span(row.ID))).spare = true
			break
		}
	}
	return out
}

func (s Signals) pinnedNotes() section {
	out := section{title: "Pinned notes", floor: 20, cap: 35}
	for i, note := range slices.Backward(s.Pinned) {
		id := " (" + span(note.ID) + ")"
		out.add(i, code(note.Text, 200)+id, code(note.Text, 800)+id)
	}
	return out
}
