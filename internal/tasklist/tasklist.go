// Package tasklist is the text of task rows, written when an agent changes its
// list and read when a guide replays it. Stored rows hold these forms, so they stay.
package tasklist

import "strings"

// An Item is one task of a whole list.
type Item struct{ Subject, Status string }

// Format returns the text of a row that holds a whole list.
func Format(items []Item) string {
	text := "Task list:"
	for _, item := range items {
		text += "\n[" + item.Status + "] " + strings.Join(strings.Fields(item.Subject), " ")
	}
	return text
}

// Parse reads what Format wrote.
func Parse(text string) (items []Item) {
	for line := range strings.SplitSeq(text, "\n") {
		if status, subject, ok := strings.Cut(strings.TrimPrefix(line, "["), "] "); ok {
			items = append(items, Item{subject, status})
		}
	}
	return items
}

// Change returns the text of a row about one task, whose number is ref. With no subject, it only gives the new status.
func Change(ref, status, subject, description string) string {
	if subject == "" {
		return "#" + ref + " " + status
	}
	return strings.TrimSpace(subject + "\n" + description)
}

// Subject returns the subject in what Change wrote, or "" if that had none.
func Subject(ref, status, text string) string {
	subject, _, _ := strings.Cut(text, "\n")
	if subject == Change(ref, status, "", "") {
		return ""
	}
	return subject
}

// Subagent is the Source field of a task row that records a subagent's start in the background. It is on no list.
const Subagent = "subagent"
