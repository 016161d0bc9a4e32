package pullrequest

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/merges"
	"github.com/backtrail-dev/backtrail/query"
)

// mergesOf returns the trunk's merges of a branch, oldest first.
// A squash does not name its branch. It is that branch's if it is much the same as the edits made there since the merge before.
func (r resolver) mergesOf(ctx context.Context, branch string) (found merges.List, err error) {
	filter := query.Filter{Project: r.p.ID, Branch: branch, Kinds: []index.Kind{index.Edit}, NotRewound: true}
	edits, err := query.Oldest(ctx, r.w.Index, filter, math.MaxInt32)
	if err != nil {
		return nil, fmt.Errorf("read the edits on %s: %w", branch, err)
	}
	edits = lists.Keep(edits, conversation.IsProjectEdit)
	squashed, err := r.squashesAfter(ctx, edits)
	// A partial clone may lack the files of commits that have nothing to do with the branch.
	if err != nil && !git.LacksObjects(err) {
		return nil, fmt.Errorf("look for a squash of %s: %w", branch, err)
	}
	for _, m := range r.merged {
		if m.Branch != branch && squashed[m.ID] == nil {
			continue
		}
		isLater := func(edit index.Row) bool { return blame.IsAfter(edit.Time, m.Time) }
		if m.Branch == branch || isMuchTheSame(squashed[m.ID], changeOf(lists.Without(edits, isLater))) {
			found, edits = append(found, m), lists.Keep(edits, isLater)
		}
	}
	return found, nil
}

// squashesAfter returns, by their ids, the changes of the squashes that come after the first of some edits and touch their files.
func (r resolver) squashesAfter(ctx context.Context, edits []index.Row) (map[string]lines.Set, error) {
	var later []string
	for _, m := range r.merged {
		if len(m.Parents) == 1 && len(edits) > 0 && !blame.IsAfter(edits[0].Time, m.Time) {
			later = append(later, m.ID)
		}
	}
	touching, err := r.repo.Touching(ctx, later, conversation.Files(edits))
	if err != nil {
		return nil, err
	}
	changes := map[string]lines.Set{}
	_, err = r.repo.ReadCommits(ctx, touching[:min(len(touching), blame.MaxCommits)], func(c *git.Commit) {
		changes[c.ID] = withoutMoved(c.Change)
	})
	return changes, err
}

func changeOf(edits []index.Row) (change lines.Set) {
	for _, edit := range edits {
		change = change.Then(conversation.ChangeOf(edit))
	}
	return change
}

// isMuchTheSame reports whether each of two changes has more than half of the other's lines.
func isMuchTheSame(a, b lines.Set) bool { return 2*a.Shared(b) > max(len(a), len(b)) }

// withLastSquash gives an open branch's target its last squash, if that changes just what the branch does.
// A part of the branch may have gone ahead of it, or it may have gone on since.
func (r resolver) withLastSquash(ctx context.Context, t target, earlier merges.List) (target, error) {
	if len(earlier) == 0 {
		return t, nil
	}
	last := earlier[len(earlier)-1]
	tip, err := r.repo.Headers(ctx, []string{t.tip})
	isLater := slices.ContainsFunc(tip, func(commit git.Header) bool { return commit.Time.After(last.Time) })
	if err != nil || len(last.Parents) > 1 || isLater || r.repo.IsBehind(ctx, last.ID, t.tip) {
		return t, err
	}
	fork, err := r.repo.MergeBase(ctx, t.base, t.tip)
	if err != nil || fork == "" {
		return t, err
	}
	own, err := r.repo.Difference(ctx, fork, t.tip)
	if err != nil {
		return t, fmt.Errorf("compare %s with the trunk: %w", t.branch, err)
	}
	_, err = r.repo.ReadCommits(ctx, []string{last.ID}, func(squash *git.Commit) {
		if squash.Equal(own) {
			t.merge, t.number = last, last.Number
		}
	})
	return t, err
}

// timeBefore returns when the last merge before a target's own was, or the last of all if it has none.
func (t target) timeBefore(all merges.List) (before time.Time) {
	for _, m := range all {
		if m.ID != t.merge.ID && (t.merge.ID == "" || m.Time.Before(t.merge.Time)) {
			before = m.Time
		}
	}
	return before
}
