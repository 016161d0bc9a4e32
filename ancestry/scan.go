package ancestry

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// maxQueued bounds how far back one scan goes. Newer commits are preferred.
const maxQueued = 20_000

// clockSlack is how many seconds before the oldest work a scan of new commits begins, since a commit's date may be wrong.
const clockSlack = 7 * 24 * 3600

// cloneState is how far a clone's commits have been searched for carriers.
type cloneState struct {
	// Every commit behind Tips has been read or is in Queue.
	Tips, Queue []string
	// Revision is the last revision whose late work has been looked for.
	Revision int64
	// Seen is where HEAD stood at the last scan, in whichever worktree made it.
	Seen    string
	Renames []lines.Rename `json:"Moves"`
}

// findCarriers reads the commits that are new since the last call, and links work to those that carry it.
func (l *ledger) findCarriers(ctx context.Context) error {
	c := l.Checkout
	tips, version := l.clone.Tips, c.headVersion()
	if version != l.clone.Seen {
		var err error
		if tips, err = l.catchUpBranches(ctx); err != nil {
			return err
		}
	}
	if err := l.describe(ctx); err != nil {
		return fmt.Errorf("read the lines of recorded commits: %w", err)
	}
	if err := l.enqueue(ctx, tips); err != nil {
		return fmt.Errorf("list new commits: %w", err)
	}
	l.clone.Tips, l.clone.Seen = tips, version
	l.clone.Revision = l.loadedAt + 1
	return l.readQueue(ctx)
}

// catchUpBranches enters the commits of the branches that have moved. It returns HEAD and all the tips.
func (l *ledger) catchUpBranches(ctx context.Context) ([]string, error) {
	branches, err := l.Checkout.Repo().Branches(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the branches: %w", err)
	}
	tips := []string{l.Checkout.Head}
	for _, branch := range branches {
		tips = append(tips, branch.Tip)
		if !slices.Contains(l.clone.Tips, branch.Tip) {
			l.catchUpElsewhere(branch.Name, branch.Tip)
		}
	}
	return tips, nil
}

func (l *ledger) readQueue(ctx context.Context) error {
	if len(l.clone.Queue) == 0 {
		return nil
	}
	l.readUnreachable()
	m := newMatcher(ctx, l)
	done, err := l.Checkout.Repo().ReadCommits(ctx, l.clone.Queue, m.match)
	if m.err != nil {
		done, err = min(done, slices.Index(l.clone.Queue, m.failedAt)), m.err
	}
	l.clone.Queue = l.clone.Queue[done:]
	if err != nil {
		return fmt.Errorf("read new commits: %w", err)
	}
	return nil
}

// describe fetches the lines of commits that were entered as work without them.
func (l *ledger) describe(ctx context.Context) error {
	var ids []string
	for _, w := range l.work {
		if w.lines == nil {
			ids = append(ids, w.stamp)
		}
	}
	done, err := l.Checkout.Repo().ReadCommits(ctx, ids, func(c *git.Commit) {
		w, change := l.byStamp[c.ID], c.Net()
		w.headTime, w.identity, w.lines = c.Time, identityOf(c), change.Sample()
		w.revision, w.changed = l.loadedAt+1, true
		l.overwrite(w, change)
	})
	for _, id := range ids[:done] {
		// A missing commit may be in another clone, which gets a day to describe it.
		if w := l.byStamp[id]; w.lines == nil && (w.worktree == l.Checkout.Root || time.Since(time.UnixMilli(w.time)) > 24*time.Hour) {
			w.lines, w.changed = lines.Set{}, true
		}
	}
	return err
}

// enqueue adds the commits that could carry any work and have not been read,
// and those read before that could carry work that was learned late.
func (l *ledger) enqueue(ctx context.Context, tips []string) error {
	newTips := lists.Without(tips, func(tip string) bool { return slices.Contains(l.clone.Tips, tip) })
	if len(newTips) > 0 || len(l.clone.Queue) > 0 {
		l.readUnreachable()
	}
	oldest, oldestLate := int64(math.MaxInt64), int64(math.MaxInt64)
	for _, w := range l.work {
		if len(w.lines) > 0 {
			oldest = min(oldest, max(w.notBefore()-clockSlack, 0))
			if w.revision > l.clone.Revision {
				oldestLate = min(oldestLate, w.notBefore())
			}
		}
	}
	var queue []string
	for _, walk := range []struct {
		tips, except []string
		since        int64
	}{{l.clone.Tips, nil, oldestLate}, {newTips, l.clone.Tips, oldest}} {
		if walk.since == math.MaxInt64 {
			continue
		}
		ids, err := l.Checkout.Repo().Changes(ctx, walk.tips, walk.except, walk.since, maxQueued)
		if err != nil {
			return err
		}
		queue = append(queue, ids...)
	}
	seen := map[string]bool{}
	l.clone.Queue = slices.DeleteFunc(append(l.clone.Queue, queue...), func(id string) bool {
		repeated := seen[id]
		seen[id] = true
		return repeated || oldest == math.MaxInt64
	})
	return nil
}
