package ancestry

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// Explainer asks git once, and returns a function that says whether a stamp is visible in the checkout and why,
// in a phrase such as "carried by a1b2c3d" or "only on feat/x".
func (p *Project) Explainer(ctx context.Context) func(stamp string) (visible bool, why string) {
	var explain func(stamp string) (bool, string)
	if p.Checkout.Head == "" {
		view, _ := p.View(ctx)
		explain = func(string) (bool, string) { return !view.Known, "there is no HEAD here to compare it with" }
	} else if l, g, err := p.resolve(ctx); err != nil {
		explain = func(string) (bool, string) { return true, "everything is shown, because " + err.Error() }
	} else {
		explain = func(stamp string) (bool, string) { return l.explain(g, stamp) }
	}
	return func(stamp string) (bool, string) {
		if stamp == "" {
			return true, "it has no commit, so every branch sees it"
		}
		return explain(stamp)
	}
}

func (l *ledger) explain(g *graph, stamp string) (visible bool, why string) {
	if g.shows(stamp) {
		return true, l.whyVisible(g, stamp)
	}
	switch w := l.find(stamp); {
	case w == nil:
	case g.showsArchiveOf(w):
		return true, w.archive.why
	case w.isPrivate() && w.worktree != l.Checkout.Root:
		return false, "uncommitted in " + w.worktree
	case w.isPast():
		return false, "done on " + w.branch + ", and its lines have not arrived here"
	case w.branch != "" && w.branch != l.Checkout.Branch:
		return false, "only on " + w.branch
	case w.topic != "" && w.topic == l.Checkout.Topic:
		return false, "a reset dropped it from this branch"
	case len(w.links) > 0:
		return false, "carried only by " + short(w.links[0].Target) + ", which is not an ancestor of HEAD"
	}
	return false, short(stamp) + " is not an ancestor of HEAD"
}

func (l *ledger) whyVisible(g *graph, stamp string) string {
	switch why := g.visible[stamp]; why.rule {
	case ruleAncestor:
		return short(stamp) + " is an ancestor of HEAD"
	case ruleArchived:
		return l.byStamp[stamp].archive.why
	case ruleArrived:
		return "its branch's lines have arrived, as in " + short(why.via)
	case ruleBeforeShallow:
		return short(stamp) + " is older than this shallow clone"
	case ruleOwnTopic:
		return "it is this branch's own work"
	case ruleUncommitted:
		return "it is still uncommitted here"
	case ruleFallBack:
		return "recorded at " + short(why.via) + "; " + l.whyVisible(g, why.via)
	case ruleLink:
		if g.visible[why.via].rule == ruleAncestor {
			return "carried by " + short(why.via)
		}
		fallthrough
	default:
		origin := why.via
		for g.visible[origin].via != "" {
			origin = g.visible[origin].via
		}
		if g.visible[origin].rule == ruleAncestor {
			return "it goes with work carried by " + short(origin)
		}
		return "it goes with other work, and " + l.whyVisible(g, origin)
	}
}

// Merged returns a function that says whether a stamp's work has reached the trunk, whatever is checked out.
func (p *Project) Merged(ctx context.Context) (func(stamp string) bool, error) {
	p = cmp.Or(p.actual, p)
	// This brings the links up to date.
	if _, err := p.BriefView(ctx); err != nil {
		return nil, err
	}
	l, err := p.load()
	if err != nil {
		return nil, err
	}
	l.readUnreachable()
	var graphs []*graph
	// The local trunk and origin's may each have what the other lacks.
	for _, tip := range slices.Compact(p.Checkout.trunkTips()) {
		var ancestors git.Ancestors
		if err := ancestors.Update(ctx, p.Checkout.repo(), tip, l.archives.Commits); err != nil {
			return nil, fmt.Errorf("find the trunk's ancestors: %w", err)
		}
		l.readArchivesAhead(&ancestors)
		g, err := l.graphAt(ctx, &ancestors, tip)
		if err != nil {
			return nil, err
		}
		graphs = append(graphs, g)
	}
	return func(stamp string) bool {
		w := l.find(stamp)
		return w != nil && slices.ContainsFunc(graphs, func(g *graph) bool { return g.hasMerged(w) })
	}, l.err
}

func (g *graph) hasMerged(w *work) bool {
	if !g.shows(w.stamp) {
		return g.showsArchiveOf(w)
	}
	// A draft that is only shown with its HEAD is in no commit.
	return g.visible[w.stamp].rule != ruleFallBack || w.isPast()
}
