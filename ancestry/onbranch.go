package ancestry

import (
	"context"
	"fmt"
	"strings"
)

// OnBranch returns the project as a clean checkout of a branch would have it. It is only for reading.
func (p *Project) OnBranch(branch string) (*Project, error) {
	c := Checkout{Root: p.Checkout.Root, GitDir: p.Checkout.GitDir, Branch: strings.TrimPrefix(branch, "origin/")}
	if c.GitDir != "" {
		c.Head = c.Repo().TipOf(branch)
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
	l, err := p.load()
	if err != nil {
		return nil, nil, err
	}
	ancestors, err := p.loadAncestors()
	if err != nil {
		return nil, nil, fmt.Errorf("read the cached ancestors: %w", err)
	}
	l.readUnreachable()
	if err := l.findCarriers(ctx); err != nil {
		return nil, nil, err
	}
	g, err := l.graphAtHead(ctx, ancestors, true)
	if err != nil {
		return nil, nil, err
	}
	if _, err := l.showOwnTopic(ctx, g); err != nil {
		return nil, nil, err
	}
	if err := l.showBeforeShallow(ctx, g); err != nil {
		return nil, nil, err
	}
	if l.err != nil {
		return nil, nil, l.err
	}
	return l, g, nil
}
