package proof

import (
	"maps"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// A source is one store's branch.
type source struct{ origin, branch, topic string }

func (s Session) sourceOf(edit index.Row) source {
	return source{edit.Origin, edit.Branch, s.Topics[edit.Stamp]}
}

// withoutRivals takes out of some changes the lines that may have come from another branch than that of some edits to the file.
// A second attempt often repeats lines of the first, and must not publish it.
// The other branches are judged by their commits if byCommits is set, and else by their edits.
func (p *Proof) withoutRivals(edits []index.Row, changes []Change, s Session, byCommits bool) []Change {
	if s.Branches == nil || slices.ContainsFunc(edits, func(edit index.Row) bool { return s.WasSent[edit.ID] }) {
		return changes
	}
	changes = slices.Clone(changes)
	for i, change := range changes {
		own, rivals := s.splitClaims(edits, change)
		if byCommits {
			rivals = p.committedElsewhere(edits, change, s)
		}
		for _, rival := range rivals {
			if rival.work.Shared(change.Lines) > 0 && !p.beats(own, rival, change) {
				changes[i].Lines = changes[i].Lines.Without(rival.work)
			}
		}
	}
	return changes
}

// splitClaims returns the claim of some edits' branch on a change, and those that other branches have by their edits.
func (s Session) splitClaims(edits []index.Row, change Change) (own claim, others []claim) {
	claims := s.claimsOn(change, edits[0].Path)
	for _, edit := range edits {
		from := s.sourceOf(edit)
		own.add(claims[from])
		// The store may lack this edit, or have it without hashes.
		own.add(s.claimOf(from, change, workOf(edit).Filter(change.Lines.Has)))
		delete(claims, from)
	}
	return own, slices.Collect(maps.Values(claims))
}

// committedElsewhere returns the claims that other topics have by their commits, whose lines need no recorded edit.
// Work on a trunk has no such rivals: it is usual to take it to a new topic, and commit it there.
func (p *Proof) committedElsewhere(edits []index.Row, change Change, s Session) (claims []claim) {
	var own []string
	for _, edit := range edits {
		own = append(own, s.Topics[edit.Stamp])
	}
	if slices.Contains(own, "") {
		return nil
	}
	var all lines.Set
	for _, c := range p.Commits[change.commit] {
		all = append(all, c.Lines...)
	}
	for _, topic := range s.Branches.topicsInto(all.Sorted()) {
		if !slices.Contains(own, topic) {
			work := s.Branches.committedOn(topic, change.Time, change.Path)
			claims = append(claims, s.claimOf(source{topic: topic}, change, work))
		}
	}
	return claims
}

// A claim is the evidence that a commit's change to a file came from a branch.
type claim struct {
	// work is what the branch's edits of the file came to before the commit, and last is the time of the last.
	work lines.Set
	last int64
	// madeIt is set if the commit was made on the branch, which is known only of a topic.
	madeIt, isTopic bool
}

func (s Session) claimOf(from source, change Change, work lines.Set) claim {
	isTopic := from.topic != ""
	return claim{work: work, madeIt: isTopic && from.topic == s.Topics[change.commit], isTopic: isTopic}
}

func (s Session) claimsOn(change Change, path string) map[source]claim {
	claims := map[source]claim{}
	for _, edit := range s.Branches.editsOf(path, s.sourceOf) {
		if edit.time <= change.Time {
			c := s.claimOf(edit.source, change, edit.soFar)
			c.last = edit.time
			claims[edit.source] = c
		}
	}
	return claims
}

func (c *claim) add(other claim) {
	*c = claim{c.work.With(other.work), max(c.last, other.last), c.madeIt || other.madeIt, c.isTopic || other.isTopic}
}

// beats reports whether a claim is the better one beyond doubt.
func (p *Proof) beats(own, rival claim, change Change) bool {
	if own.madeIt || rival.madeIt {
		return own.madeIt
	}
	leftOver := func(c claim) int { return len(c.work) - len(c.work.Filter(p.Holds)) }
	moreInIt := own.work.Shared(change.Lines) - rival.work.Shared(change.Lines)
	fewerLeft := leftOver(rival) - leftOver(own)
	if moreInIt == 0 && fewerLeft == 0 {
		// A trunk that has just had the same change made again needed no other branch for it.
		return !own.isTopic && own.last > rival.last
	}
	return moreInIt >= 0 && fewerLeft >= 0
}
