package reach

import (
	"context"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/query"
)

// work is what one session did to a project's files.
type work struct {
	session string
	// began is the time of its first edit or commit.
	began time.Time
	edits []index.Row
	// addedBy has every line that it ever added, with the first edit that did.
	addedBy map[lines.Line]*index.Row
	// added has the same lines by their files.
	added map[lines.Path]lines.Set
	// written are those that it did not remove again.
	written  lines.Set
	paths    map[lines.Path]string
	commands []blame.CommitCommand
	// hasGaps is set if some of its edits may have been forgotten or pruned.
	hasGaps bool
}

func readWork(ctx context.Context, ix *index.Index, project, part string) (*work, error) {
	session, branch := splitPart(part)
	filter := query.Filter{Project: project, Session: session, Branch: branch, Kinds: []index.Kind{index.Edit, index.Command, index.Failure}}
	rows, err := query.Oldest(ctx, ix, filter, math.MaxInt32)
	if err != nil {
		return nil, fmt.Errorf("read the edits of session %s: %w", session, err)
	}
	gapUntil, err := ix.GapUntil(ctx, session)
	if err != nil {
		return nil, fmt.Errorf("look for removed edits of session %s: %w", session, err)
	}
	w := newWork(part, rows)
	w.hasGaps = !gapUntil.IsZero()
	return w, nil
}

func newWork(session string, rows []index.Row) *work {
	w := &work{
		session: session, addedBy: map[lines.Line]*index.Row{}, paths: map[lines.Path]string{},
		written: conversation.Written(rows), commands: blame.CommitCommands(rows), edits: lists.Keep(rows, conversation.IsProjectEdit),
	}
	for i, edit := range w.edits {
		w.beginBy(edit.Time)
		w.paths[lines.HashPath(edit.Path)] = edit.Path
		for _, line := range conversation.ChangeOf(edit).Added() {
			if w.addedBy[line] == nil {
				w.addedBy[line] = &w.edits[i]
			}
		}
	}
	for _, command := range w.commands {
		w.beginBy(command.Time.Add(-time.Duration(command.DurationMS) * time.Millisecond))
	}
	w.added = lines.Set(slices.Sorted(maps.Keys(w.addedBy))).ByFile()
	return w
}

func (w *work) beginBy(at time.Time) {
	if w.began.IsZero() || at.Before(w.began) {
		w.began = at
	}
}

// linesIn returns the session's lines that a commit added after the session had, and those of them that it gave another file name.
func (w *work) linesIn(commit *blame.Commit) (shared, renamed lines.Set) {
	isLater := func(line lines.Line) bool { return blame.MayHold(commit.Header, *w.addedBy[line]) }
	for _, rename := range commit.Renames {
		renamed = renamed.With(w.added[rename.From].In(rename.To).Filter(commit.Adds).In(rename.From))
	}
	for _, added := range w.added {
		shared = append(shared, added.Filter(commit.Adds)...)
	}
	return shared.With(renamed).Filter(isLater), renamed.Filter(isLater)
}

// pathsOf returns the files of some of the session's lines.
func (w *work) pathsOf(some lines.Set) (paths []string) {
	for file := range some.ByFile() {
		paths = append(paths, w.paths[file])
	}
	return paths
}

// count compares the session's lines with those that commits of a trunk brought, and those that the trunk has now.
// committed has the lines that are in any commit.
func (w *work) count(arrived, present, committed lines.Set) Count {
	// A line that the trunk has, though no later commit added it, was there before, or a formatter has rewrapped it.
	written := w.written.Without(present.Without(arrived))
	files := committed.ByFile()
	withoutDrafts := written.Filter(func(line lines.Line) bool {
		return len(files[line.Path()]) > 0 || !isDocument(w.paths[line.Path()])
	})
	// A plan that was never committed does not count against work that has merged.
	if count := (Count{Written: len(withoutDrafts), Merged: withoutDrafts.Shared(arrived)}); count.Status() == Merged {
		return count
	}
	return Count{Written: len(written), Merged: written.Shared(arrived)}
}

func isDocument(file string) bool {
	return lists.IsOneOf(strings.ToLower(path.Ext(file)), ".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc", ".org")
}
