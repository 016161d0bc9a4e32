package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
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
	view, err := p.BriefView(ctx)
	stamps := map[string]bool{}
	for _, stamp := range view.Stamps {
		whole := []string{stamp}
		if strings.HasPrefix(stamp, shelfPrefix) {
			var readErr error
			whole, readErr = column(p.db, "SELECT stamp FROM work WHERE project = ? AND shelf = ?", p.ID, stamp)
			if readErr != nil {
				return View{}, readErr
			}
		}
		for _, stamp := range whole {
			stamps[stamp] = true
		}
	}
	return View{view.Known, slices.Sorted(maps.Keys(stamps))}, err
}

// BriefView is [Project.View] at a cost that does not grow with the project's age. Among its
// stamps are entries that each stand for much old work, which the query package understands.
func (p *Project) BriefView(ctx context.Context) (View, error) {
	c := p.Checkout
	if c.Head == "" {
		// A branch with no commit yet sees no stamps. An unreadable HEAD sees all.
		return View{Known: c.Branch != "" && !c.repo().HasBranchFile(c.Branch)}, nil
	}
	if view, ok := p.cachedView(); ok && p.actual == nil {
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
	for _, commit := range l.shelves.Commits {
		if g.shows(shelfPrefix + commit) {
			stamps = append(stamps, shelfPrefix+commit)
		}
	}
	return stamps
}

// resolve brings the ledger up to date with git and works out what is visible.
func (p *Project) resolve(ctx context.Context) (*ledger, *graph, error) {
	if p.actual != nil {
		return p.resolveBranch(ctx)
	}
	l, err := p.load()
	if err != nil {
		return nil, nil, err
	}
	known, err := p.loadAncestors()
	if err != nil {
		return nil, nil, err
	}
	// What a checkout sees of shelved work changes only when HEAD or the shelves do.
	var last cachedView
	_, err = loadState(p.db, p.stateName("view", p.Checkout.Root), &last)
	place := digest(p.Checkout.headVersion(), p.Checkout.repo().ShallowVersion(), strconv.Itoa(l.shelves.Generation))
	hasMoved := last.Place != place
	if hasMoved {
		l.readDormant()
	}
	scanning, cancel := timeouts.Share(ctx, 0.5)
	defer cancel()
	l.catchUp()
	err = errors.Join(err, l.findCarriers(scanning))

	g, ancestryErr := l.seeHistory(ctx, known, hasMoved)
	if ancestryErr != nil && ctx.Err() == nil {
		p.report(ancestryErr)
		return nil, nil, ancestryErr
	}
	afterReset, resetErr := l.showOwnTopic(ctx, g)
	shallowErr := l.showBeforeShallow(ctx, g)
	watched, versions, dirtyErr := l.showUncommitted(ctx, g, afterReset)
	err = errors.Join(err, ancestryErr, resetErr, shallowErr, l.err)
	for _, w := range l.work {
		w.changed = w.changed || w.shelf == dormant && g.shows(w.stamp)
	}

	// All of this is a cache, so a locked or read-only store only costs time.
	saveErr := transact(ctx, p.db, func(tx *sql.Tx) error {
		revision, saveErr := l.save(tx)
		saveErr = errors.Join(saveErr, saveState(tx, p.ancestorsName(), p.ID, known))
		if saveErr != nil || err != nil || dirtyErr != nil {
			return saveErr
		}
		_, saveErr = tx.Exec("INSERT OR REPLACE INTO ancestry_state VALUES (?, ?, ?)",
			p.stateName("stamps", p.Checkout.Root), p.ID, strings.Join(l.stamps(g), " "))
		return errors.Join(saveErr, saveState(tx, p.stateName("view", p.Checkout.Root), p.ID, cachedView{p.viewKey(revision, versions), place, watched}))
	})
	p.report(errors.Join(err, dirtyErr))
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return nil, nil, err
	}
	if err == nil && saveErr == nil {
		l.shelveIfDue(ctx)
	}
	// If the worktree could not be compared, what was last seen of it is still the best answer.
	return l, g, cmp.Or(err, ctx.Err())
}

// seeHistory returns the graph with all that HEAD's history shows.
func (l *ledger) seeHistory(ctx context.Context, known *git.Ancestors, hasMoved bool) (*graph, error) {
	c, g := l.Checkout, l.graph()
	asked := l.commits(g)
	err := known.Update(ctx, c.repo(), c.Head, asked)
	if err == nil && l.readShelves(known) {
		if hasMoved {
			err = l.rereadOwnCommits(ctx)
		}
		g = l.graph()
		asked = l.commits(g)
		err = errors.Join(err, known.Update(ctx, c.repo(), c.Head, asked))
	}
	if err == nil && hasMoved {
		known.Keep(asked)
	}
	if known.Head == c.Head {
		l.showHistory(g, known, asked)
	}
	return g, err
}

// rereadOwnCommits is for a branch that was forked before some shelves. It may carry their work, as a release branch does.
func (l *ledger) rereadOwnCommits(ctx context.Context) error {
	const newest = 200
	own, err := l.Checkout.repo().Changes(ctx, []string{l.Checkout.Head}, l.shelves.Commits, 0, newest)
	l.clone.Queue = append(l.clone.Queue, own...)
	return cmp.Or(err, l.readQueue(ctx))
}

func (l *ledger) showHistory(g *graph, known *git.Ancestors, asked []string) {
	for _, commit := range asked {
		if known.Has(commit) {
			g.show(commit, reason{rule: ruleAncestor})
		}
	}
	for _, commit := range l.shelves.Commits {
		if known.Has(commit) {
			g.show(shelfPrefix+commit, reason{rule: ruleShelved})
		}
	}
	for _, w := range l.work {
		if g.shows(w.shelf) {
			g.show(w.stamp, reason{rule: ruleShelved})
		}
	}
	g.showArrived()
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
	for _, topic := range g.past {
		for _, w := range topic {
			commits = append(commits, w.head)
			for _, link := range w.links {
				commits = append(commits, link.Target)
			}
		}
	}
	return slices.DeleteFunc(append(commits, l.shelves.Commits...), func(commit string) bool { return !git.IsCommitID(commit) })
}

// showBeforeShallow shows trunk commits from before a shallow clone's history begins.
func (l *ledger) showBeforeShallow(ctx context.Context, g *graph) error {
	c := l.Checkout
	edges := c.repo().ShallowEdges()
	if len(edges) == 0 {
		return nil
	}
	cutAt, err := c.repo().NewestTime(ctx, edges...)
	trunks := append([]string{c.repo().DefaultBranch()}, trunkNames...)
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
// only at their files, and returns those and watched, with their versions from before the look.
func (l *ledger) showUncommitted(ctx context.Context, g *graph, watched []string) (paths []string, versions string, err error) {
	paths = watched[:min(len(watched), maxWatched)]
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
		return paths, l.versions(paths), nil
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
	return paths, versions, err
}
