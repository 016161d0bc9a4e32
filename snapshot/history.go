package snapshot

import (
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/text/excerpt"
	"github.com/backtrail-dev/backtrail/internal/text/plain"
)

func (s Signals) relatedHistory() section {
	out := section{title: "Related history, from other sessions", cap: 12}
	for i, hit := range s.Related {
		facts := plain.Age(hit.Time, s.Now) + " " + code(string(hit.Kind), 12)
		if s.Changed != nil && s.Changed(hit.Row) {
			facts += ", file changed since"
		}
		out.add(i, fmt.Sprintf("%s: %s (%s)", facts, code(hit.Snippet, 250), span(hit.ID)))
	}
	return out
}

// recentSessions tells where each of the last sessions left off.
func (s Signals) recentSessions() section {
	out := section{title: "Where earlier sessions left off (past)", floor: 50, cap: 75}
	for i, rows := range s.Recent {
		_, request := lastRequest(rows)
		if request < 0 {
			continue
		}
		last := rows[len(rows)-1]
		heading := plain.Age(last.Time, s.Now)
		if last.Branch != "" {
			heading += " on " + code(last.Branch, 60)
		}
		heading += ", asked " + code(rows[request].Text, 160) + " (" + span(rows[request].ID) + ")"
		end := "\n  - No reply was recorded"
		if reply := lastReply(rows); reply >= 0 {
			end = "\n  - Replied " + code(rows[reply].Text, 180)
		}
		out.add(i, heading+end, heading+end+looseEnds(rows))
	}
	return out
}

func looseEnds(rows []index.Row) (text string) {
	for _, failure := range first(stillFailing(readRuns(rows, nil)), 1) {
		if failure.passedAfter == "" && !failure.IsErrand() {
			text += "\n  - Last failed: " + code(failure.Command, 80)
			if why := excerpt.Explain(failure.Output(), 2); len(why) > 0 {
				text += " with " + code(strings.Join(why, " "), 140)
			}
		}
	}
	list := func(label string, entries []string) {
		if len(entries) == 0 {
			return
		}
		text += "\n  - " + label + ":"
		for _, entry := range first(entries, 3) {
			text += " " + code(entry, 80)
		}
		if len(entries) > 3 {
			text += fmt.Sprintf(" and %d more", len(entries)-3)
		}
	}
	open, _ := foldTasks(rows)
	var subjects []string
	for _, t := range open {
		if t.subject != "" {
			subjects = append(subjects, t.subject)
		}
	}
	list("Tasks left open", subjects)
	list("Edited", paths(rows, index.Edit))
	return text
}
