package pullrequest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/merges"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A target is the commits behind tip and not behind base.
type target struct {
	base, tip string
	number    int
	branch    string
	// linesFrom is the deleted branch by whose lines a squash was found.
	linesFrom string
	// merge has no ID while the pull request is open, or if git does not show one.
	merge merges.Merge
	// since is when an earlier pull request from a branch of that name merged.
	since time.Time
}

// A resolver finds the commits that a person means.
type resolver struct {
	w      *workspace.Workspace
	p      *ancestry.Project
	blamer *blame.Blamer
	repo   git.Repo
	trunks []ancestry.Trunk
	merged merges.List
}

func newResolver(ctx context.Context, w *workspace.Workspace, blamer *blame.Blamer) (r resolver, err error) {
	p := blamer.Project
	r = resolver{w: w, p: p, blamer: blamer, repo: p.Checkout.Repo(), trunks: p.Checkout.Trunks(ctx)}
	r.merged, err = merges.Of(ctx, p.Checkout)
	return r, err
}

func (r resolver) resolve(ctx context.Context, name string) (t target, err error) {
	number, _ := strconv.Atoi(strings.TrimPrefix(name, "#"))
	switch {
	case strings.Contains(name, ".."):
		t, err = r.ofRange(ctx, name)
	case number > 0 && r.repo.TipOf(name) == "":
		t, err = r.ofNumber(ctx, number)
	case name == "" && r.p.Checkout.Branch == "":
		t, err = r.ofTip(ctx, r.repo.Ref("HEAD"), "")
	default:
		return r.ofBranch(ctx, cmp.Or(strings.TrimPrefix(name, "refs/heads/"), r.p.Checkout.Branch))
	}
	if err != nil || t.branch == "" {
		return t, err
	}
	earlier, err := r.mergesOf(ctx, t.branch)
	t.since = t.timeBefore(earlier)
	return t, err
}

func (r resolver) isTrunk(branch string) bool {
	return slices.ContainsFunc(r.trunks, func(t ancestry.Trunk) bool { return t.Name == branch })
}

func ofMerge(m merges.Merge) target {
	t := target{base: m.Parents[0], tip: m.ID, number: m.Number, branch: m.Branch, merge: m}
	if len(m.Parents) > 1 {
		t.tip = m.Parents[1]
	}
	return t
}

func (r resolver) ofRange(ctx context.Context, name string) (t target, err error) {
	from, to, _ := strings.Cut(strings.Replace(name, "...", "..", 1), "..")
	var ends [2]string
	for i, end := range []string{cmp.Or(from, "HEAD"), cmp.Or(to, "HEAD")} {
		family, err := r.repo.Resolve(ctx, end)
		if len(family) == 0 {
			return t, cmp.Or(err, fmt.Errorf("%s is no range of commits here: there is no %s", name, end))
		}
		ends[i] = family[0]
	}
	t = target{base: ends[0], tip: ends[1]}
	m := r.merged.First(func(m merges.Merge) bool { return m.Parents[0] == t.base && (m.ID == t.tip || ofMerge(m).tip == t.tip) })
	if m.ID != "" {
		return ofMerge(m), nil
	}
	// A range that is all of a branch has that branch's turns.
	branch := strings.TrimPrefix(to, "origin/")
	if to == "" || to == "HEAD" {
		branch = r.p.Checkout.Branch
	}
	if r.isTrunk(strings.TrimPrefix(from, "origin/")) && !r.isTrunk(branch) && r.repo.TipOf(branch) != "" {
		t.branch = branch
	}
	return t, nil
}

func (r resolver) ofNumber(ctx context.Context, number int) (target, error) {
	if m := r.merged.First(func(m merges.Merge) bool { return m.Number == number }); m.ID != "" {
		return ofMerge(m), nil
	}
	branch, err := r.recordedBranchOf(ctx, number)
	if err != nil {
		return target{}, err
	}
	n := strconv.Itoa(number)
	tip := cmp.Or(r.repo.Ref("refs/pull/"+n+"/head"), r.repo.Ref("refs/remotes/origin/pr/"+n))
	if tip == "" && branch != "" {
		tip = r.repo.TipOf(branch)
	}
	if tip == "" {
		return target{}, hint.With(fmt.Errorf("this clone does not show pull request #%d", number),
			"run `git fetch` if it has merged, or else give its branch or its range")
	}
	t, err := r.ofTip(ctx, tip, branch)
	if t.merge.Number != 0 {
		// The same commits merged as another pull request.
		t.merge = merges.Merge{}
	}
	t.number = number
	return t, err
}

// recordedBranchOf returns the branch of a session that its client has linked to a pull request.
func (r resolver) recordedBranchOf(ctx context.Context, number int) (string, error) {
	sessions, err := r.w.Index.Column(ctx, "SELECT session_id FROM sessions WHERE pull_request LIKE '%/' || ?", number)
	for _, session := range sessions {
		rows, err := query.Oldest(ctx, r.w.Index, query.Filter{Project: r.p.ID, Session: session}, math.MaxInt32)
		if err != nil {
			return "", err
		}
		var branches []string
		for _, row := range rows {
			if row.Branch != "" && !r.isTrunk(row.Branch) && !slices.Contains(branches, row.Branch) {
				branches = append(branches, row.Branch)
			}
		}
		if len(branches) == 1 {
			return branches[0], nil
		}
	}
	return "", err
}

func (r resolver) ofBranch(ctx context.Context, branch string) (t target, err error) {
	tip := r.repo.TipOf(branch)
	if branch = strings.TrimPrefix(branch, "origin/"); r.isTrunk(branch) {
		return target{}, hint.With(fmt.Errorf("%s is the trunk", branch), "give a pull request's number, a branch or a range")
	}
	earlier, err := r.mergesOf(ctx, branch)
	switch {
	case err != nil:
		return t, err
	case tip != "":
		if t, err = r.ofTip(ctx, tip, branch); err == nil && t.merge.ID == "" {
			t, err = r.withLastSquash(ctx, t, earlier)
		}
	case len(earlier) > 0:
		if t = ofMerge(earlier[len(earlier)-1]); t.branch == "" {
			// The lines may have got there by another branch, so nothing else is said.
			t.linesFrom = branch
			return t, nil
		}
	default:
		return t, hint.With(fmt.Errorf("there is no branch %s, and no merge is known to be from it", branch),
			"give the pull request's number, or a range such as main..HEAD")
	}
	t.since = t.timeBefore(earlier)
	return t, err
}

// ofTip compares a commit with the trunk that lacks the fewest of its commits.
func (r resolver) ofTip(ctx context.Context, tip, branch string) (target, error) {
	if m := r.merged.First(func(m merges.Merge) bool { return len(m.Parents) > 1 && m.Parents[1] == tip }); m.ID != "" {
		t := ofMerge(m)
		// Another branch may only point at the merged one's tip.
		if t.branch == "" || t.branch == branch || branch == "" {
			t.branch = cmp.Or(t.branch, branch)
			return t, nil
		}
	}
	t, fewest := target{tip: tip, branch: branch}, -1
	for _, trunk := range r.trunks {
		for _, base := range trunk.Tips {
			own, err := r.repo.History(ctx, []string{tip}, []string{base})
			if err != nil {
				return t, err
			}
			if fewest < 0 || len(own) < fewest {
				t.base, fewest = base, len(own)
			}
		}
	}
	if t.base == "" {
		return t, hint.With(errors.New("this clone has no trunk to compare with"), "give a range, such as BASE..HEAD")
	}
	return t, nil
}
