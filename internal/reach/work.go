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
	// addedAt has every line that it ever added, with the first time that it did.
	addedAt map[lines.Line]time.Time
	// added has the same lines by their files.
	added map[lines.Path]lines.Set
	// written are those that it did not remove again.
	written  lines.Set
	paths    map[lines.Path]string
	commands []blame.CommitCommand
	// hasGaps is set if some of its edits may have been forgotten or pruned.
	hasGaps bool
}

func readWork(ctx context.Context, ix *index.Index, project, session string) (*work, error) {
	filter := query.Filter{Project: project, Session: session, Kinds: []index.Kind{index.Edit, index.Command, index.Failure}}
	rows, err := query.Oldest(ctx, ix, filter, math.MaxInt32)
	if err != nil {
		return nil, fmt.Errorf("read the edits of session %s: %w", session, err)
	}
	gapUntil, err := ix.GapUntil(ctx, session)
	if err != nil {
		return nil, fmt.Errorf("look for removed edits of session %s: %w", session, err)
	}
	w := newWork(session, rows)
	w.hasGaps = !gapUntil.IsZero()
	return w, nil
}

func newWork(session string, rows []index.Row) *work {
	w := &work{
		session: session, addedAt: map[lines.Line]time.Time{}, paths: map[lines.Path]string{},
		written: conversation.Written(rows), commands: blame.CommitCommands(rows),
	}
	for _, edit := range lists.Keep(rows, conversation.IsProjectEdit) {
		w.beginBy(edit.Time)
		w.paths[lines.HashPath(edit.Path)] = edit.Path
		for _, line := range conversation.ChangeOf(edit).Added() {
			if w.addedAt[line].IsZero() {
				w.addedAt[line] = edit.Time
			}
		}
	}
	for _, command := range w.commands {
		w.beginBy(command.Time.Add(-time.Duration(command.DurationMS) * time.Millisecond))
	}
	w.added = lines.Set(slices.Sorted(maps.Keys(w.addedAt))).ByFile()
	return w
}

func (w *work) beginBy(at time.Time) {
	if w.began.IsZero() || at.Before(w.began) {
		w.began = at
	}
}

// minRenamedLines is the fewest lines by which a file is recognised under another name.
const minRenamedLines = 5

// linesIn returns the session's lines that a commit added after the session had.
func (w *work) linesIn(commit *blame.Commit) (shared lines.Set) {
	for file, added := range w.added {
		if found := added.Filter(commit.Adds); len(found) > 0 || len(added) < minRenamedLines {
			shared = append(shared, found...)
			continue
		}
		for _, created := range commit.Created {
			if found := added.In(created).Filter(commit.Adds).In(file); added.HalfIn(found) {
				shared = append(shared, found...)
			}
		}
	}
	latest := commit.Time.Add(blame.ClockSlack)
	return shared.Sorted().Filter(func(line lines.Line) bool { return !w.addedAt[line].After(latest) })
}

// count compares the session's lines with those that commits of a trunk brought, and those that the trunk has now.
// committed has the lines that are in any commit.
func (w *work) count(arrived, present, committed lines.Set) Count {
	// A line that the trunk has, though no later commit added it, was there before the session rewrote its file.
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
