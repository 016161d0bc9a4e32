package ancestry

import (
	"context"
	"slices"
)

// Explainer asks git once, and returns a function that says whether a stamp is visible in the checkout and why,
// in a phrase such as "carried by a1b2c3d" or "only on feat/x".
func (p *Project) Explainer(ctx context.Context) func(stamp string) (visible bool, why string) {
	var explain func(stamp string) (bool, string)
	if p.Checkout.Head == "" {
		view, _ := p.View(ctx)
		explain = func(stamp string) (bool, string) {
			return !view.Known || slices.Contains(view.Stamps, stamp), "this branch has no commit to compare it with"
		}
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
