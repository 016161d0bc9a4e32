package ancestry

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/patience"
)

// A View is the stamps that a checkout sees. If it is not Known, show everything.
type View struct {
	Known  bool
	Stamps []string
}

// View returns the stamps that are visible in the checkout. If ctx ends before
// the answer is complete, it returns ctx's error with the stamps found so far.
// On any other error the view is not known.
func (p *Project) View(ctx context.Context) (View, error) {
	c := p.Checkout
	if c.Head == "" {
		// A branch with no commit yet sees no stamps. An unreadable HEAD sees all.
		return View{Known: c.Branch != "" && !c.repo().HasBranchFile(c.Branch)}, nil
	}
	if view, ok := p.cachedView(); ok {
		return view, nil
	}
	l, g, err := p.resolve(ctx)
	if g == nil {
		return View{}, err
	}
	return View{Known: true, Stamps: l.stamps(g)}, err
}

func (l *ledger) stamps(g *graph) (stamps []string) {
	for _, w := range l.work {
		if g.shows(w.stamp) {
			stamps = append(stamps, w.stamp)
		}
	}
	return stamps
}

// resolve brings the ledger up to date with git and works out what is visible.
func (p *Project) resolve(ctx context.Context) (*ledger, *graph, error) {
	l, err := p.load()
	if err != nil {
		return nil, nil, err
	}
	known, err := p.loadAncestors()
	if err != nil {
		return nil, nil, err
	}
	scanning, cancel := patience.Share(ctx, 0.5)
	defer cancel()
	l.catchUp(scanning)
	scanErr := l.findCarriers(scanning)

	g := l.graph()
	commits := l.commits(g)
	ancestryErr := known.Update(ctx, p.Checkout.repo(), p.Checkout.Head, commits)
	if ancestryErr != nil && ctx.Err() == nil {
		return nil, nil, ancestryErr
	}
	for _, commit := range commits {
		if known.Head == p.Checkout.Head && known.Has(commit) {
			g.show(commit, reason{rule: ruleAncestor})
		}
	}
	for _, w := range l.work {
		if w.topic != "" && w.topic == p.Checkout.Topic {
			g.show(w.stamp, reason{rule: ruleOwnTopic})
		}
	}
	shallowErr := l.showBeforeShallow(ctx, g)
	watched, versions, dirtyErr := l.showUncommitted(ctx, g)
	err = errors.Join(scanErr, ancestryErr, shallowErr, dirtyErr)

	// All of this is a cache, so a locked or read-only store only costs time.
	_ = transact(ctx, p.db, func(tx *sql.Tx) error {
		revision, saveErr := l.save(tx)
		saveErr = errors.Join(saveErr, saveState(tx, p.ancestorsName(), p.ID, known))
		if saveErr != nil || err != nil {
			return saveErr
		}
		_, saveErr = tx.Exec("INSERT OR REPLACE INTO ancestry_state VALUES (?, ?, ?)",
			p.stateName("stamps", p.Checkout.Root), p.ID, strings.Join(l.stamps(g), " "))
		return errors.Join(saveErr, saveState(tx, p.stateName("view", p.Checkout.Root), p.ID, cachedView{p.viewKey(revision, versions), watched}))
	})
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return nil, nil, err
	}
	return l, g, err
}

// commits returns every commit whose place in history matters.
func (l *ledger) commits(g *graph) (commits []string) {
	for _, w := range l.work {
		if git.IsCommitID(w.stamp) {
			commits = append(commits, w.stamp)
		}
	}
	for target := range g.dependents {
		if l.byStamp[target] == nil && git.IsCommitID(target) {
			commits = append(commits, target)
		}
	}
	return commits
}

// showBeforeShallow shows trunk commits from before a shallow clone's history begins.
func (l *ledger) showBeforeShallow(ctx context.Context, g *graph) error {
	c := l.Checkout
	edges := c.repo().ShallowEdges()
	if len(edges) == 0 {
		return nil
	}
	cutAt, err := c.repo().NewestTime(ctx, edges...)
	trunks := append([]string{c.repo().DefaultBranch(ctx)}, trunkNames...)
	var old []string
	for _, w := range l.work {
		if git.IsCommitID(w.stamp) && !g.shows(w.stamp) && w.branch != "" && slices.Contains(trunks, w.branch) && w.headTime <= cutAt {
			old = append(old, w.stamp)
		}
	}
	present, presentErr := c.repo().Existing(ctx, old)
	err = errors.Join(err, presentErr)
	if err != nil {
		return err
	}
	for _, commit := range old {
		if !slices.Contains(present, commit) {
			g.show(commit, reason{rule: ruleBeforeShallow})
		}
	}
	return nil
}

const (
	// recentDrafts is how many hidden drafts are looked for in case they were unstashed or reset.
	recentDrafts = 20
	maxWatched   = 1000
)

// showUncommitted shows the drafts that are still uncommitted here. It looks
// only at their files, and returns those with their versions from before the look.
func (l *ledger) showUncommitted(ctx context.Context, g *graph) (paths []string, versions string, err error) {
	var drafts []*work
	for _, w := range slices.Backward(l.draftsHere()) {
		isOpen := w.uncommitted && (!g.shows(w.stamp) || w.topic == "" && len(w.links) == 0)
		if (isOpen || !g.shows(w.stamp) && len(drafts) < recentDrafts) && len(paths) < maxWatched {
			drafts, paths = append(drafts, w), append(paths, w.paths...)
			slices.Sort(paths)
			paths = slices.Compact(paths)
		}
	}
	if len(drafts) == 0 {
		return nil, "", nil
	}
	versions = l.versions(paths)
	change, err := l.Checkout.repo().Uncommitted(ctx, l.Checkout.Head, paths)
	if err == nil {
		l.noteUncommitted(drafts, change.All())
	}
	for _, w := range drafts {
		if w.uncommitted {
			g.show(w.stamp, reason{rule: ruleUncommitted})
		}
	}
	if ctx.Err() == nil {
		// A partial clone may lack a blob; what was last seen is still the best answer.
		err = nil
	}
	return paths, versions, err
}
