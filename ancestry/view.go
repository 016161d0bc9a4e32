package ancestry

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

// A View is the stamps that a checkout sees. If it is not Known, show everything.
type View struct {
	Known  bool
	Stamps []string
	// Archives each stand for the stamps of much old work. Only [Project.BriefView] has any.
	Archives []string
}

// View returns the stamps that are visible in the checkout. If ctx ends before
// the answer is complete, it returns ctx's error with the stamps found so far.
// On any other error the view is not known.
func (p *Project) View(ctx context.Context) (View, error) {
	view, viewErr := p.BriefView(ctx)
	const query = "SELECT stamp FROM work WHERE project = ? AND shelf IN (SELECT value FROM json_each(?))"
	archived, err := column(p.db, query, p.ID, jsonList(view.Archives))
	if err != nil {
		return View{}, fmt.Errorf("read the archived work: %w", err)
	}
	stamps := slices.Concat(view.Stamps, archived)
	slices.Sort(stamps)
	return View{Known: view.Known, Stamps: slices.Compact(stamps)}, viewErr
}

// BriefView is [Project.View] at a cost that does not grow with the project's age. The query package understands its archives.
func (p *Project) BriefView(ctx context.Context) (View, error) {
	c := p.Checkout
	if c.Head == "" {
		// A branch with no commit yet sees only its own rows. An unreadable HEAD sees all.
		return View{Known: c.isUnborn(), Stamps: lists.NonEmpty(c.orphanStamp())}, nil
	}
	if view, ok := p.cachedView(); ok && p.actual == nil {
		return view, nil
	}
	l, g, err := p.resolve(ctx)
	if g == nil {
		return View{}, err
	}
	return l.view(g), err
}

func (l *ledger) view(g *graph) View {
	view := View{Known: true}
	for _, w := range l.work {
		if g.shows(w.stamp) {
			view.Stamps = append(view.Stamps, w.stamp)
		}
	}
	for _, commit := range l.archives.Commits {
		if g.visibleArchives[commit] {
			view.Archives = append(view.Archives, archive{commit: commit}.name())
		}
	}
	return view
}

// resolve brings the ledger up to date with git, and works out what is visible.
// If time runs out, it returns the graph so far with the error. After any other error the graph is nil.
func (p *Project) resolve(ctx context.Context) (*ledger, *graph, error) {
	if p.actual != nil {
		return p.resolveBranch(ctx)
	}
	l, err := p.load()
	if err != nil {
		return nil, nil, err
	}
	r, err := l.newResolution()
	if err != nil {
		return nil, nil, err
	}
	if err := r.run(ctx); err != nil {
		p.report(err)
		return nil, nil, err
	}
	// All that is saved is a cache, so a locked or read-only store only costs time.
	saveErr := transact(ctx, p.db, r.save)
	p.report(errors.Join(r.incomplete, r.worktreeErr))
	switch {
	case errors.Is(r.incomplete, context.DeadlineExceeded):
		return l, r.graph, r.incomplete
	case r.incomplete != nil:
		return nil, nil, r.incomplete
	case saveErr == nil:
		l.archiveIfDue(ctx)
	}
	return l, r.graph, ctx.Err()
}

// A resolution is one pass of the rules over a checkout.
type resolution struct {
	*ledger
	ancestors *git.Ancestors
	graph     *graph
	// position identifies HEAD and the archives. What the checkout sees of archived work changes only if it hasMoved since the last pass.
	position string
	hasMoved bool
	// watched are the files whose uncommitted lines the view depends on, and versions are theirs from before git read them.
	watched  []string
	versions string

	// incomplete has the failures of steps that the later ones can do without. What those found is still saved.
	incomplete error
	// worktreeErr is set if the worktree could not be compared. What was last seen of it is then still the best answer.
	worktreeErr error
}

func (l *ledger) newResolution() (*resolution, error) {
	c := l.Checkout
	ancestors, err := l.loadAncestors()
	if err != nil {
		return nil, fmt.Errorf("read the cached ancestors: %w", err)
	}
	var last cachedView
	if _, err := loadState(l.db, l.stateName("view", c.Root), &last); err != nil {
		return nil, fmt.Errorf("read the last view: %w", err)
	}
	position := digest(c.headVersion(), c.Repo().ShallowVersion(), strconv.Itoa(l.archives.Generation))
	return &resolution{ledger: l, ancestors: ancestors, position: position, hasMoved: last.Position != position}, nil
}

// run returns an error only if git cannot say what is behind HEAD, without which nothing is known.
func (r *resolution) run(ctx context.Context) error {
	if r.hasMoved {
		r.readUnreachable()
	}
	r.catchUp()
	scanning, cancel := timeouts.Share(ctx, 0.5)
	defer cancel()
	scanErr := r.findCarriers(scanning)
	g, historyErr := r.graphAtHead(ctx, r.ancestors, r.hasMoved)
	if historyErr != nil && ctx.Err() == nil {
		return historyErr
	}
	r.graph = g
	afterReset, topicErr := r.showOwnTopic(ctx, g)
	shallowErr := r.showBeforeShallow(ctx, g)
	r.watched, r.versions, r.worktreeErr = r.showUncommitted(ctx, g, afterReset)
	r.incomplete = errors.Join(scanErr, historyErr, topicErr, shallowErr, r.err)
	for _, w := range r.work {
		if w.archive.isUnreachable && g.shows(w.stamp) {
			w.changed = true
		}
	}
	return nil
}

func (r *resolution) save(tx *sql.Tx) error {
	revision, err := r.ledger.save(tx)
	if err != nil {
		return err
	}
	if err := saveState(tx, r.ancestorsName(), r.ID, r.ancestors); err != nil {
		return err
	}
	if r.incomplete != nil || r.worktreeErr != nil {
		return nil //nolint:nilerr // A partial view is not cached, and the rest is committed.
	}
	return r.cacheView(tx, r.view(r.graph), cachedView{Key: r.viewKey(revision, r.versions), Position: r.position, Watched: r.watched})
}
