package erase

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/query"
)

// Quotes collects rows whose text must go, and finds the snapshots and titles that may quote them.
type Quotes struct {
	projects map[string]*Traces
	sessions map[string]bool
	listed   map[listedName]bool
	// since is the time of the oldest row.
	since time.Time
}

// A listedName is a name in one of the lists of a project's traces.
type listedName struct {
	list *[]string
	name string
}

// NewQuotes returns one with no rows.
func NewQuotes() *Quotes {
	return &Quotes{projects: map[string]*Traces{}, sessions: map[string]bool{}, listed: map[listedName]bool{}, since: time.Now()}
}

// Add takes a row whose text must go.
func (q *Quotes) Add(row index.Row) {
	traces := q.tracesIn(row.Project)
	if row.Kind != index.Snapshot && row.Time.Before(traces.Since) {
		traces.Since = row.Time
	}
	if traces.Since.Before(q.since) {
		q.since = traces.Since
	}
	if row.Session != "" {
		q.sessions[row.Session] = true
	}
	q.addOnce(&traces.Stamps, row.Stamp)
	q.addOnce(&traces.Branches, row.Branch)
	q.addOnce(&traces.Worktrees, row.Worktree)
}

func (q *Quotes) addOnce(list *[]string, name string) {
	if entry := (listedName{list, name}); !q.listed[entry] {
		q.listed[entry] = true
		*list = append(*list, name)
	}
}

func (q *Quotes) tracesIn(project string) *Traces {
	if q.projects[project] == nil {
		q.projects[project] = &Traces{Since: time.Now()}
	}
	return q.projects[project]
}

// AddTo gives a plan the later snapshots of the rows' projects, and those of their sessions and forks in any project.
func (q *Quotes) AddTo(ctx context.Context, ix *index.Index, plan *Plan) error {
	sessions := slices.Collect(maps.Keys(q.sessions))
	forks, err := ix.Forks(ctx, sessions)
	if err != nil {
		return fmt.Errorf("find the sessions' forks: %w", err)
	}
	for _, fork := range forks {
		q.sessions[fork] = true
	}
	plan.Sessions = append(sessions, forks...)
	plan.Projects = q.projects
	for snapshot, err := range query.All(ctx, ix, query.Filter{Kinds: []index.Kind{index.Snapshot}, Since: q.since}) {
		if err != nil {
			return fmt.Errorf("read the snapshots: %w", err)
		}
		traces := q.projects[snapshot.Project]
		isLaterInProject := traces != nil && !snapshot.Time.Before(traces.Since)
		isInSession := q.sessions[snapshot.Session]
		if traces == nil && isInSession {
			q.tracesIn(snapshot.Project).Since = snapshot.Time
		}
		if snapshot.Text != "" && (isInSession || isLaterInProject) {
			plan.Blank = append(plan.Blank, snapshot.ID)
		}
	}
	return nil
}
