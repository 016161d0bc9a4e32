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
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/merges"
	"github.com/backtrail-dev/backtrail/query"
)

// mergesOf returns the trunk's merges of a branch, oldest first.
// A squash does not name its branch. It counts if it has most of the edits made there since the merge before, and little else.
func (r resolver) mergesOf(ctx context.Context, branch string) (found merges.List, err error) {
	filter := query.Filter{Project: r.p.ID, Branch: branch, Kinds: []index.Kind{index.Edit}, NotRewound: true}
	edits, err := query.Oldest(ctx, r.w.Index, filter, math.MaxInt32)
	if err != nil {
		return nil, fmt.Errorf("read the edits on %s: %w", branch, err)
	}
	edits = lists.Keep(edits, conversation.IsProjectEdit)
	squashed, err := r.squashesAfter(ctx, branch, edits)
	// A partial clone may lack the files of commits that have nothing to do with the branch.
	if err != nil && !git.LacksObjects(err) {
		return nil, fmt.Errorf("look for a squash of %s: %w", branch, err)
	}
	for _, m := range r.merged {
		if m.Branch != branch && squashed[m.ID] == nil {
			continue
		}
		isLater := func(edit index.Row) bool { return blame.IsAfter(edit.Time, m.Time) }
		if m.Branch == branch || hasMostOf(squashed[m.ID], lists.Without(edits, isLater)) {
			found, edits = append(found, m), lists.Keep(edits, isLater)
		}
	}
	return found, nil
}

// squashesAfter returns, by their ids, the squashes that come after the first of a branch's edits and were mostly written there.
func (r resolver) squashesAfter(ctx context.Context, branch string, edits []index.Row) (map[string]*blame.Commit, error) {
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
	squashes := map[string]*blame.Commit{}
	err = r.blamer.EachCommit(ctx, touching[:min(len(touching), blame.MaxCommits)], func(c *blame.Commit) {
		if 2*r.countWrittenOn(branch, c) > c.Size {
			squashes[c.ID] = c
		}
	})
	return squashes, err
}

// countWrittenOn counts a commit's lines that were last written on a branch, or on a trunk, where work often begins.
func (r resolver) countWrittenOn(branch string, c *blame.Commit) (count int) {
	for _, part := range c.Parts() {
		for _, attributed := range part.Edits {
			if attributed.Edit.Branch == branch || r.isTrunk(attributed.Edit.Branch) {
				count += attributed.Lines
			}
		}
	}
	return count
}

func hasMostOf(c *blame.Commit, edits []index.Row) bool {
	work := conversation.NetChange(edits)
	return 2*len(work.Filter(c.Adds)) > len(work)
}

// withLastSquash gives an open branch's target its last squash, if that changes just what the branch does.
// A part of the branch may have gone ahead of it, or it may have gone on since.
func (r resolver) withLastSquash(ctx context.Context, t target, earlier merges.List) (target, error) {
	if len(earlier) == 0 || len(earlier[len(earlier)-1].Parents) > 1 {
		return t, nil
	}
	last := earlier[len(earlier)-1]
	tip, err := r.repo.Headers(ctx, []string{t.tip})
	isLater := slices.ContainsFunc(tip, func(commit git.Header) bool { return commit.Time.After(last.Time) })
	if err != nil || isLater || r.repo.IsBehind(ctx, last.ID, t.tip) {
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
