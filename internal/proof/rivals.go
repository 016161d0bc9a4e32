package proof

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/query"
)

// Edits reads all of a project's edits of a file when they are first needed.
type Edits struct {
	// Err is set if some could not be read. No choice that was made with them may then be used.
	Err error

	read   func(path string) ([]index.Row, error)
	byPath map[string][]pastEdit
}

// A source is one store's branch.
type source struct{ origin, branch, topic string }

type pastEdit struct {
	source
	// time is in seconds, like a commit's.
	time  int64
	lines lines.Set
}

// NewEdits returns the edits of a project in a store.
func NewEdits(ctx context.Context, ix *index.Index, project string) *Edits {
	return &Edits{byPath: map[string][]pastEdit{}, read: func(path string) ([]index.Row, error) {
		return query.Oldest(ctx, ix, query.Filter{Project: project, File: "./" + path, Kinds: []index.Kind{index.Edit}}, math.MaxInt32)
	}}
}

func (s Session) sourceOf(edit index.Row) source {
	return source{edit.Origin, edit.Branch, s.Topics[edit.Stamp]}
}

func (s Session) editsOf(path string) []pastEdit {
	if edits, isRead := s.Edits.byPath[path]; isRead {
		return edits
	}
	rows, err := s.Edits.read(path)
	if err != nil {
		s.Edits.Err = fmt.Errorf("read the edits of %s: %w", path, err)
	}
	var edits []pastEdit
	for _, row := range rows {
		// Without hashes, an edit's text may be lines that it found there.
		if row.Path == path && row.Lines != "" {
			edits = append(edits, pastEdit{s.sourceOf(row), row.Time.Unix(), workOf(row)})
		}
	}
	s.Edits.byPath[path] = edits
	return edits
}

// withoutRivals takes out of some changes the lines that may have come from another branch than that of some edits to the file.
// A second attempt often repeats lines of the first, and must not publish it.
func (p *Proof) withoutRivals(edits []index.Row, changes []Change, s Session) []Change {
	if s.Edits == nil || slices.ContainsFunc(edits, func(edit index.Row) bool { return s.WasSent[edit.ID] }) {
		return changes
	}
	for i, change := range changes {
		claims := s.claimsOn(change, edits[0].Path)
		var own claim
		for _, edit := range edits {
			from := s.sourceOf(edit)
			own.add(claims[from])
			// The store may lack this edit, or have it without hashes.
			own.add(s.claimOf(from, change, workOf(edit).Filter(change.Lines.Has)))
			delete(claims, from)
		}
		for _, rival := range claims {
			if rival.work.Shared(change.Lines) > 0 && !p.beats(own, rival, change) {
				changes[i].Lines = changes[i].Lines.Without(rival.work)
			}
		}
	}
	return changes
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
	for _, edit := range s.editsOf(path) {
		if edit.time <= change.Time {
			c := s.claimOf(edit.source, change, claims[edit.source].work.Then(edit.lines))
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
