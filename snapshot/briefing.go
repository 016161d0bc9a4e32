package snapshot

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/markdown"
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
		reply := func(limit int) string { return "\n  - " + w.lastReply(turns.LastTurn(), limit) }
		// What is no longer there is said even in the shortest form.
		absent := subitems(w.absentEdits(turns))
		present := slices.DeleteFunc(turns.Rows(), func(row index.Row) bool { return row.Kind == index.Edit && w.isAbsent(turns, row) })
		loose := subitems(w.looseEnds(present, w.Identities[request.Session], 3))
		out.add(i, heading+reply(180)+absent, heading+reply(180)+absent+loose, heading+reply(400)+absent+loose)
	}
	return out
}

func subitems(facts []string) (text string) {
	for _, fact := range facts {
		text += "\n  - " + fact
	}
	return text
}

func (w *writer) lastReply(turn conversation.Turn, limit int) string {
	if turn.Reply == nil {
		return "No reply was recorded"
	}
	text := "Replied " + span(plain.Ends(plain.Line(turn.Reply.Text), limit))
	if fate := w.fateOf(turn); fate.IsAbsent {
		text += ", but " + code(fate.Text, 140)
	}
	return text
}

// fateOf looks a turn's fate up by its last edit.
func (w *writer) fateOf(turn conversation.Turn) Fate {
	if edit := conversation.Last(turn.Rows, conversation.IsProjectEdit); edit != nil {
		return w.Fates[edit.ID]
	}
	return Fate{}
}

func (w *writer) isAbsent(turns conversation.Conversation, edit index.Row) bool {
	return slices.ContainsFunc(turns, func(turn conversation.Turn) bool {
		return w.fateOf(turn).IsAbsent && slices.Contains(index.IDs(turn.Rows), edit.ID)
	})
}

// maxAbsentTurns is how many of a session's turns are named as no longer there.
const maxAbsentTurns = 2

// absentEdits returns a line for each of the last turns whose lines are not in the checkout. The very last has that with its reply.
func (w *writer) absentEdits(turns conversation.Conversation) (facts []string) {
	for i, turn := range slices.Backward(turns) {
		if fate := w.fateOf(turn); fate.IsAbsent && (i < len(turns)-1 || turn.Reply == nil) {
			facts = append(facts, "A turn edited "+someOf(conversation.Files(turn.Rows), 3)+", but "+code(fate.Text, 140))
		}
	}
	return first(facts, maxAbsentTurns)
}

// sessionHeading says when and where a session ended, and what it was last asked. It adds the title if that says something else.
func (w *writer) sessionHeading(turns conversation.Conversation, request *index.Row) string {
	rows := turns.LastTurn().Rows
	last := rows[len(rows)-1]
	heading := plain.Age(last.Time, w.Now) + by(last)
	about := w.Identities[last.Session]
	if about.Branch != "" {
		heading += " on " + code(about.Branch, 60)
	}
	if len(about.OtherBranches) > 0 {
		heading += " and " + someOf(about.OtherBranches, 2)
	}
	if about.Status != "" {
		heading += " (" + markdown.Inline(about.Status) + ")"
	}
	heading += ","
	if about.Title != "" && about.Title != conversation.Split([]index.Row{*request}).Title("") {
		heading += " " + code(about.Title, 100) + ", and last"
	}
	return heading + " asked " + code(request.Text, 160) + " (" + span(request.ID) + ")"
}

// looseEnds returns a line each for a session's failing check, open tasks, commits and edited files. A line lists up to limit of them.
func (w *writer) looseEnds(rows []index.Row, about Identity, limit int) (facts []string) {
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
	var tasks []string
	open, _ := foldTasks(rows)
	for _, t := range open {
		if t.subject != "" {
			tasks = append(tasks, t.subject)
		}
	}
	list("Tasks left open", tasks)
	list("Committed", newestFirst(about.Commits))
	list("Committed, but not in HEAD's history", newestFirst(about.CommitsElsewhere))
	edited := pathsOf(rows, index.Edit)
	list("Edited", lists.Without(edited, w.isGone))
	list(goneLabel, lists.Keep(edited, w.isGone))
	return facts
}

func newestFirst(subjects []string) []string {
	subjects = slices.Clone(subjects)
	slices.Reverse(subjects)
	return subjects
}
