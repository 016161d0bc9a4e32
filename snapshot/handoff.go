package snapshot

import (
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// IsMidTask reports whether the session's last turn has no reply, or left a task open or a check failing.
func (s Signals) IsMidTask() bool {
	turns := conversation.Split(s.Rows).WithoutFarewell()
	last := turns.LastTurn()
	if last.Prompt == nil {
		return false
	}
	// Agents forget to close tasks, so the list counts only if the last turn touched it.
	open, _ := foldTasks(turns.Rows())
	hasTasks := len(open) > 0 && slices.ContainsFunc(last.Rows, func(row index.Row) bool { return row.Kind == index.Task })
	isFailing := slices.ContainsFunc(stillFailing(readRuns(last.Rows, nil)), func(failure *run) bool { return failure.IsCheck })
	return last.Reply == nil || hasTasks || isFailing
}

// maxHandedOver is how many of the earlier session's requests are shown.
const maxHandedOver = 8

// handedOver keeps the task of a session that this one took over from.
// Nothing says whether the user went on with that task, so it is labelled as the earlier session's.
func (w *writer) handedOver() section {
	out := section{title: "The earlier session, by another agent, when it stopped (past)", floor: 14, share: 25}
	turns := conversation.Split(w.HandedOver)
	requests := turns.Requests()
	add := func(order int, label, text string, maxUnits int) *item {
		line := plain.Line(text)
		return out.add(order, growing(180, maxUnits, func(limit int) string { return label + span(plain.Ends(line, limit)) })...)
	}
	if len(requests) == 0 {
		return out
	}
	last := len(requests) - 1
	add(last, "It was last asked: ", requests[last].Text, 4000)
	if last > 0 {
		add(0, "It was first asked: ", requests[0].Text, 4000)
	}
	var commits []string
	for _, commit := range conversation.Commits(w.HandedOver) {
		commits = append(commits, commit.Subject)
	}
	for i, fact := range w.looseEnds(w.HandedOver, Identity{Commits: commits}, 10) {
		out.add(last+2+i, fact)
	}
	if words := conversation.Last(w.HandedOver, conversation.IsAgentText); words != nil {
		add(last+1, "Its last words: ", words.Text, 800)
	}
	for i := last - 1; i > max(0, last-maxHandedOver); i-- {
		add(i, "It was asked: ", requests[i].Text, 600).spare = true
	}
	out.omitted = max(0, last-maxHandedOver)
	return out
}
