package snapshot

import (
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

const (
	maxCommits    = 12
	maxBackground = 5
	maxAgentText  = 1600
	// minFinding is the length from which a message says something. A shorter one mostly announces the next call.
	minFinding = 200
)

// isFinding reports whether a row is the main agent's text, and long enough to say something.
func isFinding(row index.Row) bool {
	return conversation.IsAgentText(row) && len(row.Text) >= minFinding
}

// progress says how far the work has got.
func (w *writer) progress() section {
	out := section{title: "Progress", floor: 12, share: 30}
	quote := func(order int, row *index.Row, label string) *item {
		it := out.add(order, quotes(label, *row, plain.Ends, 200, maxAgentText)...)
		it.bare = true
		return it
	}
	thisTurn := w.turns.LastTurn().Rows
	last := conversation.Last(w.Rows, conversation.IsAgentText)
	if last != nil && !w.quoted[last] {
		label := "The agent's last words"
		if !slices.ContainsFunc(thisTurn, conversation.IsAgentText) {
			label += ", before the last request"
		}
		quote(1, last, label)
		w.quoted[last] = true
	}
	for _, line := range w.backgroundWork() {
		out.add(2, line)
	}
	for _, note := range slices.Backward(w.Notes) {
		out.add(3, growing(160, 1000, func(limit int) string { return "Noted: " + code(note.Text, limit) + " (" + span(note.ID) + ")" })...)
	}
	commits := conversation.Commits(w.Rows)
	out.omitted = max(0, len(commits)-maxCommits)
	for i, c := range slices.Backward(commits[out.omitted:]) {
		out.add(4+i, "Committed: "+code(c.ID+" "+c.Subject, 120))
	}
	if finding := conversation.Last(thisTurn, isFinding); finding != nil && finding != last && last.Kind == index.Message {
		quote(0, finding, "Earlier in this turn, the agent said").spare = true
	}
	return out
}

// backgroundWork lists the commands and subagents that were started in the background and have not been seen to end.
func (w *writer) backgroundWork() (lines []string) {
	hasReported := map[string]bool{}
	for _, row := range slices.Backward(w.Rows) {
		if row.Kind == index.Reply && row.Agent != "" {
			hasReported[row.Agent] = true
		}
		if row.Status != index.Background || hasReported[row.Ref] {
			continue
		}
		what := code(row.Command, 120)
		if row.Command == "" {
			what = "the subagent " + code(row.Text, 120)
		}
		line := "Started in the background " + plain.Age(row.Time, w.Now) + ", and no end seen: " + what
		if row.Ref != "" {
			line += ", with the id " + code(row.Ref, 64)
		}
		lines = append(lines, line)
	}
	return first(lines, maxBackground)
}
