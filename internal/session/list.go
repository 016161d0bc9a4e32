// Package session lists sessions and reads their conversations.
package session

import (
	"cmp"
	"context"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Session is one line of `session list`.
type Session struct {
	ID           string    `json:"session_id"`
	ShortID      string    `json:"-"`
	Project      string    `json:"project"`
	Branch       string    `json:"branch"`
	Started      time.Time `json:"started"`
	Ended        time.Time `json:"last_active"`
	FirstRequest string    `json:"first_request"`
	Rows         int       `json:"rows"`
	Bytes        int64     `json:"bytes"`
	// Title is the user's or the client's name for the session, else its first real request.
	Title       string `json:"title"`
	Client      string `json:"client,omitempty"`
	Author      string `json:"author,omitempty"`
	Parent      string `json:"parent,omitempty"`
	PullRequest string `json:"pull_request,omitempty"`
}

// A SessionsRequest selects sessions of every branch, as a person words it.
type SessionsRequest struct {
	Since, Branch string
	AllProjects   bool
	// Limit keeps only the newest, unless it is zero.
	Limit int
}

// Sessions returns sessions, the most recently active first, and how many more the limit left out.
func Sessions(ctx context.Context, w *workspace.Workspace, request SessionsRequest) (sessions []Session, more int, err error) {
	filter, err := w.ProjectFilter(ctx, request.AllProjects)
	filter.InSession, filter.Branch = true, request.Branch
	if err := cmp.Or(err, filter.SetPeriod(request.Since, "")); err != nil {
		return nil, 0, err
	}
	groups, err := query.Tally(ctx, w.Index, filter, query.BySession)
	if err != nil {
		return nil, 0, err
	}
	var ids []string
	for _, g := range groups {
		ids = append(ids, g.Key)
	}
	if request.Limit > 0 && request.Limit < len(groups) {
		groups, more = groups[:request.Limit], len(groups)-request.Limit
	}
	sessions = []Session{}
	for _, g := range groups {
		s, err := describe(ctx, w, query.Filter{Project: filter.Project, Session: g.Key})
		if err != nil {
			return nil, 0, err
		}
		s.ShortID = sessionid.Short(ctx, w.Index, s.ID, ids...)
		sessions = append(sessions, s)
	}
	return sessions, more, nil
}

// describe returns the session that a filter selects.
func describe(ctx context.Context, w *workspace.Workspace, filter query.Filter) (Session, error) {
	s := Session{ID: filter.Session}
	whole, wholeErr := query.Tally(ctx, w.Index, filter, query.BySession)
	for _, g := range whole {
		s.Started, s.Ended, s.Rows, s.Bytes = g.First, g.Last, g.Rows, g.Bytes
	}
	last, lastErr := query.Newest(ctx, w.Index, filter, 1)
	for _, row := range last {
		s.Project, s.Branch, s.Client, s.Author = row.Project, row.Branch, row.Client, row.Author
	}
	filter.Kinds = []index.Kind{index.Prompt}
	first, firstErr := query.Oldest(ctx, w.Index, filter, 1)
	for _, row := range first {
		s.FirstRequest = row.Text
	}
	about, aboutErr := w.Index.Session(ctx, s.ID)
	title, err := history.Title(ctx, w, s.ID)
	s.Title, s.Parent, s.PullRequest = title, about.Parent, about.PullRequest
	return s, cmp.Or(wholeErr, lastErr, firstErr, aboutErr, err)
}

// FindSession returns the session that a person means, caught up with its transcript, and the workspace of its worktree.
// The session is "" if no name is given and this worktree has none.
func FindSession(ctx context.Context, w *workspace.Workspace, name string) (there *workspace.Workspace, session string, err error) {
	p, err := w.Project(ctx)
	if err != nil {
		return w, "", err
	}
	filter := query.Filter{Project: p.ID, Worktree: p.Checkout.Root, InSession: true}
	if name != "" {
		session, err = sessionid.Complete(ctx, w.Index, name)
		if err != nil {
			return w, "", err
		}
		filter = query.Filter{Session: session}
	}
	newest, err := query.Newest(ctx, w.Index, filter, 1)
	if len(newest) == 0 {
		return w, session, err
	}
	last := newest[0]
	if last.Worktree != "" && (paths.Exists(last.Worktree) || last.Project != p.ID) {
		w = w.In(last.Worktree)
	}
	about, err := w.Index.Session(ctx, last.Session)
	if paths.Exists(about.Transcript) {
		importer.CatchUp(ctx, w, last.Session, about.Transcript)
	}
	return w, last.Session, err
}
