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

// A rivalsFunc returns the claims of other branches on a change to the file of some edits.
type rivalsFunc func(edits []index.Row, change Change, s Session) []claim

// withoutRivals takes out of some changes the lines that may have come from another branch than that of some edits to the file.
// A second attempt often repeats lines of the first, and must not publish it.
func (p *Proof) withoutRivals(edits []index.Row, changes []Change, s Session, rivalsOn rivalsFunc) []Change {
	if s.Branches == nil || slices.ContainsFunc(edits, func(edit index.Row) bool { return s.WasSent[edit.ID] }) {
		return changes
	}
	changes = slices.Clone(changes)
	for i, change := range changes {
		own := s.ownClaim(edits, change)
		for _, rival := range rivalsOn(edits, change, s) {
			if rival.work.Shared(change.Lines) > 0 && !p.beats(own, rival, change) {
				changes[i].Lines = changes[i].Lines.Without(rival.work)
			}
		}
	}
	return changes
}

func (s Session) ownClaim(edits []index.Row, change Change) (own claim) {
	claims := s.claimsOn(change, edits[0].Path)
	for _, edit := range edits {
		from := s.sourceOf(edit)
		own.add(claims[from])
		// The store may lack this edit, or have it without hashes.
		own.add(s.claimOf(from, change, workOf(edit).Filter(change.Lines.Has)))
	}
	return own
}

// editedElsewhere returns the claims that other branches have by their edits.
func editedElsewhere(edits []index.Row, change Change, s Session) []claim {
	claims := s.claimsOn(change, edits[0].Path)
	for _, edit := range edits {
		delete(claims, s.sourceOf(edit))
	}
	return slices.Collect(maps.Values(claims))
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
	for _, edit := range s.Branches.editsOf(path) {
		if edit.Time.Unix() <= change.Time {
			from := s.sourceOf(edit.Row)
			c := s.claimOf(from, change, claims[from].work.Then(edit.lines))
			c.last = edit.Time.Unix()
			claims[from] = c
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
