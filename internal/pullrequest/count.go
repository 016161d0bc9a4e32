package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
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
	k.atTip = atTip
	for _, t := range slices.Backward(k.turns) {
		for _, edit := range t.edits {
			removed = removed.With(conversation.ChangeOf(edit).Filter(lines.Line.IsRemoved))
		}
		// A file that is written whole repeats the lines that it had before.
		written := t.written.Without(atTip.Without(added))
		var kept lines.Set
		if !t.began().After(last.Add(blame.ClockSlack)) {
			kept = written.Filter(added.Has)
		}
		t.request.LinesWritten, t.request.LinesKept = len(written.Without(traced)), len(kept.Without(traced))
		traced = traced.With(kept)
		t.request.LinesPending = len(t.addedAfter(last).Filter(written.Has).Without(traced))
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

// addedAfter returns what the turn's edits came to after a commit's time, which git rounds down to the second.
func (t *turn) addedAfter(commit time.Time) (change lines.Set) {
	for _, edit := range t.edits {
		if edit.Time.After(commit.Add(time.Second)) {
			change = change.Then(conversation.ChangeOf(edit))
		}
	}
	return change.Added()
}
