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
func (s Session) withoutRivals(edits []index.Row, changes []Change) []Change {
	if s.Edits == nil || slices.ContainsFunc(edits, func(edit index.Row) bool { return s.WasSent[edit.ID] }) {
		return changes
	}
	last := edits[len(edits)-1]
	for i, change := range changes {
		written := map[source]lines.Set{}
		for _, edit := range s.editsOf(last.Path) {
			if edit.time <= change.Time {
				written[edit.source] = append(written[edit.source], edit.lines.Filter(change.Lines.Has)...)
			}
		}
		var own lines.Set
		for _, edit := range edits {
			own = slices.Concat(own, workOf(edit).Filter(change.Lines.Has), written[s.sourceOf(edit)])
			delete(written, s.sourceOf(edit))
		}
		own = own.Sorted()
		for _, theirs := range written {
			theirs = theirs.Sorted()
			isTie := len(theirs) == len(own) && theirs.Shared(own) > 0
			if len(theirs) > len(own) || isTie && !s.isOnLineOf(last, change.commit) {
				changes[i].Lines = changes[i].Lines.Without(theirs)
			}
		}
	}
	return changes
}
