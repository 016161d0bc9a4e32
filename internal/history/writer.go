package history

import (
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// writerOf returns the edit that wrote a line, and how sure that is. One line proves nothing, since
// sessions share boilerplate, so only those with a part in its commit are considered.
func (t *tracer) writerOf(all []Line, at int) (*edit, string) {
	c := all[at].credit
	if len(c.sessions) == 0 {
		return nil, ""
	}
	near, match := tellingNear(all, at)
	isNamed := func(e *edit) bool { return c.names(e.Session) }
	// A squash also holds the sessions that made small changes on its branch. But in a block that
	// nobody is known to have written, a line that one of them has is a coincidence.
	unknown := slices.DeleteFunc(slices.Clone(near), func(l lines.Line) bool { return len(c.holders[l]) > 0 })
	isOnItsBranch := func(e *edit) bool {
		isSame := slices.ContainsFunc(c.sessions, func(s share) bool { return s.chief().Branch == e.Branch })
		return isSame && 2*len(unknown) < len(near) && !t.p.Checkout.IsTrunk(e.Branch)
	}
	for _, hasPart := range []func(*edit) bool{isNamed, isOnItsBranch} {
		if e := c.holderOf(near, hasPart); e != nil {
			return e, match
		}
	}
	return c.guess(all[at], near), MatchCommit
}

// tellingNear returns a line and its neighbours from the same commit, those that are long enough to tell, the nearest first.
func tellingNear(all []Line, at int) (near []lines.Line, match string) {
	match = MatchNear
	for step := range 2*neighbours + 1 {
		// This goes outwards: 0, -1, +1, -2, +2 and so on.
		i := at + (step+1)/2*(1-step%2*2)
		if i < 0 || i >= len(all) || all[i].Commit != all[at].Commit {
			continue
		}
		if l, isTelling := lines.OfLine(all[i].Path, all[i].Text); isTelling {
			near = append(near, l)
			if i == at {
				match = MatchLine
			}
		}
	}
	return near, match
}

// holderOf returns the latest of the accepted edits that hold the first of some lines and the most of the others.
func (c *credit) holderOf(near []lines.Line, accepts func(*edit) bool) (best *edit) {
	if len(near) == 0 {
		return nil
	}
	most := 0
	for _, e := range c.holders[near[0]] {
		if held := c.countHeld(near, e); held >= most && accepts(e) {
			best, most = e, held
		}
	}
	return best
}

func (c *credit) countHeld(near []lines.Line, e *edit) (held int) {
	for _, l := range near {
		if slices.Contains(c.holders[l], e) {
			held++
		}
	}
	return held
}
