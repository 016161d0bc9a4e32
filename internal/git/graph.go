package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Tips returns, sorted, the commits of the local branches, the remotes' branches and each worktree's detached HEAD.
// They are the same from every worktree of a clone.
func (r Repo) Tips(ctx context.Context) ([]string, error) {
	tips, err := r.output(ctx, nil, "for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes")
	if err != nil {
		return nil, err
	}
	for _, root := range r.Worktrees() {
		if worktree := At(root); worktree.GitDir != "" && worktree.symbolicRef("HEAD") == "" {
			tips = append(tips, worktree.Ref("HEAD"))
		}
	}
	slices.Sort(tips)
	return slices.DeleteFunc(slices.Compact(tips), func(tip string) bool { return tip == "" }), nil
}

// A Header is a commit without its changes.
type Header struct {
	ID, Subject      string
	Parents          []string
	Time, AuthorTime time.Time
}

// Headers returns those of some commits that exist, in the same order.
func (r Repo) Headers(ctx context.Context, ids []string) ([]Header, error) {
	return r.headers(ctx, ids, "--no-walk=unsorted")
}

func (r Repo) headers(ctx context.Context, revisions []string, options ...string) (headers []Header, err error) {
	listed, err := r.revList(ctx, revisions, append(options, "--encoding=UTF-8", "--format=%H%x00%P%x00%ct%x00%at%x00%s")...)
	for _, line := range listed {
		// rev-list also prints a line "commit ID" before each.
		if f := strings.SplitN(line, "\x00", 5); len(f) == 5 {
			headers = append(headers, Header{f[0], f[4], strings.Fields(f[1]), time.Unix(number(f[2]), 0), time.Unix(number(f[3]), 0)})
		}
	}
	return headers, err
}

// A Graph is the recent part of a clone's history.
type Graph struct {
	// Commits are oldest first.
	Commits []Header
	byID    map[string]int
}

// GraphSince returns the newest limit commits behind tips from a time on.
func (r Repo) GraphSince(ctx context.Context, tips []string, since time.Time, limit int) (Graph, error) {
	commits, err := r.headers(ctx, tips, "--reverse", fmt.Sprint("--max-age=", max(since.Unix(), 0)), fmt.Sprint("--max-count=", limit))
	g := Graph{Commits: commits, byID: make(map[string]int, len(commits))}
	for i, commit := range commits {
		g.byID[commit.ID] = i
	}
	return g, err
}

// Find returns the commit with an id, if the graph has it.
func (g Graph) Find(id string) (Header, bool) {
	at, found := g.byID[id]
	if !found {
		return Header{}, false
	}
	return g.Commits[at], true
}

// Behind returns the graph's commits that are among tips or behind them.
func (g Graph) Behind(tips []string) map[string]bool {
	behind := map[string]bool{}
	for queue := slices.Clone(tips); len(queue) > 0; queue = queue[1:] {
		if commit, found := g.Find(queue[0]); found && !behind[commit.ID] {
			behind[commit.ID] = true
			queue = append(queue, commit.Parents...)
		}
	}
	return behind
}

// Arrivals returns for each commit behind a tip the one on the tip's first-parent line that brought it: itself, or a merge.
func (g Graph) Arrivals(tip string) map[string]string {
	var line []string
	for commit, found := g.Find(tip); found; commit, found = g.Find(commit.Parents[0]) {
		line = append(line, commit.ID)
		if len(commit.Parents) == 0 {
			break
		}
	}
	arrivals := map[string]string{}
	for _, id := range slices.Backward(line) {
		for queue := []string{id}; len(queue) > 0; queue = queue[1:] {
			if commit, found := g.Find(queue[0]); found && arrivals[commit.ID] == "" {
				arrivals[commit.ID] = id
				queue = append(queue, commit.Parents...)
			}
		}
	}
	return arrivals
}

// maxPathspecs keeps a command line within every system's limit.
const maxPathspecs = 300

// Touching returns those of some commits that may change one of paths. It reads no file's content.
func (r Repo) Touching(ctx context.Context, ids, paths []string) ([]string, error) {
	if len(ids) == 0 || len(paths) == 0 {
		return nil, nil
	}
	if len(paths) > maxPathspecs {
		return ids, nil
	}
	return r.output(ctx, ids, append([]string{"diff-tree", "--stdin", "-r", "--root", "-s", "--format=%H", "--"}, paths...)...)
}

// maxStashes is how many of the newest stashes are looked at.
const maxStashes = 20

// Stashes returns revisions for the files of the newest stashes. A stash keeps its untracked files in a third parent.
func (r Repo) Stashes() (revisions []string) {
	log := r.Reflog("refs/stash")
	for _, entry := range log[max(0, len(log)-maxStashes):] {
		revisions = append(revisions, entry.Commit, entry.Commit+"^3")
	}
	return revisions
}
