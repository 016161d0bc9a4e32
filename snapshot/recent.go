package snapshot

import (
	"path"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/query"
)

const (
	recentSessions = 3
	maxRecentRows  = 200
	// maxTried bounds the sessions that are read to find some with real work.
	maxTried = 25
)

// recent returns the visible rows of the last sessions that did something, and what those rows say of who they are.
// The first is the last one on this branch and in this folder, if there is one.
func (g *gatherer) recent(s Signals, scope query.Filter) (sessions [][]index.Row, identities map[string]Identity) {
	identities = map[string]Identity{}
	tried := map[string]bool{"": true}
	var brief [][]index.Row
	take := func(candidates []index.Row, limit int) {
		for _, candidate := range candidates {
			if tried[candidate.Session] || len(sessions) >= limit || len(tried) > maxTried {
				continue
			}
			tried[candidate.Session] = true
			rows := g.recentRows(scope, candidate.Session)
			title := conversation.Split(rows).Title(g.about(candidate.Session).Title)
			identities[candidate.Session] = Identity{Title: title, Branch: candidate.Branch}
			if isWork(rows) {
				sessions = append(sessions, rows)
			} else if hasRequest(conversation.Split(rows).WithoutFarewell()) {
				brief = append(brief, rows)
			}
		}
	}
	// A teammate's session only fills the room that this user's own leave.
	own := scope
	own.Own = true
	prompts := g.candidates(own, index.Prompt)
	inWorktree := lists.Keep(prompts, func(r index.Row) bool { return r.Worktree == s.Tree.Root })
	var onBranch []index.Row
	if s.Tree.Branch != "" {
		branch := own
		branch.Branch = s.Tree.Branch
		onBranch = g.candidates(branch, index.Prompt)
	}
	inFolder := g.inFolder(s.Folder, own, prompts)
	both := lists.Keep(inFolder, func(r index.Row) bool { return r.Branch == s.Tree.Branch })
	take(slices.Concat(both, inFolder, onBranch), 1)
	take(slices.Concat(inFolder, inWorktree, prompts), recentSessions)
	if len(sessions) < recentSessions {
		take(g.candidates(scope, index.Prompt), recentSessions)
	}
	if len(sessions) == 0 {
		return first(brief, recentSessions), identities
	}
	return sessions, identities
}

// candidates returns each session's last row of a kind, newest first.
func (g *gatherer) candidates(filter query.Filter, kind index.Kind) (last []index.Row) {
	filter.Kinds = []index.Kind{kind}
	seen := map[string]bool{}
	for _, row := range slices.Backward(g.newest(filter, maxRecentRows)) {
		if !seen[row.Session] {
			seen[row.Session] = true
			last = append(last, row)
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

// isWork reports whether a session is more than a greeting: it has a request, and a tool call or a longer exchange.
func isWork(rows []index.Row) bool {
	const longerThanGreetings = 30
	turns := conversation.Split(rows)
	return turns.LastTurn().Prompt != nil && slices.ContainsFunc(turns, func(turn conversation.Turn) bool {
		isLongPrompt := turn.Prompt != nil && len(turn.Prompt.Text) >= longerThanGreetings
		return isLongPrompt || turn.UsedTools() || slices.ContainsFunc(turn.Rows, isFinding)
	})
}

func hasRequest(turns conversation.Conversation) bool {
	return len(turns.Requests()) > 0 && !turns.LastTurn().IsSmallTalk()
}
