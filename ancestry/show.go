package ancestry

import (
	"context"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// graphAtHead returns the graph with all that HEAD's history shows. After an error it shows what ancestors knew already.
func (l *ledger) graphAtHead(ctx context.Context, ancestors *git.Ancestors, hasMoved bool) (*graph, error) {
	c, g := l.Checkout, l.newGraph()
	commits := l.commitsThatMatter(g)
	err := ancestors.Update(ctx, c.Repo(), c.Head, commits)
	if err == nil && l.readArchivesAhead(ancestors) {
		// The branch was forked before some archives, whose work is now in the ledger too.
		if hasMoved {
			err = l.rereadOwnCommits(ctx)
		}
		g = l.newGraph()
		commits = l.commitsThatMatter(g)
		if err == nil {
			err = ancestors.Update(ctx, c.Repo(), c.Head, commits)
		}
	}
	if err == nil && hasMoved {
		ancestors.Keep(commits)
	}
	if ancestors.Head == c.Head {
		l.showHistory(g, ancestors, commits)
	}
	return g, err
}

// graphAt returns the graph with all that a commit's history shows of the work in memory.
func (l *ledger) graphAt(ctx context.Context, ancestors *git.Ancestors, commit string) (*graph, error) {
	g := l.newGraph()
	commits := l.commitsThatMatter(g)
	if err := ancestors.Update(ctx, l.Checkout.Repo(), commit, commits); err != nil {
		return nil, fmt.Errorf("find the ancestors of %s: %w", short(commit), err)
	}
	l.showHistory(g, ancestors, commits)
	return g, nil
}

// rereadOwnCommits looks for archived work in the branch's own commits. A release branch, for one, may have picked some.
func (l *ledger) rereadOwnCommits(ctx context.Context) error {
	const newest = 200
	own, err := l.Checkout.Repo().Changes(ctx, []string{l.Checkout.Head}, l.archives.Commits, 0, newest)
	if err != nil {
		return fmt.Errorf("list the branch's commits: %w", err)
	}
	l.clone.Queue = append(l.clone.Queue, own...)
	return l.readQueue(ctx)
}

func (l *ledger) showHistory(g *graph, ancestors *git.Ancestors, commits []string) {
	for _, commit := range commits {
		if ancestors.Has(commit) {
			g.show(commit, reason{rule: ruleAncestor})
		}
	}
	for _, commit := range l.archives.Commits {
		g.visibleArchives[commit] = ancestors.Has(commit)
	}
	for _, w := range l.work {
		if g.showsArchiveOf(w) {
			g.show(w.stamp, reason{rule: ruleArchived})
		}
	}
	g.showArrived()
}

// commitsThatMatter returns every commit of which the rules must know whether it is an ancestor.
func (l *ledger) commitsThatMatter(g *graph) (commits []string) {
	for _, w := range l.work {
		commits = append(commits, w.stamp)
	}
	for target := range g.dependents {
		if l.byStamp[target] == nil {
			commits = append(commits, target)
		}
	}
	for _, topic := range g.past {
		for _, w := range topic {
			commits = append(commits, w.head)
			for _, link := range w.links {
				commits = append(commits, link.Target)
			}
		}
	}
	commits = append(commits, l.archives.Commits...)
	return slices.DeleteFunc(commits, func(commit string) bool { return !git.IsCommitID(commit) })
}

// showBeforeShallow shows trunk commits from before a shallow clone's history begins.
func (l *ledger) showBeforeShallow(ctx context.Context, g *graph) error {
	c := l.Checkout
	edges := c.Repo().ShallowEdges()
	if len(edges) == 0 {
		return nil
	}
	cutAt, err := c.Repo().NewestTime(ctx, edges...)
	if err != nil {
		return fmt.Errorf("date the shallow clone's edge: %w", err)
	}
	trunks := c.trunkNames()
	var old []string
	for _, w := range l.work {
		isOldTrunkCommit := git.IsCommitID(w.stamp) && w.branch != "" && slices.Contains(trunks, w.branch) && w.headTime <= cutAt
		if isOldTrunkCommit && !g.shows(w.stamp) {
			old = append(old, w.stamp)
		}
	}
	present, err := c.Repo().Existing(ctx, old)
	if err != nil {
		return fmt.Errorf("look for old commits: %w", err)
	}
	for _, commit := range old {
		if !slices.Contains(present, commit) {
			g.show(commit, reason{rule: ruleBeforeShallow})
		}
	}
	return nil
}

const (
	// maxHiddenDrafts is how many are looked for in the worktree, in case they were unstashed or reset.
	maxHiddenDrafts = 20
	maxWatched      = 1000
)

// showUncommitted shows the drafts that are still uncommitted here. It compares only their files.
// It returns those together with alsoWatched, and their versions from before the comparison.
func (l *ledger) showUncommitted(ctx context.Context, g *graph, alsoWatched []string) (watched []string, versions string, err error) {
	watched = alsoWatched[:min(len(alsoWatched), maxWatched)]
	var drafts []*work
	for _, w := range slices.Backward(l.draftsHere()) {
		mayBeBack := !g.shows(w.stamp) && (w.uncommitted || len(drafts) < maxHiddenDrafts)
		// Other worktrees must learn when a private draft is discarded.
		if (mayBeBack || w.isPrivate()) && len(watched) < maxWatched {
			drafts = append(drafts, w)
			watched = slices.Compact(slices.Sorted(slices.Values(slices.Concat(watched, w.paths))))
		}
	}
	versions = l.versions(watched)
	if len(drafts) == 0 {
		return watched, versions, nil
	}
	change, err := l.Checkout.Repo().Uncommitted(ctx, l.Checkout.Head, watched)
	if err == nil {
		markUncommitted(drafts, change.All())
	}
	for _, w := range drafts {
		if w.uncommitted {
			g.show(w.stamp, reason{rule: ruleUncommitted})
		}
	}
	return watched, versions, err
}
