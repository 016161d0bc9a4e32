package ancestry

import (
	"cmp"
	"context"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// Explain says whether a stamp is visible in the checkout and why, in a phrase
// such as "carried by a1b2c3d" or "only on feat/x".
func (p *Project) Explain(ctx context.Context, stamp string) (visible bool, why string) {
	return p.Explainer(ctx)(stamp)
}

// Explainer asks git once, and returns [Project.Explain] for any number of stamps.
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
	case g.shows(w.shelf):
		return true, w.why
	case w.topic == "" && w.uncommitted && len(w.links) == 0 && w.worktree != l.Checkout.Root:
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
	case ruleShelved:
		return l.byStamp[stamp].why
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
	l.readDormant()
	var graphs []*graph
	// The local trunk and origin's may each have what the other lacks.
	for _, tip := range slices.Compact(p.Checkout.trunkTips()) {
		var known git.Ancestors
		err := known.Update(ctx, p.Checkout.repo(), tip, l.shelves.Commits)
		l.readShelves(&known)
		g := l.graph()
		asked := l.commits(g)
		if err := cmp.Or(err, known.Update(ctx, p.Checkout.repo(), tip, asked)); err != nil {
			return nil, err
		}
		l.showHistory(g, &known, asked)
		graphs = append(graphs, g)
	}
	return func(stamp string) bool {
		w := l.find(stamp)
		// A draft that is only shown with its HEAD is in no commit.
		return w != nil && slices.ContainsFunc(graphs, func(g *graph) bool {
			return g.shows(stamp) && (g.visible[stamp].rule != ruleFallBack || w.isPast()) || !g.shows(stamp) && g.shows(w.shelf)
		})
	}, l.err
}
