package recall

import (
	"context"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/transfer"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/query"
	"github.com/backtrail-dev/backtrail/snapshot"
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
	// Title is the user's or the client's name for the session, else its first real request.
	Title       string `json:"title"`
	Client      string `json:"client,omitempty"`
	Parent      string `json:"parent,omitempty"`
	PullRequest string `json:"pull_request,omitempty"`
}

// openingPrompts is how many are read to find a real request.
const openingPrompts = 5

// Sessions returns up to limit sessions of every branch, the most recently active first. Zero is no limit.
func Sessions(ctx context.Context, w *workspace.Workspace, allProjects bool, limit int) ([]Session, error) {
	filter, err := w.ProjectFilter(ctx, allProjects)
	if err != nil {
		return nil, err
	}
	filter.InSession = true
	groups, err := query.Tally(ctx, w.Index, filter, query.BySession)
	if limit > 0 {
		groups = groups[:min(len(groups), limit)]
	}
	sessions := []Session{}
	for _, g := range groups {
		s := Session{ID: g.Key, Started: g.First, Ended: g.Last, Rows: g.Rows, Bytes: g.Bytes}
		filter.Session, filter.Kinds = g.Key, nil
		last, err := query.Newest(ctx, w.Index, filter, 1)
		if err != nil {
			return nil, err
		}
		filter.Kinds = []index.Kind{index.Prompt}
		first, err := query.Oldest(ctx, w.Index, filter, openingPrompts)
		if err != nil {
			return nil, err
		}
		for _, row := range last {
			s.Project, s.Branch, s.Client = row.Project, row.Branch, row.Client
		}
		if len(first) > 0 {
			s.FirstRequest = first[0].Text
		}
		about, err := w.Index.Session(ctx, g.Key)
		if err != nil {
			return nil, err
		}
		s.Title, s.Parent, s.PullRequest = snapshot.Title(about, first), about.Parent, about.PullRequest
		sessions = append(sessions, s)
	}
	return sessions, err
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
		session, err = w.SessionID(ctx, name)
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
	if last.Worktree != "" && (workspace.Exists(last.Worktree) || last.Project != p.ID) {
		w = w.In(last.Worktree)
	}
	about, err := w.Index.Session(ctx, last.Session)
	if workspace.Exists(about.Transcript) {
		transfer.CatchUp(ctx, w, last.Session, about.Transcript)
	}
	return w, last.Session, err
}
