package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/shell"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
)

// countLines credits each added line to the last turn that wrote it.
func (k *work) countLines(ctx context.Context, r *Report) error {
	var edits []index.Row
	for _, t := range k.turns {
		edits = append(edits, t.edits...)
	}
	paths := conversation.Files(edits)
	files, err := k.blamer.Repo().Files(ctx, k.tip, paths)
	if err != nil {
		return fmt.Errorf("read the files at the tip: %w", err)
	}
	added, last := k.net.Added(), k.lastCommit()
	// removed has the lines that a commit, or a turn from here on, is seen to take away.
	var traced, dropped lines.Set
	removed := k.changed.Filter(lines.Line.IsRemoved)
	atTip := conversation.FoundIn(edits, lines.NewTexts(files))
	for _, t := range slices.Backward(k.turns) {
		for _, edit := range t.edits {
			removed = removed.With(conversation.ChangeOf(edit).Filter(lines.Line.IsRemoved))
		}
		// A file that is written whole repeats the lines that it had before.
		written := t.written.Without(atTip.Without(added))
		var kept lines.Set
		if !t.began().After(last) {
			kept = written.Filter(added.Has)
		}
		t.request.LinesWritten, t.request.LinesKept = len(written.Without(traced)), len(kept.Without(traced))
		traced = traced.With(kept)
		dropped = dropped.With(written.Without(atTip).Without(added).Filter(func(l lines.Line) bool { return removed.Has(l.Reversed()) }))
	}
	r.LinesAdded, r.LinesTraced, r.LinesDropped = len(added), len(traced), len(dropped)
	byFile := dropped.ByFile()
	for _, path := range paths {
		if count := len(byFile[lines.HashPath(path)]); count > 0 {
			r.Dropped = append(r.Dropped, FileCount{path, count})
		}
	}
	slices.SortStableFunc(r.Dropped, func(a, b FileCount) int { return cmp.Compare(b.Lines, a.Lines) })
	return nil
}

// findLastTest returns the turn of the last run, or nil.
func (k *work) findLastTest(r *Report) (run *turn) {
	var last index.Row
	var written lines.Set
	for _, t := range k.turns {
		written = written.With(t.written)
		for _, row := range t.Rows {
			if row.Command != "" && !row.Time.Before(last.Time) && k.isHere(row, t) && len(testsIn(row.Command)) > 0 {
				run, last = t, row
			}
		}
	}
	if run == nil {
		return nil
	}
	r.LastTest = &Test{Command: strings.Join(testsIn(last.Command), " && "), Passed: outcomeOf(last), Time: last.Time}
	for _, t := range k.turns {
		for _, edit := range t.edits {
			if edit.Time.After(last.Time) && !slices.Contains(r.EditedAfterTest, edit.Path) {
				r.EditedAfterTest = append(r.EditedAfterTest, edit.Path)
			}
		}
	}
	for _, c := range k.commits {
		if c.AuthorTime.After(last.Time) && len(c.added) > 0 && c.added.Shared(written) == 0 {
			r.UntracedAfterTest++
		}
	}
	return run
}

// isHere reports whether a command ran on its turn's branch, and not after a switch to another.
func (k *work) isHere(command index.Row, t *turn) bool {
	return command.Branch == t.branch() || command.Branch == k.branch
}

// testsIn returns the calls of a command line that run tests.
func testsIn(command string) (tests []string) {
	for _, call := range shell.Parse(command) {
		if toolchain.IsTest(call) {
			tests = append(tests, shell.Join(call.Args...))
		}
	}
	return tests
}

// outcomeOf is nil also for a line that failed with other steps besides its tests, unless its output shows that those did.
func outcomeOf(run index.Row) *bool {
	switch {
	case run.Status != "":
		return nil
	case run.Kind == index.Failure && !toolchain.TestsFailed(shell.Parse(run.Command), run.Output()):
		return nil
	case run.Kind == index.Failure:
		return new(false)
	case run.ExitCode != nil && *run.ExitCode == 0:
		return new(true)
	}
	return nil
}
