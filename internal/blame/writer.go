package blame

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// Neighbours is how many lines on each side help to choose the edit that wrote a line.
const Neighbours = 3

// writerOf returns the edit that wrote the line at an index, and how sure that is.
// One line proves nothing, since sessions share boilerplate, so only sessions with a part in its commit are considered.
func writerOf(all []Line, at int, isTrunk func(branch string) bool) (*Edit, Match) {
	c := all[at].Commit
	if len(c.Contributions) == 0 {
		return nil, ""
	}
	near := recognisableNear(all, at)
	match := MatchNear
	if _, isRecognisable := lines.OfLine(all[at].Path, all[at].Text); isRecognisable {
		match = MatchLine
	}
	if edit := c.bestCandidate(near, func(e *Edit) bool { return c.HasSession(e.Session) }); edit != nil {
		return edit, match
	}
	// A squash also has the sessions that made small changes on its branch.
	// But in a block that is mostly unexplained, a line that one of them has is a coincidence.
	if c.explainsMost(near) {
		isOnTheTopic := func(e *Edit) bool { return c.hasBranch(e.Branch) && !isTrunk(e.Branch) }
		if edit := c.bestCandidate(near, isOnTheTopic); edit != nil {
			return edit, match
		}
	}
	return c.closestEdit(all[at], near), MatchCommit
}

// recognisableNear returns the hashes of a line and of its neighbours from the same commit, the nearest first.
// Lines that are too short to recognise are left out.
func recognisableNear(all []Line, at int) (near []lines.Line) {
	add := func(i int) {
		if i < 0 || i >= len(all) || all[i].CommitID != all[at].CommitID {
			return
		}
		if hash, isRecognisable := lines.OfLine(all[i].Path, all[i].Text); isRecognisable {
			near = append(near, hash)
		}
	}
	add(at)
	for distance := 1; distance <= Neighbours; distance++ {
		add(at - distance)
		add(at + distance)
	}
	return near
}

// bestCandidate returns the accepted edit that added the first of some lines and the most of the others. The latest wins a tie.
func (c *Commit) bestCandidate(near []lines.Line, accepts func(*Edit) bool) (best *Edit) {
	if len(near) == 0 {
		return nil
	}
	most := 0
	for _, edit := range c.candidates[near[0]] {
		if count := c.countAdded(near, edit); count >= most && accepts(edit) {
			best, most = edit, count
		}
	}
	return best
}

// countAdded counts those of some lines that an edit added.
func (c *Commit) countAdded(near []lines.Line, edit *Edit) (count int) {
	for _, line := range near {
		if slices.Contains(c.candidates[line], edit) {
			count++
		}
	}
	return count
}

// explainsMost reports whether some recorded edit added more than half of the lines.
func (c *Commit) explainsMost(near []lines.Line) bool {
	explained := 0
	for _, line := range near {
		if len(c.candidates[line]) > 0 {
			explained++
		}
	}
	return 2*explained > len(near)
}

// hasBranch reports whether one of the commit's sessions made its largest edit on a branch.
func (c *Commit) hasBranch(branch string) bool {
	return slices.ContainsFunc(c.Contributions, func(part Contribution) bool { return part.Edits[0].Edit.Branch == branch })
}

// closestEdit is for a line that no edit added. It prefers an edit that has the line as context or wrote its neighbours,
// then the largest edit of its file, then the largest edit of the commit.
func (c *Commit) closestEdit(line Line, near []lines.Line) *Edit {
	best, most := c.Contributions[0].Edits[0].Edit, -1
	for _, part := range c.Contributions {
		for _, a := range part.Edits {
			closeness := c.countAdded(near, a.Edit)
			if strings.Contains(a.Edit.Text, strings.TrimSpace(line.Text)) {
				closeness++
			}
			if closeness > most && (a.Edit.Path == line.Path || closeness > 1) {
				best, most = a.Edit, closeness
			}
		}
	}
	return best
}
