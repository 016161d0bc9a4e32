package snapshot

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/words"
)

// Title returns the user's or the client's name for a session, else the first real request among its rows.
func Title(about index.Session, rows []index.Row) string {
	const maxTitle = 100
	requests := slices.DeleteFunc(slices.Clone(rows), func(row index.Row) bool { return !isRequest(row) })
	title := about.Title
	if title == "" && len(requests) > 0 {
		title = words.Gist(words.WithoutRole(requests[0].Text))
	}
	if isBare := strings.HasPrefix(title, "/") && !strings.Contains(title, " "); isBare && len(requests) > 1 {
		// A slash command by itself is the same in many sessions.
		title += ": " + words.Gist(requests[1].Text)
	}
	return plain.Cut(plain.Line(title), maxTitle)
}

// Outcome returns the agent's last words on a session's real work, or "".
func Outcome(rows []index.Row) string {
	return LastWords(withoutAfterthoughts(withoutFarewell(rows)))
}

// withoutAfterthoughts drops the questions that followed a session's last edit or command, and their answers.
func withoutAfterthoughts(rows []index.Row) []index.Row {
	if !slices.ContainsFunc(rows, func(row index.Row) bool { return row.Kind == index.Edit }) {
		return rows
	}
	end := len(rows)
	for i, row := range slices.Backward(rows) {
		switch {
		case row.Kind == index.Prompt && words.IsQuestion(row.Text):
			end = i
		case row.Kind == index.Prompt, row.Kind == index.Edit, row.Kind == index.Command, row.Kind == index.Failure:
			return rows[:end]
		}
	}
	return rows[:end]
}

// LastWords returns the main agent's last message among rows, or "". Work that was cut short ends
// with a mere announcement, which does not count.
func LastWords(rows []index.Row) string {
	hasEdited := false
	for _, row := range slices.Backward(rows) {
		// What was said before a turn that edited may no longer hold.
		if hasEdited && row.Kind == index.Prompt {
			break
		}
		hasEdited = hasEdited || row.Kind == index.Edit
		if said := words.Aloud(row.Text); isSpeech(row) && said != "" && !words.OnlyAnnounces(said) {
			return said
		}
	}
	return ""
}

// A Commit is one that a session made. ID is abbreviated, or empty if git did not print it.
type Commit struct{ ID, Subject string }

// Commits returns those that the commands among rows made, oldest first.
func Commits(rows []index.Row) (commits []Commit) {
	// Parsing a command is most of the cost, and few call git.
	rows = slices.DeleteFunc(slices.Clone(rows), func(row index.Row) bool { return !strings.Contains(row.Command, "git") })
	for _, c := range commitsOf(readRuns(rows, nil)) {
		commits = append(commits, Commit{c.ID, c.Subject})
	}
	return commits
}
