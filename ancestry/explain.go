package ancestry

import "context"

// Explain says whether a stamp is visible in the checkout and why, in a phrase
// such as "carried by a1b2c3d" or "only on feat/x".
func (p *Project) Explain(ctx context.Context, stamp string) (visible bool, why string) {
	switch {
	case stamp == "":
		return true, "it has no commit, so every branch sees it"
	case p.Checkout.Head == "":
		view, _ := p.View(ctx)
		return !view.Known, "there is no HEAD here to compare it with"
	}
	l, g, err := p.resolve(ctx)
	if err != nil {
		return true, "everything is shown, because " + err.Error()
	}
	if g.shows(stamp) {
		return true, l.whyVisible(g, stamp)
	}
	switch w := l.byStamp[stamp]; {
	case w != nil && w.topic == "" && w.uncommitted && len(w.links) == 0 && w.worktree != p.Checkout.Root:
		return false, "uncommitted in " + w.worktree
	case w != nil && w.branch != "" && w.branch != p.Checkout.Branch:
		return false, "only on " + w.branch
	case w != nil && len(w.links) > 0:
		return false, "carried only by " + short(w.links[0].Target) + ", which is not an ancestor of HEAD"
	}
	return false, short(stamp) + " is not an ancestor of HEAD"
}

func (l *ledger) whyVisible(g *graph, stamp string) string {
	switch why := g.visible[stamp]; why.rule {
	case ruleAncestor:
		return short(stamp) + " is an ancestor of HEAD"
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
