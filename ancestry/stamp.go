package ancestry

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

// stamp applies the Stamp rule, and returns the work that the worktree stands for now.
// Uncommitted lines that are new since the last call make a fresh draft, which later rows share while it stays uncommitted.
// Otherwise the work is HEAD, or an empty draft on a topic with no commit of its own.
func (l *ledger) stamp(ctx context.Context) (present *work, isFresh bool, err error) {
	c := l.Checkout
	head, err := l.addHead(ctx)
	if err != nil {
		return nil, false, fmt.Errorf("find the branch's own commit: %w", err)
	}
	// During a merge, the uncommitted lines are the other branch's work.
	if c.Operation != "merge" {
		present, isFresh, err = l.draftOfWorktree(ctx)
	}
	switch {
	case err != nil || present != nil:
		return present, isFresh, err
	case head != nil:
		return head, false, nil
	}
	return l.emptyDraft(), false, nil
}

// draftOfWorktree returns the draft of the uncommitted lines, or nil if they are nobody's work.
func (l *ledger) draftOfWorktree(ctx context.Context) (draft *work, isFresh bool, err error) {
	c := l.Checkout
	comparing, cancel := timeouts.Share(ctx, 0.8)
	defer cancel()
	change, err := c.Repo().Uncommitted(comparing, c.Head, nil)
	if err != nil {
		return nil, false, fmt.Errorf("compare the worktree: %w", err)
	}
	before, dirty := l.worktree, change.Net()
	l.worktree.Head, l.worktree.Dirty = c.Head, dirty
	// The Overwrite rule below still needs to know which drafts were uncommitted before.
	defer markUncommitted(l.draftsHere(), change.All())

	fresh := dirty.Without(before.Dirty)
	if len(fresh) == 0 {
		last := l.byStamp[before.Draft]
		if last != nil && last.head == c.Head && last.topic == c.Topic && last.lines.HalfIn(dirty) {
			return last, false, nil
		}
		return nil, false, nil
	}
	draft, err = l.newDraft(ctx, fresh, change)
	if err != nil {
		return nil, false, err
	}
	if before.Head == c.Head {
		// Lines that were never committed leave no removal in the diff.
		gone := before.Dirty.Without(dirty).Filter(func(line lines.Line) bool { return change.Paths[line.Path()] != "" })
		fresh = fresh.With(gone.Reversed())
	}
	l.overwrite(draft, fresh)
	l.worktree.Draft = draft.stamp
	return draft, true, nil
}

// addHead enters HEAD as work and returns it. On a topic with no commit of its own it returns nil,
// since the commit that the topic was forked from would show its rows to every sibling.
func (l *ledger) addHead(ctx context.Context) (*work, error) {
	c := l.Checkout
	if known := l.find(c.Head); c.Topic != "" && (known == nil || known.topic != c.Topic) {
		own, err := c.Repo().OwnCommit(ctx, c.Head, c.Branch)
		if err != nil || own == "" {
			return nil, err
		}
		l.add(own, c.Branch, c.Topic)
	}
	return l.add(c.Head, c.Branch, c.Topic), nil
}

// emptyDraft is named after the topic's last real work, so that turns in a row share one.
func (l *ledger) emptyDraft() *work {
	c, previous := l.Checkout, ""
	for _, w := range l.work {
		if w.topic == c.Topic && (w.isCommit() || len(w.lines) > 0) {
			previous = w.stamp
		}
	}
	return l.add(c.Head+"+"+digest(c.Topic, previous), c.Branch, c.Topic)
}

func (l *ledger) newDraft(ctx context.Context, fresh lines.Set, change *lines.Change) (*work, error) {
	c := l.Checkout
	var headTime int64
	if head := l.byStamp[c.Head]; head != nil {
		headTime = head.headTime
	}
	if headTime == 0 {
		var err error
		headTime, err = c.Repo().NewestTime(ctx, c.Head)
		if err != nil {
			return nil, err
		}
	}
	draft := l.add(c.Head+"+"+digest(c.Root, time.Now().String()), c.Branch, c.Topic)
	draft.headTime, draft.lines, draft.uncommitted = headTime, fresh.Sample(), true
	for _, x := range draft.lines {
		draft.paths = append(draft.paths, change.Paths[x.Path()])
	}
	slices.Sort(draft.paths)
	draft.paths = slices.Compact(draft.paths)
	return draft, nil
}

// draftsHere returns the drafts with lines that were made in this worktree, or in one that has moved or gone.
func (l *ledger) draftsHere() (drafts []*work) {
	isHere := map[string]bool{l.Checkout.Root: true}
	for _, w := range l.work {
		if len(w.paths) == 0 {
			continue
		}
		if _, known := isHere[w.worktree]; !known {
			isHere[w.worktree] = !w.worktreeExists()
		}
		if isHere[w.worktree] {
			drafts = append(drafts, w)
		}
	}
	return drafts
}

// markUncommitted records which drafts are still uncommitted, for other worktrees to see.
func markUncommitted(drafts []*work, dirty lines.Set) {
	for _, w := range drafts {
		if uncommitted := w.lines.HalfIn(dirty); uncommitted != w.uncommitted {
			w.uncommitted = uncommitted
			w.changed = true
		}
	}
}
