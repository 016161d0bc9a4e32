// Package pullrequest says what the recorded sessions did for one pull request. It counts and quotes, and does not interpret.
package pullrequest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/internal/usage"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A Report is one pull request. Its lines are the distinct ones that are long enough to be recognised.
type Report struct {
	Number *int   `json:"number"`
	Title  string `json:"title"`
	Branch string `json:"branch"`
	// LinesFrom is the branch that was asked for, if that is gone and this squash has lines that were written there.
	LinesFrom string `json:"lines_from,omitempty"`
	// Merged is zero unless a commit of the trunk is seen to merge it.
	Merged   time.Time         `json:"merged_at,omitzero"`
	Commits  []identity.Commit `json:"commits"`
	Sessions []Session         `json:"sessions"`
	Requests []Request         `json:"requests"`

	LinesAdded   int `json:"lines_added"`
	LinesTraced  int `json:"lines_traced"`
	LinesDropped int `json:"lines_dropped"`
	// Dropped has the files of the dropped lines, the one with most first.
	Dropped []FileCount `json:"dropped,omitempty"`

	LastTest        *Test    `json:"last_test"`
	EditedAfterTest []string `json:"edited_after_test"`
	// TestsPruned is set if the last run may be among the commands that were pruned.
	TestsPruned bool `json:"tests_pruned,omitempty"`
	// UntracedAfterTest counts the later commits that add lines, none of which a recorded edit wrote.
	UntracedAfterTest int `json:"untraced_commits_after_test,omitempty"`

	Tokens usage.Tokens `json:"tokens"`
}

// A Session is one that has a turn in the pull request.
type Session struct {
	ID      string `json:"session_id"`
	ShortID string `json:"-"`
	Client  string `json:"client,omitempty"`
	Author  string `json:"author,omitempty"`
}

// A Request is one turn. Text is empty if its prompt is not stored, or may not be shown.
type Request struct {
	ID      string    `json:"id"`
	Session string    `json:"session_id"`
	Time    time.Time `json:"time"`
	Text    string    `json:"text"`
	// Author is set for a teammate's.
	Author string `json:"author,omitempty"`
	// AgreesTo is the request before a prompt that is only a word such as "yes".
	AgreesTo     string `json:"agrees_to,omitempty"`
	LinesWritten int    `json:"lines_written"`
	LinesKept    int    `json:"lines_kept"`
	// LinesUncommitted are those of the written lines that are only in the worktree, and so neither kept nor lost yet.
	LinesUncommitted int      `json:"lines_uncommitted,omitempty"`
	FilesEdited      int      `json:"files_edited"`
	Files            []string `json:"-"`
}

// A FileCount is a number of lines in one file.
type FileCount struct {
	Path  string `json:"path"`
	Lines int    `json:"lines"`
}

// A Test is a recorded run of tests. Passed is nil if neither its exit code nor its output tells.
type Test struct {
	Command string    `json:"command"`
	Passed  *bool     `json:"passed"`
	Time    time.Time `json:"time"`
	// LinesLacking counts the lines that edits had added by then, and that no commit has.
	LinesLacking int `json:"lines_not_committed,omitempty"`
}

type commit struct {
	git.Header
	added lines.Set
}

// work is what git and the store hold of a pull request.
type work struct {
	target
	w        *workspace.Workspace
	blamer   *blame.Blamer
	resolver resolver
	// commits are oldest first, and changed has all that any of them added or removed.
	commits []commit
	changed lines.Set
	// net is what they come to, and paths are the files that they change.
	net   lines.Set
	paths map[lines.Path]string
	// atTip has the lines of the turns that the last commit's files hold.
	atTip lines.Set
	// turns are oldest first, and rows has all of their sessions'.
	turns  []*turn
	rows   map[string][]index.Row
	topics topics
}

