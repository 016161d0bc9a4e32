// Package blame finds which recorded edit wrote a line or a commit, and what became of a turn's lines.
//
// It needs no trailer and no commit message. An edit's row has hashes of the lines that it wrote,
// and a commit's lines hash the same. That link survives a squash, a rebase and a rename.
package blame

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

const (
	// LookBack is how long before its commit an edit may be. A squash can come months after the work.
	LookBack = 365 * 24 * time.Hour
	// Week is how long before a commit its work is looked for by a weaker sign than its lines.
	Week = 7 * 24 * time.Hour
	// ClockSlack is how much later than its commit an edit may be dated, since clocks differ.
	ClockSlack = time.Minute
	// MaxFiles bounds the files of one commit for which earlier names are looked for.
	MaxFiles = 300
	// MaxCommits bounds the commits that are read for one merge, range or file.
	MaxCommits = 500
	// maxEdits bounds the edits that are compared with one file.
	maxEdits = 2000
)

// A Blamer answers questions about one project. It caches edits and commits, so it should not outlive a command.
type Blamer struct {
	Project *ancestry.Project

	w *workspace.Workspace
	// edits has each file's edits from cachedSince on, oldest first.
	edits       map[string][]*Edit
	cachedSince time.Time
	commits     map[string]*Commit
	// These are nil until they are first needed.
	gitBlame   *git.Blame
	visibility *query.Visibility
}

// New returns a Blamer for a project.
func New(w *workspace.Workspace, p *ancestry.Project) *Blamer {
	return &Blamer{Project: p, w: w, commits: map[string]*Commit{}}
}

// These are returned where git has no history to ask.
var (
	ErrNoRepository = errors.New("not in a git repository")
	ErrNoCommit     = errors.New("no commit yet")
)

// Open returns a Blamer for the working folder, which must be in a repository with a commit.
func Open(ctx context.Context, w *workspace.Workspace) (*Blamer, error) {
	p, err := w.Project(ctx)
	switch {
	case err != nil:
		return nil, err
	case p.Checkout.Root == "":
		return nil, hint.With(fmt.Errorf("this project is %w on this machine", ErrNoRepository), "clone it, and run backtrail there")
	case p.Checkout.GitDir == "":
		return nil, hint.With(fmt.Errorf("%s is %w", p.Checkout.Root, ErrNoRepository),
			"find a file's edits with `backtrail search --file PATH`")
	case p.Checkout.Head == "":
		return nil, hint.With(fmt.Errorf("the repository at %s has %w", p.Checkout.Root, ErrNoCommit), "make the first commit")
	}
	return New(w, p), nil
}

// Repo returns the project's repository.
func (b *Blamer) Repo() git.Repo { return b.Project.Checkout.Repo() }

// Revision returns the commit whose files are read, or "" for the worktree.
func (b *Blamer) Revision() string {
	if b.w.Branch == "" {
		return ""
	}
	return b.Project.Checkout.Head
}

// Hidden returns those of the rows with some IDs that the checkout does not see. If git fails, it sees all.
func (b *Blamer) Hidden(ctx context.Context, ids []string) ([]string, error) {
	if b.visibility == nil {
		b.visibility = new(query.Visibility)
		if scope, err := workspace.Visible(ctx, b.Project); err == nil {
			*b.visibility = scope.Visibility
		}
	}
	return query.Hidden(ctx, b.w.Index, ids, *b.visibility)
}

// An Edit is a row with the lines that it added.
type Edit struct {
	index.Row
	Added lines.Set
	// change also has the lines that it removed.
	change lines.Set
}

// editsBetween returns a file's last edits between two times, oldest first.
func (b *Blamer) editsBetween(ctx context.Context, path string, since, until time.Time) ([]*Edit, error) {
	if b.edits == nil || since.Before(b.cachedSince) {
		// The next commit is often a little older, so more is cached than is asked for.
		b.edits = map[string][]*Edit{}
		b.cachedSince = since.Add(-Week)
	}
	if _, isCached := b.edits[path]; !isCached {
		edits, err := b.readEdits(ctx, path)
		if err != nil {
			return nil, err
		}
		b.edits[path] = edits
	}
	edits := lists.Without(b.edits[path], func(e *Edit) bool { return e.Time.Before(since) || e.Time.After(until) })
	return edits[max(0, len(edits)-maxEdits):], nil
}

func (b *Blamer) readEdits(ctx context.Context, path string) (edits []*Edit, err error) {
	filter := query.Filter{Project: b.Project.ID, File: "./" + path, Kinds: []index.Kind{index.Edit}, Since: b.cachedSince}
	rows, err := query.Oldest(ctx, b.w.Index, filter, math.MaxInt32)
	if err != nil {
		return nil, fmt.Errorf("read the edits of %s: %w", path, err)
	}
	for _, row := range rows {
		if row.Path != path || row.Session == "" {
			continue
		}
		change := conversation.ChangeOf(row)
		if row.Lines == "" {
			// It may have changed only punctuation, such as > to >=.
			change = lines.OfText(path, row.Written())
		}
		edits = append(edits, &Edit{row, change.Added(), change})
	}
	return edits, nil
}
