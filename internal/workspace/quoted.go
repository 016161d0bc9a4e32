package workspace

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/query"
)

// Quoted gathers rows whose text must go, and finds where else that text may stand.
type Quoted struct {
	projects map[string]*Traces
	sessions map[string]bool
	named    map[[2]string]bool
	since    time.Time
}

// NewQuoted returns one with no rows.
func NewQuoted() *Quoted {
	return &Quoted{projects: map[string]*Traces{}, sessions: map[string]bool{}, named: map[[2]string]bool{}, since: time.Now()}
}

// Add notes a row whose text must go.
func (q *Quoted) Add(row index.Row) {
	t := q.tracesIn(row.Project)
	if row.Kind != index.Snapshot && row.Time.Before(t.Since) {
		t.Since = row.Time
	}
	if t.Since.Before(q.since) {
		q.since = t.Since
	}
	if row.Session != "" {
		q.sessions[row.Session] = true
	}
	for list, name := range map[*[]string]string{&t.Stamps: row.Stamp, &t.Branches: row.Branch, &t.Worktrees: row.Worktree} {
		if key := [2]string{row.Project, name}; !q.named[key] {
			q.named[key], *list = true, append(*list, name)
		}
	}
}

func (q *Quoted) tracesIn(project string) *Traces {
	if q.projects[project] == nil {
		q.projects[project] = &Traces{Since: time.Now()}
	}
	return q.projects[project]
}

// Fill names the later snapshots of the rows' projects, and those of their sessions and forks in any project.
func (q *Quoted) Fill(ctx context.Context, w *Workspace, e *Erasure) error {
	sessions := slices.Collect(maps.Keys(q.sessions))
	forks, err := w.Index.Forks(ctx, sessions)
	if err != nil {
		return err
	}
	for _, fork := range forks {
		q.sessions[fork] = true
	}
	e.Sessions, e.Projects = append(sessions, forks...), q.projects
	for later, err := range query.All(ctx, w.Index, query.Filter{Kinds: []index.Kind{index.Snapshot}, Since: q.since}) {
		if err != nil {
			return err
		}
		own := q.projects[later.Project]
		if own == nil && q.sessions[later.Session] {
			q.tracesIn(later.Project).Since = later.Time
		}
		if later.Text != "" && (q.sessions[later.Session] || own != nil && !later.Time.Before(own.Since)) {
			e.Blank = append(e.Blank, later.ID)
		}
	}
	return nil
}
