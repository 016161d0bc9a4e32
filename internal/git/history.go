package git

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// revList runs rev-list on revisions, of which the missing ones are ignored.
func (r Repo) revList(ctx context.Context, revisions []string, options ...string) ([]string, error) {
	if len(revisions) == 0 {
		return nil, nil
	}
	return r.output(ctx, revisions, slices.Concat([]string{"rev-list", "--ignore-missing"}, options, []string{"--stdin"})...)
}

// between returns the revisions that select what is behind tips and not behind except.
func between(tips, except []string) []string {
	if len(tips) == 0 {
		return nil
	}
	revisions := slices.Clone(tips)
	for _, commit := range except {
		revisions = append(revisions, "^"+commit)
	}
	return revisions
}

// Existing returns the commits that the repository has.
func (r Repo) Existing(ctx context.Context, commits []string) ([]string, error) {
	return r.revList(ctx, commits, "--no-walk=unsorted")
}

// History returns the commits that are behind tips and not behind except.
func (r Repo) History(ctx context.Context, tips, except []string) ([]string, error) {
	return r.revList(ctx, between(tips, except))
}

// Changes is History without merges, oldest first: the newest limit commits from the time since on.
func (r Repo) Changes(ctx context.Context, tips, except []string, since int64, limit int) ([]string, error) {
	return r.revList(ctx, between(tips, except), "--no-merges", "--reverse", fmt.Sprint("--max-age=", since),
		fmt.Sprint("--max-count=", limit))
}

// FirstParents returns where a branch has pointed, according to its history, oldest first.
func (r Repo) FirstParents(ctx context.Context, tip string, except []string) (moves []Move, err error) {
	if tip == "" {
		return nil, nil
	}
	listed, err := r.revList(ctx, between([]string{tip}, except), "--first-parent", "--timestamp", "--reverse")
	for _, line := range listed {
		seconds, commit, _ := strings.Cut(line, " ")
		moves = append(moves, Move{Commit: commit, Time: number(seconds)})
	}
	return moves, err
}

// WalkToRoot calls visit with each first parent from a commit down to the root.
func (r Repo) WalkToRoot(ctx context.Context, from string, visit func(commit string)) error {
	return r.each(ctx, nil, []string{"rev-list", "--first-parent", from, "--"}, func(commit string) bool {
		visit(commit)
		return true
	})
}

// NewestTime returns the committer time of the newest of commits, in seconds.
func (r Repo) NewestTime(ctx context.Context, commits ...string) (int64, error) {
	listed, err := r.revList(ctx, commits, "--no-walk", "--timestamp")
	seconds, _, _ := strings.Cut(first(listed), " ")
	return number(seconds), err
}

// OwnCommit returns the newest commit behind head that only branch has, or "". Merges do not count.
func (r Repo) OwnCommit(ctx context.Context, head, branch string) (string, error) {
	own, err := r.output(ctx, nil, "rev-list", "-1", "--first-parent", "--no-merges", head, "--not",
		"--exclude="+branch, "--branches", "--exclude=*/"+branch, "--remotes", "--")
	return first(own), err
}

// Expand returns the full ids of those abbreviated commit ids that the repository has.
func (r Repo) Expand(ctx context.Context, ids []string) (map[string]string, error) {
	questions := make([]string, len(ids))
	for i, id := range ids {
		questions[i] = id + "^{commit}"
	}
	answers, err := r.output(ctx, questions, "cat-file", "--batch-check=%(objectname)")
	full := map[string]string{}
	for i, answer := range answers {
		if i < len(ids) && IsCommitID(answer) {
			full[ids[i]] = answer
		}
	}
	return full, err
}

// IsAncestor reports whether a commit is head or behind it. The commit must exist.
func (r Repo) IsAncestor(ctx context.Context, commit, head string) (bool, error) {
	ahead, err := r.revList(ctx, between([]string{commit}, []string{head}), "--max-count=1")
	return len(ahead) == 0 && err == nil, err
}

