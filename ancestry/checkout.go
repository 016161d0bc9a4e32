package ancestry

import (
	"context"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// A Checkout is where a worktree stood at one moment. It survives a round trip
// through JSON, so that an event can be stamped later as of that moment.
type Checkout struct {
	// Root is the top of the worktree. Outside git it is the folder itself.
	Root string `json:"root"`
	// GitDir is empty outside git.
	GitDir string `json:"git_dir,omitempty"`
	// Head is empty before the first commit, and when it cannot be read.
	Head string `json:"head,omitempty"`
	// Branch is empty when HEAD is detached, except during a rebase.
	Branch string `json:"branch,omitempty"`
	// Topic identifies the branch across renames. It is empty on a trunk.
	Topic string `json:"topic,omitempty"`
	// OwnHead is set when Head is known to have been committed on this topic.
	OwnHead bool `json:"own_head,omitempty"`
	// Operation is "rebase", "merge", "cherry-pick", "revert" or "bisect" while one is in progress.
	Operation string `json:"operation,omitempty"`
}

// Locate reads the state of the checkout that holds dir. It only reads files. dir need not exist.
func Locate(_ context.Context, dir string) Checkout {
	repo := git.Find(dir)
	c := Checkout{Root: repo.Root, GitDir: repo.GitDir}
	if c.GitDir == "" {
		return c
	}
	head := repo.Head()
	c.Head, c.Branch, c.Operation = head.Commit, head.Branch, head.Operation
	c.findTopic()
	return c
}

func (c *Checkout) findTopic() {
	if c.Head != "" && !c.IsTrunk(c.Branch) {
		log := c.branchLog(c.Branch)
		c.Topic, _ = topicOf(c.Branch, log)
		c.OwnHead = len(log) > 0 && log[len(log)-1].IsCommit() && log[len(log)-1].Commit == c.Head
	}
}

// Repo gives the packages of this module access to git.
func (c Checkout) Repo() git.Repo { return git.Repo{Root: c.Root, GitDir: c.GitDir} }

// Relative returns path relative to Root if it lies inside, and otherwise as it is.
func (c Checkout) Relative(path string) string { return c.Repo().Relative(path) }

// headVersion changes whenever HEAD moves, even if it comes back.
func (c Checkout) headVersion() string { return c.Head + c.Repo().HeadLogVersion() }

// Dirty returns the uncommitted files, as `git status --short` words them.
func (c Checkout) Dirty(ctx context.Context) ([]string, error) {
	if c.GitDir == "" {
		return nil, nil
	}
	return c.Repo().Status(ctx)
}

// Expand returns the full ids of abbreviated commit ids, with one git process. It leaves out those that the repository lacks.
func (c Checkout) Expand(ctx context.Context, ids []string) map[string]string {
	if c.GitDir == "" || len(ids) == 0 {
		return nil
	}
	// If git fails, no id is expanded.
	full, _ := c.Repo().Expand(ctx, ids)
	return full
}
