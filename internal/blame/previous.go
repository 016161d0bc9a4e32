package blame

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/internal/source"
)

// A PreviousVersion is what a line was before its commit reworded it.
type PreviousVersion struct {
	Number int
	// Text is redacted.
	Text string
	// Edit wrote that version. It is nil if that is not known.
	Edit *Edit
}

// PreviousVersion returns the previous version of one of some lines of a file, and reports whether any has one.
// git gives a line to whoever last touched it, but the reason for it was mostly given before.
func (b *Blamer) PreviousVersion(ctx context.Context, file File, asked []Line) (PreviousVersion, bool, error) {
	// Only one commit is tried, since each costs a git process.
	first, removed := firstWithRemovals(asked)
	if len(removed) == 0 || redact.IsSecretFile(first.Path) {
		return PreviousVersion{}, false, nil
	}
	parent := b.Project.Checkout.Head
	if first.CommitID != "" {
		parent = first.CommitID + "^"
	}
	// A partial clone may lack the file, and the answers are complete without it.
	files, _ := b.Repo().Files(ctx, parent, []string{first.Path})
	old := NewFile(first.Path, string(files[first.Path]))
	added := lists.Keep(asked, func(l Line) bool { return l.Commit == first.Commit })
	line, oldIndex := closestPair(added, file, old, removed)
	if oldIndex < 0 {
		return PreviousVersion{}, false, nil
	}
	edit, err := b.previousWriter(ctx, line, old, oldIndex)
	// This text comes from git, so it has not been through the store's redaction.
	text := redact.Text(strings.TrimSpace(old.Lines[oldIndex]))
	return PreviousVersion{Number: line.Number, Text: text, Edit: edit}, true, err
}

// firstWithRemovals returns the first of some lines whose commit removed any from its file, and the lines that it removed.
func firstWithRemovals(some []Line) (first Line, removed lines.Set) {
	tried := map[*Commit]bool{nil: true}
	for _, line := range some {
		if tried[line.Commit] {
			continue
		}
		tried[line.Commit] = true
		file := lines.HashPath(line.Path)
		removals := line.Commit.change.Filter(func(l lines.Line) bool { return l.IsRemoved() && l.Path() == file })
		if len(removals) > 0 {
			return line, removals.Reversed()
		}
	}
	return Line{}, nil
}

// maxCompared is how many lines of a range are compared with the removed ones.
const maxCompared = 20

// closestPair returns the added line that is most like a removed one, and the index of that one in the old file, or -1.
func closestPair(added []Line, file, old File, removed lines.Set) (line Line, oldIndex int) {
	added = added[:min(len(added), maxCompared)]
	addedWords := make([]source.Words, len(added))
	for i, l := range added {
		addedWords[i] = source.WordsOf(l.Text)
	}
	oldIndex = -1
	best := 0.0
	for i, text := range old.Lines {
		if hash, isRecognisable := lines.OfLine(old.Path, text); !isRecognisable || !removed.Has(hash) {
			continue
		}
		oldWords := source.WordsOf(text)
		for j, candidate := range added {
			similarity := addedWords[j].Similarity(oldWords)
			if similarity >= minSimilarity && similarity > best && isSamePosition(file, candidate.Number-1, old, i) {
				line, oldIndex, best = candidate, i, similarity
			}
		}
	}
	return line, oldIndex
}

const (
	// minSimilarity is the share of their letters that two versions of a line have in common.
	minSimilarity = 0.6
	// minSameNeighbours is how many neighbours a line must have kept. One may be boilerplate.
	minSameNeighbours = 2
)

// isSamePosition reports whether lines in two versions of a file are in the same function, or among the same neighbours.
// A large commit removes lines all over a file, and some are alike by chance.
func isSamePosition(file File, at int, old File, oldIndex int) bool {
	heading, oldHeading := source.Heading(file.Lines, at), source.Heading(old.Lines, oldIndex)
	name := source.Name(heading)
	switch {
	case heading == oldHeading, name != "" && name == source.Name(oldHeading):
		return true
	case source.WordsOf(heading).Similarity(source.WordsOf(oldHeading)) >= minSimilarity:
		return true
	}
	return neighboursOf(old.Path, file.Lines, at).Shared(neighboursOf(old.Path, old.Lines, oldIndex)) >= minSameNeighbours
}

// neighboursOf hashes the lines on each side of one, as lines of the file at path.
func neighboursOf(path string, texts []string, at int) lines.Set {
	before := texts[max(at-Neighbours, 0):at]
	after := texts[at+1 : min(at+1+Neighbours, len(texts))]
	return lines.OfEdit(path, "", strings.Join(slices.Concat(before, after), ""))
}

// previousWriter returns the last visible edit, before a line was written, that added its old version. It may return nil.
func (b *Blamer) previousWriter(ctx context.Context, line Line, old File, oldIndex int) (*Edit, error) {
	written := line.Commit.AuthorTime
	if line.IsSure() {
		written = line.Edit.Time
	}
	edits, err := b.editsBetween(ctx, line.Path, written.Add(-LookBack), written.Add(ClockSlack))
	if err != nil {
		return nil, err
	}
	wanted, _ := lines.OfLine(line.Path, old.Lines[oldIndex])
	neighbours := neighboursOf(line.Path, old.Lines, oldIndex)
	for _, edit := range slices.Backward(edits) {
		if !edit.Added.Has(wanted) || edit.Rewound {
			continue
		}
		// Sessions share boilerplate, so the edit must have one of the line's neighbours too, or be only that line.
		isOnlyThatLine := strings.TrimSpace(edit.Written()) == strings.TrimSpace(old.Lines[oldIndex])
		if !isOnlyThatLine && neighbours.Shared(lines.OfText(line.Path, edit.Written())) == 0 {
			continue
		}
		// A branch that never merged may have written the same line.
		hidden, err := b.Hidden(ctx, []string{edit.ID})
		if err != nil {
			return nil, fmt.Errorf("check whether an edit is visible: %w", err)
		}
		if len(hidden) == 0 {
			return edit, nil
		}
	}
	return nil, nil
}
