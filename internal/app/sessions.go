package app

import (
	"context"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/query"
)

// A Session is one line of `session list`.
type Session struct {
	ID           string    `json:"session_id"`
	Project      string    `json:"project"`
	Branch       string    `json:"branch"`
	Started      time.Time `json:"started"`
	Ended        time.Time `json:"last_active"`
	FirstRequest string    `json:"first_request"`
	Rows         int       `json:"rows"`
	Bytes        int64     `json:"bytes"`
}

// Sessions returns up to limit sessions of every branch, the most recently active first. Zero is no limit.
func (a *App) Sessions(ctx context.Context, allProjects bool, limit int) ([]Session, error) {
	filter, err := a.projectFilter(ctx, allProjects)
	if err != nil {
		return nil, err
	}
	filter.InSession = true
	groups, err := query.Tally(ctx, a.ix, filter, query.BySession)
	if limit > 0 {
		groups = groups[:min(len(groups), limit)]
	}
	sessions := []Session{}
	for _, g := range groups {
		s := Session{ID: g.Key, Started: g.First, Ended: g.Last, Rows: g.Rows, Bytes: g.Bytes}
		filter.Session, filter.Kinds = g.Key, nil
		last, err := query.Newest(ctx, a.ix, filter, 1)
		if err != nil {
			return nil, err
		}
		filter.Kinds = []index.Kind{index.Prompt}
		first, err := query.Oldest(ctx, a.ix, filter, 1)
		if err != nil {
			return nil, err
		}
		for _, row := range last {
			s.Project, s.Branch = row.Project, row.Branch
		}
		for _, row := range first {
			s.FirstRequest = row.Text
		}
		sessions = append(sessions, s)
	}
	return sessions, err
}

// projectFilter selects this project's rows on every branch, or all rows.
func (a *App) projectFilter(ctx context.Context, allProjects bool) (query.Filter, error) {
	if allProjects {
		return query.Filter{}, nil
	}
	p, err := a.Project(ctx)
	if err != nil {
		return query.Filter{}, err
	}
	return query.Filter{Project: p.ID}, nil
}

// HasSession reports whether a session has any row.
func (a *App) HasSession(ctx context.Context, session string) bool {
	rows, _ := query.Newest(ctx, a.ix, query.Filter{Session: session}, 1)
	return session != "" && len(rows) > 0
}
