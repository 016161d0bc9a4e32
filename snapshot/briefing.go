package snapshot

import (
	"path"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/query"
)

const (
	recentSessions = 3
	maxRecentRows  = 200
	// maxTried bounds the sessions that are read to find some with real work.
	maxTried = 25
)

// recent returns the visible rows of the last sessions that did something, and their titles.
// The first is the last one on this branch and in this folder, if there is one.
func (g *gatherer) recent(s Signals, scope query.Filter) (sessions [][]index.Row, titles map[string]string) {
	titles = map[string]string{}
	tried := map[string]bool{"": true}
	var talks [][]index.Row
	take := func(candidates []index.Row, most int) {
		for _, candidate := range candidates {
			if tried[candidate.Session] || len(sessions) >= most || len(tried) > maxTried {
				continue
			}
			tried[candidate.Session] = true
			rows := g.recentRows(scope, candidate.Session)
			titles[candidate.Session] = g.about(candidate.Session).Title
			if isWork(rows) {
				sessions = append(sessions, rows)
			} else if slices.ContainsFunc(rows, isRequest) {
				talks = append(talks, rows)
			}
		}
	}
	// A teammate's session only fills the room that this user's own leave.
	own := scope
	own.Own = true
	prompts := g.candidates(own, index.Prompt)
	inWorktree := slices.DeleteFunc(slices.Clone(prompts), func(r index.Row) bool { return r.Worktree != s.Tree.Root })
	var onBranch []index.Row
	if s.Tree.Branch != "" {
		branch := own
		branch.Branch = s.Tree.Branch
		onBranch = g.candidates(branch, index.Prompt)
	}
	inFolder := g.inFolder(s.Folder, own, prompts)
	both := slices.DeleteFunc(slices.Clone(inFolder), func(r index.Row) bool { return r.Branch != s.Tree.Branch })
	take(slices.Concat(both, inFolder, onBranch), 1)
	take(slices.Concat(inFolder, inWorktree, prompts), recentSessions)
	if len(sessions) < recentSessions {
		take(g.candidates(scope, index.Prompt), recentSessions)
	}
	if len(sessions) == 0 {
		return first(talks, recentSessions), titles
	}
	return sessions, titles
}

// candidates returns each session's last row of a kind, newest first.
func (g *gatherer) candidates(filter query.Filter, kind index.Kind) (last []index.Row) {
	filter.Kinds = []index.Kind{kind}
	seen := map[string]bool{}
	for _, row := range slices.Backward(g.newest(filter, maxRecentRows)) {
		if !seen[row.Session] {
			seen[row.Session], last = true, append(last, row)
		}
	}
	return last
}

// inFolder returns a row of each session that was started in a folder or edited a file in it, newest first.
func (g *gatherer) inFolder(folder string, scope query.Filter, prompts []index.Row) []index.Row {
	if folder == "" {
		return nil
	}
	scope.File = "./" + folder
	rows := g.candidates(scope, index.Edit)
	for _, prompt := range prompts {
		if g.about(prompt.Session).Folder == path.Join(prompt.Worktree, folder) {
			rows = append(rows, prompt)
		}
	}
	slices.SortStableFunc(rows, func(a, b index.Row) int { return b.Time.Compare(a.Time) })
	return rows
}

func (g *gatherer) recentRows(filter query.Filter, session string) []index.Row {
	filter.Session = session
	rows := g.newest(filter, maxRecentRows)
	if len(rows) == maxRecentRows {
		filter.Kinds, filter.Until = []index.Kind{index.Prompt, index.Task}, rows[0].Time
		rows = append(g.newest(filter, maxRecentRows), rows...)
	}
	return slices.DeleteFunc(rows, func(row index.Row) bool { return row.Rewound })
}

// isWork tells a session with a request and a tool call or a real answer from a greeting, in any language.
func isWork(rows []index.Row) bool {
	const longerThanGreetings = 30
	return slices.ContainsFunc(rows, isRequest) && slices.ContainsFunc(rows, func(row index.Row) bool {
		return row.Kind == index.Prompt && len(row.Text) >= longerThanGreetings || isSpeech(row) && len(row.Text) >= substantial ||
			row.Kind != index.Prompt && !isSpeech(row)
	})
}

// withoutFarewell drops the turns at the end of a session in which nothing was asked and nothing done.
func withoutFarewell(rows []index.Row) []index.Row {
	for {
		last, telling := lastRequest(rows)
		if last <= telling || setOffWork(rows[last+1:]) {
			return rows
		}
		rows = rows[:last]
	}
}

// recentSessions tells where each of the last sessions left off.
func (s Signals) recentSessions() section {
	out := section{title: "Where earlier sessions left off (past)", floor: 50, share: 75}
	for i, rows := range s.Recent {
		rows = withoutFarewell(rows)
		_, request := lastRequest(rows)
		if request < 0 {
			continue
		}
		last := rows[len(rows)-1]
		heading := plain.Age(last.Time, s.Now) + by(last)
		if last.Branch != "" {
			heading += " on " + code(last.Branch, 60)
		}
		if title := Title(index.Session{Title: s.Titles[last.Session]}, rows); title != Title(index.Session{}, rows[request:]) {
			heading += ", " + code(title, 90) + ", and last"
		} else {
			heading += ","
		}
		heading += " asked " + code(rows[request].Text, 160) + " (" + span(rows[request].ID) + ")"
		end := func(limit int) string {
			if reply := lastReply(rows); reply >= 0 {
				return "\n  - Replied " + span(plain.Ends(plain.Line(rows[reply].Text), limit))
			}
			return "\n  - No reply was recorded"
		}
		loose := looseEnds(rows)
		out.add(i, heading+end(180), heading+end(180)+loose, heading+end(400)+loose)
	}
	return out
}

func looseEnds(rows []index.Row) (text string) {
	runs := readRuns(rows, nil)
	for _, failure := range first(stillFailing(runs), 1) {
		if failure.IsCheck {
			text += "\n  - Last failed: " + code(failure.Command, 80)
			if why := excerpt.Explain(failure.Output(), 2); len(why) > 0 {
				text += " with " + code(strings.Join(why, " "), 140)
			}
		}
	}
	var subjects, commits []string
	open, _ := foldTasks(rows)
	for _, t := range open {
		if t.subject != "" {
			subjects = append(subjects, t.subject)
		}
	}
	for _, c := range slices.Backward(commitsOf(runs)) {
		commits = append(commits, c.Subject)
	}
	list := func(label string, entries []string) {
		if len(entries) > 0 {
			text += "\n  - " + label + ": " + someOf(entries, 3)
		}
	}
	list("Tasks left open", subjects)
	list("Committed", commits)
	list("Edited", paths(rows, index.Edit))
	return text
}

// IsMidTask reports whether the session has an unanswered request, or its last real turn left a task open or a check failing.
func (s Signals) IsMidTask() bool {
	rows := withoutFarewell(s.Rows)
	last, _ := lastRequest(rows)
	if last < 0 {
		return false
	}
	// Agents forget to close tasks, so the list counts only if the last turn touched it.
	open, _ := foldTasks(rows)
	hasTasks := len(open) > 0 && slices.ContainsFunc(rows[last:], func(row index.Row) bool { return row.Kind == index.Task })
	isFailing := slices.ContainsFunc(stillFailing(readRuns(rows[last:], nil)), func(failure *run) bool { return failure.IsCheck })
	return lastReply(rows) < last || hasTasks || isFailing
}
