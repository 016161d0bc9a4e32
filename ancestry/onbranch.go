package ancestry

import (
	"cmp"
	"context"
	"fmt"
)

// OnBranch returns the project as a clean checkout of a local branch would have it. It is only for reading.
func (p *Project) OnBranch(branch string) (*Project, error) {
	c := Checkout{Root: p.Checkout.Root, GitDir: p.Checkout.GitDir, Branch: branch}
	if c.GitDir != "" {
		c.Head = c.repo().Ref("refs/heads/" + branch)
	}
	if c.Head == "" {
		return nil, fmt.Errorf("there is no branch %q", branch)
	}
	c.findTopic()
	there := &Project{ID: p.ID, Checkout: c, Report: p.Report, Edits: p.Edits, db: p.db, actual: p}
	return there, there.nameTopic()
}

// resolveBranch is resolve for a branch that is not checked out. It has no worktree
// to look at, and it saves nothing, since the caches are the actual checkout's.
func (p *Project) resolveBranch(ctx context.Context) (*ledger, *graph, error) {
	if _, err := p.actual.BriefView(ctx); err != nil {
		return nil, nil, err
	}
	l, loadErr := p.load()
	known, err := p.loadAncestors()
	if err := cmp.Or(loadErr, err); err != nil {
		return nil, nil, err
	}
	l.readDormant()
	scanErr := l.findCarriers(ctx)
	g, err := l.seeHistory(ctx, known, true)
	_, topicErr := l.showOwnTopic(ctx, g)
	if err := cmp.Or(scanErr, err, topicErr, l.showBeforeShallow(ctx, g), l.err); err != nil {
		return nil, nil, err
	}
	return l, g, nil
}
