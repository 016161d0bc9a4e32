// Package identity says what a session is: its title, its branches, its status and its commits.
//
// Every list takes them from here. They are read from all of the session's rows, whatever the asker's checkout sees.
package identity

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/reach"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Key names a session's part in one project. Few sessions have a part in a second.
type Key struct {
	Session, Project string
	// Branch narrows the status and the commits to the work on one of the session's branches, if it was on several.
	Branch string
}

// A Session is the same in every list.
type Session struct {
	ID      string `json:"session_id"`
	ShortID string `json:"-"`
	Project string `json:"project"`
	// Title is the user's or the client's name for the session, or else its first request.
	Title string `json:"title"`
	// Branch is where it last edited, or else where it was last asked something. Branches is set if it was on several.
	Branch   string   `json:"branch"`
	Branches []string `json:"branches,omitempty"`
	Progress
	Commits     []Commit `json:"commits"`
	Parent      string   `json:"parent,omitempty"`
	PullRequest string   `json:"pull_request,omitempty"`

	// part is what the status and the commits are of.
	part string
}

// OtherBranches returns the session's branches besides Branch.
func (s Session) OtherBranches() []string {
	return lists.Without(s.Branches, func(branch string) bool { return branch == s.Branch })
}

// A Commit is one of this repository's that the session wrote much of, or made.
type Commit struct {
	SHA     string `json:"commit_sha"`
	Subject string `json:"subject"`
}

// Of returns some sessions in the same order. If git fails, that is logged, and they have no status and no commits.
func Of(ctx context.Context, w *workspace.Workspace, keys []Key) ([]Session, error) {
	sessions := make([]Session, len(keys))
	byProject := map[string][]*Session{}
	for i, key := range keys {
		var err error
		if sessions[i], err = fromStore(ctx, w.Index, key); err != nil {
			return nil, err
		}
		byProject[key.Project] = append(byProject[key.Project], &sessions[i])
	}
	for project, inProject := range byProject {
		if err := addFromGit(ctx, w, project, inProject); err != nil {
			w.Log(workspace.GitLog, fmt.Errorf("find what became of the sessions' work: %w", err))
		}
	}
	return sessions, nil
}

func fromStore(ctx context.Context, ix *index.Index, key Key) (Session, error) {
	s := Session{ID: key.Session, ShortID: sessionid.Short(ctx, ix, key.Session), Project: key.Project, Commits: []Commit{}}
	about, err := ix.Session(ctx, s.ID)
	if err != nil {
		return s, fmt.Errorf("read session %s: %w", s.ID, err)
	}
	s.Parent, s.PullRequest = about.Parent, about.PullRequest
	if s.Title, err = titleOf(ctx, ix, about); err != nil {
		return s, err
	}
	s.Branch, s.Branches, err = query.Branches(ctx, ix, query.Filter{Project: key.Project, Session: key.Session})
	if err != nil {
		return s, fmt.Errorf("read the branches of session %s: %w", s.ID, err)
	}
	if len(s.Branches) < 2 {
		s.Branches = nil
	}
	s.part = s.ID
	if slices.Contains(s.Branches, key.Branch) {
		s.Branch, s.part = key.Branch, reach.Part(s.ID, key.Branch)
	}
	return s, nil
}

// Title returns a session's title alone, which needs no git.
func Title(ctx context.Context, ix *index.Index, session string) (string, error) {
	about, err := ix.Session(ctx, session)
	if err != nil {
		return "", fmt.Errorf("read session %s: %w", session, err)
	}
	return titleOf(ctx, ix, about)
}

// maxOpening is how many prompts and replies are searched for the first request.
const maxOpening = 12

// titleOf falls back on the parent's title for a session that was only told to go on.
func titleOf(ctx context.Context, ix *index.Index, about index.Session) (string, error) {
	title, err := ownTitle(ctx, ix, about)
	if title != "" || err != nil || about.Parent == "" {
		return title, err
	}
	parent, err := ix.Session(ctx, about.Parent)
	if err != nil {
		return "", fmt.Errorf("read session %s: %w", about.Parent, err)
	}
	return ownTitle(ctx, ix, parent)
}

func ownTitle(ctx context.Context, ix *index.Index, about index.Session) (string, error) {
	filter := query.Filter{Session: about.ID, Kinds: []index.Kind{index.Prompt, index.Reply}, MainAgent: true, NotRewound: true}
	opening, err := query.Oldest(ctx, ix, filter, maxOpening)
	if err != nil {
		return "", fmt.Errorf("read the first prompts of session %s: %w", about.ID, err)
	}
	if turns := conversation.Split(opening); len(turns) > 1 && turns[0].IsSmallTalk() {
		// A few words are a request too if they caused work.
		filter.Kinds = []index.Kind{index.Edit, index.Read, index.Command, index.Failure}
		call, err := query.Oldest(ctx, ix, filter, 1)
		if err != nil {
			return "", fmt.Errorf("read the first call of session %s: %w", about.ID, err)
		}
		opening = append(opening, call...)
		slices.SortStableFunc(opening, func(a, b index.Row) int { return a.Time.Compare(b.Time) })
	}
	return conversation.Split(opening).Title(about.Title), nil
}

func addFromGit(ctx context.Context, w *workspace.Workspace, project string, sessions []*Session) error {
	var ids, commits []string
	for _, s := range sessions {
		ids = append(ids, s.part)
	}
	reaches, reachErr := reach.Of(ctx, w, project, ids)
	for _, found := range reaches {
		for _, commit := range found.Commits {
			commits = append(commits, commit.ID)
		}
	}
	subjects, subjectErr := subjectsOf(ctx, ancestry.Named(w.Index.DB(), project), commits)
	for _, s := range sessions {
		s.Progress = progressOf(reaches[s.part].Count)
		for _, commit := range reaches[s.part].Commits {
			if subject, isKnown := subjects[commit.ID]; isKnown {
				s.Commits = append(s.Commits, Commit{commit.ID, subject})
			}
		}
	}
	return errors.Join(reachErr, subjectErr)
}

// subjectsOf asks git each time, since a subject may have text that the store must not keep.
func subjectsOf(ctx context.Context, p *ancestry.Project, commits []string) (map[string]string, error) {
	subjects := map[string]string{}
	clones, err := p.Clones()
	if err != nil {
		return nil, err
	}
	ctx, cancel := timeouts.ForGit(ctx)
	defer cancel()
	for _, clone := range clones {
		missing := lists.Without(commits, func(id string) bool { _, isKnown := subjects[id]; return isKnown })
		headers, err := clone.Checkout.Repo().Headers(ctx, missing)
		if err != nil {
			return subjects, fmt.Errorf("read the commits' subjects: %w", err)
		}
		for _, header := range headers {
			subjects[header.ID] = header.Subject
		}
	}
	return subjects, nil
}
