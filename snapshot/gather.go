package snapshot

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/text/excerpt"
	"github.com/backtrail-dev/backtrail/internal/text/plain"
	"github.com/backtrail-dev/backtrail/query"
)

// ProxySource is the Source of the rows that record a proxy run.
const ProxySource = "proxy"

const (
	// Beyond maxRows, only a session's requests and tasks are read.
	maxRows        = 2000
	maxRecentRows  = 200
	recentSessions = 3
	maxRelated     = 5
)

// Gather fills in signals from a store. The caller sets Session and Tree, and
// may add Rows that are not stored yet. scope names the project and what is
// visible; the session's own rows are never hidden. After an error the signals
// hold all that could be read.
func Gather(ctx context.Context, ix *index.Index, s Signals, scope query.Filter) (Signals, error) {
	g := gatherer{ctx: ctx, ix: ix}
	if s.Session != "" {
		s.Rows = g.conversation(s.Session, s.Rows)
		if stored := g.newest(query.Filter{Session: s.Session, Kinds: []index.Kind{index.Snapshot}}, 1); len(stored) > 0 && !stored[0].Time.Before(s.Stored.Time) {
			s.Stored = stored[0]
		}
	}
	pinned := scope
	pinned.Pinned = true
	s.Pinned = g.newest(pinned, 100)
	if len(s.Rows) > 0 {
		s.Proxied = g.newest(query.Filter{Project: scope.Project, Worktree: s.Tree.Root, Source: ProxySource, Since: s.Rows[0].Time}, 50)
	} else {
		s.Recent = g.recent(scope, s.Tree.Root)
	}
	s.Related = g.related(s, scope)
	return s, g.err
}

type gatherer struct {
	ctx context.Context
	ix  *index.Index
	err error
}

// newest returns the newest rows, oldest first.
func (g *gatherer) newest(filter query.Filter, limit int) []index.Row {
	rows, err := query.Newest(g.ctx, g.ix, filter, limit)
	g.err = errors.Join(g.err, err)
	slices.Reverse(rows)
	return rows
}

// maxForks bounds how many parents of a fork are followed.
const maxForks = 20

// conversation returns a session's rows after those that it took over by a fork, without what was rewound.
func (g *gatherer) conversation(session string, unstored []index.Row) (rows []index.Row) {
	filter := query.Filter{Session: session}
	for forks := 0; filter.Session != "" && forks <= maxForks; forks++ {
		rows = append(g.sessionRows(filter), rows...)
		about, err := g.ix.Session(g.ctx, filter.Session)
		g.err = errors.Join(g.err, err)
		filter.Session = about.Parent
		if filter.Until.IsZero() || about.ForkedAt.Before(filter.Until) {
			filter.Until = about.ForkedAt
		}
	}
	rows = append(rows, unstored...)
	slices.SortStableFunc(rows, func(a, b index.Row) int { return a.Time.Compare(b.Time) })
	return slices.DeleteFunc(rows, func(row index.Row) bool { return row.Rewound })
}

func (g *gatherer) sessionRows(filter query.Filter) []index.Row {
	rows := g.newest(filter, maxRows)
	if len(rows) < maxRows {
		return rows
	}
	filter.Kinds, filter.Until = []index.Kind{index.Prompt, index.Answer, index.Task, index.Plan}, rows[0].Time
	return append(g.newest(filter, maxRows), rows...)
}

// recent returns the visible rows of the last sessions, this worktree's first.
func (g *gatherer) recent(scope query.Filter, root string) (sessions [][]index.Row) {
	scope.Kinds = []index.Kind{index.Prompt}
	prompts := g.newest(scope, maxRecentRows)
	slices.Reverse(prompts)
	elsewhere := slices.DeleteFunc(slices.Clone(prompts), func(r index.Row) bool { return r.Worktree == root })
	prompts = append(slices.DeleteFunc(prompts, func(r index.Row) bool { return r.Worktree != root }), elsewhere...)
	seen := map[string]bool{"": true}
	for _, prompt := range prompts {
		if seen[prompt.Session] || len(sessions) == recentSessions {
			continue
		}
		seen[prompt.Session], scope.Session, scope.Kinds = true, prompt.Session, nil
		rows := g.newest(scope, maxRecentRows)
		if len(rows) == maxRecentRows {
			scope.Kinds, scope.Until = []index.Kind{index.Prompt, index.Task}, rows[0].Time
			rows = append(g.newest(scope, maxRecentRows), rows...)
			scope.Until = time.Time{}
		}
		rows = slices.DeleteFunc(rows, func(row index.Row) bool { return row.Rewound })
		if len(rows) > 0 {
			sessions = append(sessions, rows)
		}
	}
	return sessions
}

func (g *gatherer) related(s Signals, scope query.Filter) []query.Hit {
	scope.ExceptSession = s.Session
	scope.Kinds = []index.Kind{index.Note, index.Prompt, index.Answer, index.Reply, index.Failure, index.Edit, index.Plan, index.Doc, index.Summary}
	hits, err := query.Related(g.ctx, g.ix, s.topic(), scope, 4*maxRelated)
	g.err = errors.Join(g.err, err)
	perSession := map[string]int{}
	for _, rows := range s.Recent {
		perSession[rows[0].Session] = maxRelated
	}
	hits = slices.DeleteFunc(hits, func(hit query.Hit) bool {
		perSession[hit.Session]++
		isShown := hit.Pinned || hit.Rewound || slices.ContainsFunc(s.Rows, func(r index.Row) bool { return r.ID == hit.ID }) ||
			slices.ContainsFunc(s.Proxied, func(r index.Row) bool { return r.ID == hit.ID })
		return isShown || hit.Session != "" && perSession[hit.Session] > 2
	})
	return hits[:min(len(hits), maxRelated)]
}

// topic words what the session is about: its request, its failures and its files.
// For a briefing, the branch and the last session stand in.
func (s Signals) topic() string {
	rows := s.Rows
	var parts []string
	if len(rows) == 0 {
		parts = append(parts, strings.NewReplacer("/", " ", "-", " ").Replace(s.Tree.Branch))
		for _, entry := range s.Tree.Dirty[:min(len(s.Tree.Dirty), 5)] {
			parts = append(parts, path.Base(entry[min(len(entry), 3):]))
		}
		if len(s.Recent) > 0 {
			rows = s.Recent[0]
		}
	}
	for _, file := range first(paths(rows, index.Edit), 3) {
		parts = append(parts, path.Base(file))
	}
	if _, request := lastRequest(rows); request >= 0 {
		parts = append(parts, plain.Cut(rows[request].Text, 300))
	}
	for _, failure := range first(stillFailing(readRuns(rows, nil)), 2) {
		parts = append(parts, excerpt.Explain(failure.Output(), 2)...)
	}
	return strings.Join(parts, "\n")
}

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }
