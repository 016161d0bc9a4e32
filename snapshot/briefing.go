package snapshot

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// recentSessions says where each of the last sessions left off.
func (w *writer) recentSessions() section {
	out := section{title: "Where earlier sessions left off (past)", floor: 50, share: 75}
	for i, rows := range w.Recent {
		turns := conversation.Split(rows).WithoutFarewell()
		request := turns.LastRequest().Prompt
		if request == nil {
			continue
		}
		heading := w.sessionHeading(turns, request)
		reply := func(limit int) string {
			if reply := turns.LastTurn().Reply; reply != nil {
				return "\n  - Replied " + span(plain.Ends(plain.Line(reply.Text), limit))
			}
			return "\n  - No reply was recorded"
		}
		loose := ""
		for _, fact := range looseEnds(turns.Rows(), 3) {
			loose += "\n  - " + fact
		}
		out.add(i, heading+reply(180), heading+reply(180)+loose, heading+reply(400)+loose)
	}
	return out
}

// sessionHeading says when and where a session ended, and what it was last asked. It adds the title if that says something else.
func (w *writer) sessionHeading(turns conversation.Conversation, request *index.Row) string {
	rows := turns.LastTurn().Rows
	last := rows[len(rows)-1]
	heading := plain.Age(last.Time, w.Now) + by(last)
	if last.Branch != "" {
		heading += " on " + code(last.Branch, 60)
	}
	heading += ","
	if title := turns.Title(w.Titles[last.Session]); title != conversation.Split([]index.Row{*request}).Title("") {
		heading += " " + code(title, 90) + ", and last"
	}
	return heading + " asked " + code(request.Text, 160) + " (" + span(request.ID) + ")"
}

// looseEnds returns a line each for a session's failing check, open tasks, commits and edited files. A line lists up to limit of them.
func looseEnds(rows []index.Row, limit int) (facts []string) {
	if failing := stillFailing(readRuns(rows, nil)); len(failing) > 0 && failing[0].IsCheck {
		fact := "Last failed: " + code(failing[0].Command, 80)
		if why := excerpt.Explain(failing[0].Output(), 2); len(why) > 0 {
			fact += " with " + code(strings.Join(why, " "), 140)
		}
		facts = append(facts, fact)
	}
	list := func(label string, entries []string) {
		if len(entries) > 0 {
			facts = append(facts, label+": "+someOf(entries, limit))
		}
	}
	var tasks, commits []string
	open, _ := foldTasks(rows)
	for _, t := range open {
		if t.subject != "" {
			tasks = append(tasks, t.subject)
		}
	}
	for _, c := range slices.Backward(conversation.Commits(rows)) {
		commits = append(commits, c.Subject)
	}
	list("Tasks left open", tasks)
	list("Committed", commits)
	list("Edited", paths(rows, index.Edit))
	return facts
}
