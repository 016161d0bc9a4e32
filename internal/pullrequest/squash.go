package pullrequest

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/merges"
	"github.com/backtrail-dev/backtrail/query"
)

// squashesOf returns the ids of the trunk's squashes of a branch, oldest first.
// A squash does not name its branch, but the edits that it holds do.
func (r resolver) squashesOf(ctx context.Context, branch string) (ids []string, err error) {
	files, err := query.Tally(ctx, r.w.Index, query.Filter{Project: r.p.ID, Branch: branch, Kinds: []index.Kind{index.Edit}}, query.ByPath)
	if err != nil {
		return nil, fmt.Errorf("list the files edited on %s: %w", branch, err)
	}
	var paths, later []string
	began := time.Now()
	for _, file := range files {
		// git refuses a path outside the repository.
		if !filepath.IsLocal(file.Key) {
			continue
		}
		paths = append(paths, file.Key)
		if file.First.Before(began) {
			began = file.First
		}
	}
	for _, m := range r.merged {
		if len(m.Parents) == 1 && m.Time.Add(blame.ClockSlack).After(began) {
			later = append(later, m.ID)
		}
	}
	touching, err := r.repo.Touching(ctx, later, paths)
	if err != nil {
		return nil, fmt.Errorf("find the commits of the files edited on %s: %w", branch, err)
	}
	err = r.blamer.EachCommit(ctx, touching[:min(len(touching), blame.MaxCommits)], func(commit *blame.Commit) {
		if slices.Equal(r.branchesIn(commit), []string{branch}) {
			ids = append(ids, commit.ID)
		}
	})
	return ids, err
}

// branchesIn returns the branches, other than trunks, on which a commit's lines were written.
func (r resolver) branchesIn(commit *blame.Commit) (branches []string) {
	for _, part := range commit.Parts() {
		for _, attributed := range part.Edits {
			if branch := attributed.Edit.Branch; !r.isTrunk(branch) && !slices.Contains(branches, branch) {
				branches = append(branches, branch)
			}
		}
	}
	return branches
}

// wholeSquashOf returns the squash that changes just what a branch still does, or a merge with no ID.
// A part of the branch may have gone ahead of it, or it may have gone on since.
func (r resolver) wholeSquashOf(ctx context.Context, t target) (merges.Merge, error) {
	ids, err := r.squashesOf(ctx, t.branch)
	if err != nil || len(ids) == 0 {
		return merges.Merge{}, err
	}
	fork, err := r.repo.MergeBase(ctx, t.base, t.tip)
	if err != nil || fork == "" {
		return merges.Merge{}, err
	}
	own, err := r.repo.Difference(ctx, fork, t.tip)
	if err != nil {
		return merges.Merge{}, fmt.Errorf("compare %s with the trunk: %w", t.branch, err)
	}
	var whole merges.Merge
	_, err = r.repo.ReadCommits(ctx, ids, func(squash *git.Commit) {
		// A squash that the branch stands on is an earlier one, whose lines were since taken out and written again.
		if squash.Equal(own) && !r.repo.IsBehind(ctx, squash.ID, t.tip) {
			whole = r.merged.ByCommit(squash.ID)
		}
	})
	return whole, err
}
