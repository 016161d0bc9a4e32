package ancestry

import (
	"context"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

// stamp applies the Stamp rule. Uncommitted lines that are new since the last
// look make a draft, which later rows share while it stays uncommitted.
// Otherwise the stamp is HEAD, or an empty draft on a topic with no commit of its own.
func (l *ledger) stamp(ctx context.Context) (present *work, isFresh bool, err error) {
	c := l.Checkout
	base, err := l.baseWork(ctx)
	if err != nil {
		return nil, false, err
	}
	if c.Operation == "merge" {
		// The uncommitted lines are the other branch's work.
		return base(), false, nil
	}
	looking, cancel := timeouts.Share(ctx, 0.8)
	defer cancel()
	change, err := c.repo().Uncommitted(looking, c.Head, nil)
	if err != nil {
		return nil, false, err
	}
	before, dirty := l.worktree, change.Net()
	l.worktree.Head, l.worktree.Dirty = c.Head, dirty
	defer l.noteUncommitted(l.draftsHere(), change.All())

	fresh := dirty.Filter(func(x lines.Line) bool { return !before.Dirty.Has(x) })
	if len(fresh) > 0 {
		draft, err := l.newDraft(ctx, fresh, change)
		if err != nil {
			return nil, false, err
		}
		if before.Head == c.Head {
			// Lines that were never committed leave no removal in the diff.
			gone := before.Dirty.Filter(func(x lines.Line) bool { return !dirty.Has(x) && change.Paths[x.Path()] != "" })
			fresh = fresh.With(gone.Reversed())
		}
		l.overwrite(draft, fresh)
		l.worktree.Draft = draft.stamp
		return draft, true, nil
	}
	if draft := l.byStamp[before.Draft]; draft != nil && draft.head == c.Head && draft.topic == c.Topic && draft.lines.HalfIn(dirty) {
		return draft, false, nil
	}
	return base(), false, nil
}

// baseWork enters HEAD as work where it is this branch's own, and returns a
// function that gives the work for a clean tree.
func (l *ledger) baseWork(ctx context.Context) (func() *work, error) {
	c := l.Checkout
	if known := l.find(c.Head); c.Topic != "" && (known == nil || known.topic != c.Topic) {
		own, err := c.repo().OwnCommit(ctx, c.Head, c.Branch)
		if err != nil {
			return nil, err
		}
		if own == "" {
			return l.emptyDraft, nil
		}
		l.add(own, c.Branch, c.Topic)
	}
	head := l.add(c.Head, c.Branch, c.Topic)
	return func() *work { return head }, nil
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
		headTime, err = c.repo().NewestTime(ctx, c.Head)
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

// noteUncommitted records which drafts are still uncommitted, for other worktrees to see.
func (l *ledger) noteUncommitted(drafts []*work, dirty lines.Set) {
	for _, w := range drafts {
		if uncommitted := w.lines.HalfIn(dirty); uncommitted != w.uncommitted {
			w.uncommitted, w.changed = uncommitted, true
		}
	}
}