// Read reports on a pull request by its number, its branch or its range, or else on this branch.
// A public report has only what may be published with those commits.
func Read(ctx context.Context, w *workspace.Workspace, name string, isPublic bool) (r Report, err error) {
	k := &work{w: w, paths: map[lines.Path]string{}, rows: map[string][]index.Row{}}
	if k.blamer, err = blame.Open(ctx, w); err != nil {
		return r, err
	}
	if k.resolver, err = newResolver(ctx, w, k.blamer); err != nil {
		return r, err
	}
	if k.target, err = k.resolver.resolve(ctx, name); err != nil {
		return r, err
	}
	if err := k.readCommits(ctx); err != nil {
		return r, err
	}
	r = k.outline()
	if err := k.findTurns(ctx); err != nil {
		return r, fmt.Errorf("find the sessions: %w", err)
	}
	if err := k.countLines(ctx, &r); err != nil {
		return r, err
	}
	pruned, err := w.Index.CommandsPrunedUntil(ctx)
	if err != nil {
		return r, fmt.Errorf("look for pruned commands: %w", err)
	}
	run := k.findLastTest(&r, pruned)
	if isPublic {
		if err := k.keepPublic(ctx, &r, run); err != nil {
			return r, err
		}
	}
	return r, k.listTurns(ctx, &r)
}

func (k *work) readCommits(ctx context.Context) error {
	repo := k.blamer.Repo()
	ids, err := repo.Range(ctx, k.base+".."+k.tip, blame.MaxCommits+1)
	if err != nil || len(ids) == 0 {
		return err
	}
	if len(ids) > blame.MaxCommits {
		return hint.With(fmt.Errorf("that is more than %d commits", blame.MaxCommits),
			"`backtrail log RANGE` lists the sessions of a long range")
	}
	added := map[string]lines.Set{}
	done, err := repo.ReadCommits(ctx, ids, func(c *git.Commit) {
		added[c.ID], k.changed = c.Net().Added(), k.changed.With(c.Net())
		for hash, path := range c.Paths {
			k.paths[hash] = path
		}
	})
	if err != nil || done < len(ids) {
		return errors.Join(fmt.Errorf("git could read only %d of %d commits", done, len(ids)), err)
	}
	headers, err := repo.Headers(ctx, ids)
	if err != nil {
		return fmt.Errorf("read the commits: %w", err)
	}
	for _, header := range headers {
		k.commits = append(k.commits, commit{header, added[header.ID]})
	}
	fork, err := repo.MergeBase(ctx, k.base, k.tip)
	if err != nil || fork == "" {
		return cmp.Or(err, errors.New("git finds no commit that the two ends share, as in a shallow clone"))
	}
	net, err := repo.Difference(ctx, fork, k.tip)
	if err != nil {
		return fmt.Errorf("compare the two ends: %w", err)
	}
	k.net = withoutMoved(net)
	return nil
}

// withoutMoved returns a change without the lines that a renamed file only took along.
func withoutMoved(change *lines.Change) lines.Set {
	net := change.Net()
	byFile := net.ByFile()
	for _, rename := range change.Renames() {
		net = net.Without(byFile[rename.From].Reversed().In(rename.To))
	}
	return net
}

func (k *work) outline() Report {
	r := Report{
		Title: k.merge.Title(), Branch: k.branch, LinesFrom: k.linesFrom, Merged: k.merge.Time,
		Commits: []identity.Commit{}, Sessions: []Session{}, Requests: []Request{}, EditedAfterTest: []string{},
	}
	if k.number > 0 {
		r.Number = &k.number
	}
	for _, c := range k.commits {
		r.Commits = append(r.Commits, identity.Commit{SHA: c.ID, Subject: c.Subject})
	}
	if r.Title == "" && len(k.commits) > 0 {
		r.Title = k.commits[0].Subject
	}
	return r
}

func (k *work) listTurns(ctx context.Context, r *Report) (err error) {
	filter := index.UsageFilter{Rows: []string{}}
	for _, t := range k.turns {
		first := t.Rows[0]
		r.Requests, filter.Rows = append(r.Requests, t.request), append(filter.Rows, first.ID)
		if !slices.ContainsFunc(r.Sessions, func(s Session) bool { return s.ID == first.Session }) {
			r.Sessions = append(r.Sessions, Session{
				first.Session, sessionid.Short(ctx, k.w.Index, first.Session), first.Client, first.Author,
			})
		}
	}
	counted := map[string]bool{}
	err = k.w.Index.EachUsage(ctx, filter, func(u index.Usage) {
		r.Tokens.Add(u)
		counted[u.Session] = true
	})
	// A teammate may have shared turns without their tokens.
	r.Tokens.IsCut = r.Tokens.IsCut || len(counted) > 0 && len(counted) < len(r.Sessions)
	return err
}