// IsBehind is [Repo.IsAncestor] for commits that may be missing. It is false if git cannot answer.
func (r Repo) IsBehind(ctx context.Context, commit, head string) bool {
	if !IsCommitID(commit) || !IsCommitID(head) {
		return false
	}
	_, err := r.output(ctx, nil, "merge-base", "--is-ancestor", commit, head)
	return err == nil
}

// SharesHistory reports whether any of some commits has an ancestor in common with one of the clone's branches.
func (r Repo) SharesHistory(ctx context.Context, commits []string) (bool, error) {
	roots, err := r.revList(ctx, commits, "--max-parents=0")
	if err != nil || len(roots) == 0 {
		return false, err
	}
	own, err := r.revList(ctx, []string{"HEAD"}, "--max-parents=0", "--branches")
	return slices.ContainsFunc(roots, func(root string) bool { return slices.Contains(own, root) }), err
}

// AuthoredByUser returns those of some commits that have the author whom a new commit would have.
func (r Repo) AuthoredByUser(ctx context.Context, commits []string) (map[string]bool, error) {
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"} {
		if value := os.Getenv(name); value != "" {
			r.settings = append(slices.Clip(r.settings), name+"="+value)
		}
	}
	// Git fails if it does not know who the user is.
	ident, _ := r.output(ctx, nil, "var", "GIT_AUTHOR_IDENT")
	author, _, isKnown := strings.Cut(first(ident), ">")
	if !isKnown {
		return nil, nil
	}
	listed, err := r.revList(ctx, commits, "--no-walk=unsorted", "--fixed-strings", "--author="+author+">")
	own := map[string]bool{}
	for _, commit := range listed {
		own[commit] = true
	}
	return own, err
}

// Latest returns the last first parents of a commit, itself included, newest first.
func (r Repo) Latest(ctx context.Context, tip string, limit int) ([]string, error) {
	return r.revList(ctx, []string{tip}, "--first-parent", fmt.Sprint("--max-count=", limit))
}

// Resolve returns the commit that a revision names, and then its parents. It returns nothing if there is no such commit.
func (r Repo) Resolve(ctx context.Context, revision string) ([]string, error) {
	commit, err := r.output(ctx, nil, "rev-parse", "-q", "--verify", "--end-of-options", revision+"^{commit}")
	if isNo(err) || err == nil && !IsCommitID(first(commit)) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	family, err := r.revList(ctx, commit, "--no-walk", "--parents")
	return strings.Fields(first(family)), err
}

// Range returns the newest limit commits of a range such as main..HEAD, without merges and oldest first.
func (r Repo) Range(ctx context.Context, revisions string, limit int) ([]string, error) {
	return r.output(ctx, nil, "rev-list", "--no-merges", "--reverse", fmt.Sprint("--max-count=", limit), "--end-of-options",
		revisions, "--")
}

// Between returns the newest limit commits of HEAD and the local branches from a span of time, without merges
// and oldest first. With paths, it returns only those that changed one of them.
func (r Repo) Between(ctx context.Context, since, until time.Time, paths []string, limit int) ([]string, error) {
	args := []string{"rev-list", "--no-merges", "--full-history", "--reverse", fmt.Sprint("--max-count=", limit),
		fmt.Sprint("--max-age=", max(since.Unix(), 0)), fmt.Sprint("--min-age=", until.Unix()), "--branches", "HEAD", "--"}
	return r.output(ctx, nil, append(args, paths...)...)
}

// A CommitSet holds eight bytes for each commit.
type CommitSet map[uint64]struct{}

// Has reports whether the set has a commit.
func (s CommitSet) Has(commit string) bool {
	_, has := s[verdictKey(commit)]
	return has
}

// Reachable returns all the commits behind tips.
func (r Repo) Reachable(ctx context.Context, tips []string) (CommitSet, error) {
	set := CommitSet{}
	if len(tips) == 0 {
		return set, nil
	}
	return set, r.each(ctx, tips, []string{"rev-list", "--stdin"}, func(commit string) bool {
		set[verdictKey(commit)] = struct{}{}
		return true
	})
}
