package snapshot

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/query"
)

// ProxySource is the Source of the rows that record a proxy run.
const ProxySource = "proxy"

const (
	// Beyond maxRows, a session's reads, edits and messages are not read.
	maxRows = 2000
	// maxOlderRuns bounds how far back a failure that still stands is found.
	maxOlderRuns = 20_000
	// noteReach is how long after one of a session's rows a note counts as made during it.
	noteReach = 10 * time.Minute
)

// Gather fills in signals from a store. The caller sets Session and Tree, and
// may add Rows that are not stored yet. scope names the project and what is
// visible; the session's own rows are never hidden. After an error the signals
// hold all that could be read.
func Gather(ctx context.Context, ix *index.Index, s Signals, scope query.Filter) (Signals, error) {
	s, err := GatherOwn(ctx, ix, s)
	g := gatherer{ctx: ctx, ix: ix, err: err}
	pinned := scope
	pinned.Pinned = true
	s.Pinned = g.newest(pinned, 100)
	if len(s.Rows) > 0 {
		s.Proxied = g.newest(query.Filter{
			Project: scope.Project, Worktree: s.Tree.Root, Own: true, Source: ProxySource, Since: s.Rows[0].Time,
		}, 50)
		s.Notes = g.notes(s, scope.Project)
	} else {
		s.Recent, s.Identities = g.recent(s, scope)
	}
	s.Related = g.related(s, scope)
	return s, g.err
}

// GatherOwn is the part of [Gather] that needs no project: the session's own rows and its last snapshot.
func GatherOwn(ctx context.Context, ix *index.Index, s Signals) (Signals, error) {
	if s.Session == "" {
		return s, nil
	}
	lineage, err := ix.Lineage(ctx, s.Session)
	g := gatherer{ctx: ctx, ix: ix, err: err}
	s.Rows = g.rowsOf(lineage.Own, s.Rows)
	s.HandedOver = g.rowsOf(lineage.HandedOver, nil)
	stored := g.newest(query.Filter{Session: s.Session, Kinds: []index.Kind{index.Snapshot}}, 1)
	if len(stored) > 0 && !stored[0].Time.Before(s.Stored.Time) {
		s.Stored = stored[0]
	}
	return s, g.err
}

// A gatherer goes on after a failed query, since a guide with a gap is better than none.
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

func (g *gatherer) about(session string) index.Session {
	about, err := g.ix.Session(g.ctx, session)
	g.err = errors.Join(g.err, err)
	return about
}

// rowsOf returns the rows of some sessions with some that are not stored yet, oldest first and without what was rewound.
func (g *gatherer) rowsOf(sessions []index.Ancestor, unstored []index.Row) (rows []index.Row) {
	for _, session := range slices.Backward(sessions) {
		rows = append(rows, g.sessionRows(query.Filter{Session: session.ID, Until: session.Until})...)
	}
	rows = append(rows, unstored...)
	slices.SortStableFunc(rows, func(a, b index.Row) int { return a.Time.Compare(b.Time) })
	rows = slices.DeleteFunc(rows, func(row index.Row) bool { return row.Rewound })
	missing, err := g.ix.MissingPrompts(g.ctx, sessions)
	g.err = errors.Join(g.err, err)
	conversation.MarkGaps(rows, missing)
	return rows
}

func (g *gatherer) sessionRows(filter query.Filter) []index.Row {
	rows := g.newest(filter, maxRows)
	if len(rows) < maxRows {
		return rows
	}
	filter.Kinds, filter.Until = []index.Kind{index.Prompt, index.Answer, index.Task, index.Plan}, rows[0].Time
	rows = append(g.newest(filter, maxRows), rows...)
	filter.Kinds = []index.Kind{index.Failure}
	failed := g.newest(filter, maxOlderRuns)
	if len(failed) == 0 {
		return rows
	}
	// Only the commands since the first failure can have fixed one.
	filter.Kinds, filter.Since = []index.Kind{index.Failure, index.Command}, failed[0].Time
	return append(g.newest(filter, maxOlderRuns), rows...)
}

// notes finds a session's notes by place and time, since neither a shell nor an MCP server knows for sure whose it is.
func (g *gatherer) notes(s Signals, project string) []index.Row {
	filter := query.Filter{Project: project, Worktree: s.Tree.Root, Kinds: []index.Kind{index.Note}, Since: s.Rows[0].Time}
	return slices.DeleteFunc(g.newest(filter, 20), func(note index.Row) bool {
		before := conversation.Last(s.Rows, func(row index.Row) bool { return !row.Time.After(note.Time) })
		isOthers := note.Session != "" && note.Session != s.Session
		return note.Pinned || isOthers || before == nil || note.Time.Sub(before.Time) > noteReach
	})
}

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }
