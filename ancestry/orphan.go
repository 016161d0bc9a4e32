package ancestry

import (
	"context"
	"database/sql"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// An orphan branch has no commit yet, in a repository whose other branches have. Its rows must not show on those,
// so they get an empty draft on the branch's topic. Once it has a commit, the Follow rule takes them along.

// noCommit is git's own id for the parent that a first commit lacks.
const noCommit = "0000000000000000000000000000000000000000"

// isUnborn distinguishes a branch with no commit from a HEAD that cannot be read.
func (c Checkout) isUnborn() bool {
	return c.Head == "" && c.Branch != "" && !c.Repo().HasBranchFile(c.Branch)
}

// orphanStamp is "" anywhere but on an orphan branch.
func (c Checkout) orphanStamp() string {
	if !c.isUnborn() || c.IsTrunk(c.Branch) || !c.Repo().HasBranches() {
		return ""
	}
	return noCommit + "+" + digest(c.Branch)
}

// beginOrphan makes that stamp known. Its topic is the one that topicByName gives a branch whose creation is not logged.
func (p *Project) beginOrphan(tx *sql.Tx, at time.Time) error {
	c := p.Checkout
	stamp := c.orphanStamp()
	if stamp == "" {
		return nil
	}
	draft := &work{
		stamp: stamp, head: noCommit, branch: c.Branch, topic: digest(c.Branch), worktree: c.Root, time: at.UnixMilli(), lines: lines.Set{},
	}
	if err := p.saveWork(tx, draft); err != nil {
		return err
	}
	_, err := p.nextRevision(tx)
	return err
}

func (p *Project) settleOrphan(ctx context.Context) (string, error) {
	stamp := p.Checkout.orphanStamp()
	if stamp == "" {
		return "", nil
	}
	return stamp, transact(ctx, p.db, func(tx *sql.Tx) error { return p.beginOrphan(tx, time.Now()) })
}
