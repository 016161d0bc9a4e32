// Package session lists and finds sessions, reads their conversations, and says how to take one up again.
package session

import (
	"context"
	"fmt"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Listed is one line of `session list`.
type Listed struct {
	identity.Session
	Started      time.Time `json:"started"`
	Ended        time.Time `json:"last_active"`
	FirstRequest string    `json:"first_request"`
	Rows         int       `json:"rows"`
	Bytes        int64     `json:"bytes"`
	Client       string    `json:"client,omitempty"`
	Author       string    `json:"author,omitempty"`
}

// A ListRequest selects sessions of every branch, with each field as a person types it.
type ListRequest struct {
	Since, Branch string
	AllProjects   bool
	// Limit keeps only the newest, unless it is zero.
	Limit int
}

// List returns sessions, the most recently active first, and how many more the limit left out.
func List(ctx context.Context, w *workspace.Workspace, request ListRequest) (sessions []Listed, more int, err error) {
	filter, err := w.ProjectFilter(ctx, request.AllProjects)
	if err != nil {
		return nil, 0, err
	}
	filter.InSession, filter.Branch = true, request.Branch
	if err := filter.SetPeriod(request.Since, ""); err != nil {
		return nil, 0, err
	}
	groups, err := query.Tally(ctx, w.Index, filter, query.BySession)
	if err != nil {
		return nil, 0, fmt.Errorf("list the sessions: %w", err)
	}
	if request.Limit > 0 && request.Limit < len(groups) {
		more = len(groups) - request.Limit
	}
	var ids []string
	for _, group := range groups[:len(groups)-more] {
		ids = append(ids, group.Key)
	}
	sessions, err = describe(ctx, w, filter.Project, ids)
	return sessions, more, err
}

// describe returns some sessions' parts in a project. With no project, each is described as in that of its last row.
func describe(ctx context.Context, w *workspace.Workspace, project string, ids []string) (sessions []Listed, err error) {
	sessions = make([]Listed, len(ids))
	keys := make([]identity.Key, len(ids))
	for i, id := range ids {
		if sessions[i], err = measure(ctx, w.Index, query.Filter{Project: project, Session: id}); err != nil {
			return nil, fmt.Errorf("read session %s: %w", id, err)
		}
		keys[i] = identity.Key{Session: id, Project: sessions[i].Project}
	}
	identities, err := identity.Of(ctx, w, keys)
	for i := range identities {
		sessions[i].Session = identities[i]
	}
	return sessions, err
}

// measure returns the size and the ends of the session that a filter selects. Of its identity, only the project is set.
func measure(ctx context.Context, ix *index.Index, filter query.Filter) (s Listed, err error) {
	whole, err := query.Tally(ctx, ix, filter, query.BySession)
	if err != nil || len(whole) == 0 {
		return s, err
	}
	s.Started, s.Ended, s.Rows, s.Bytes = whole[0].First, whole[0].Last, whole[0].Rows, whole[0].Bytes
	last, err := query.Newest(ctx, ix, filter, 1)
	if err != nil || len(last) == 0 {
		return s, err
	}
	s.Project, s.Client, s.Author = last[0].Project, last[0].Client, last[0].Author
	filter.Kinds = []index.Kind{index.Prompt}
	first, err := query.Oldest(ctx, ix, filter, 1)
	if len(first) > 0 {
		s.FirstRequest = first[0].Text
	}
	return s, err
}
