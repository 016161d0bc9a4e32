package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// countLines credits each added line to the last turn that wrote it.
func (k *work) countLines(ctx context.Context, r *Report) error {
	var edits []index.Row
	for _, t := range k.turns {
		edits = append(edits, t.edits...)
	}
	edited := conversation.Files(edits)
	files, err := k.blamer.Repo().Files(ctx, k.tip, edited)
	if err != nil {
		return fmt.Errorf("read the files at the tip: %w", err)
	}
	added, last := k.net.Added(), k.lastCommit()
	// removed has the lines that a commit, or a turn from here on, is seen to take away.
	var traced, dropped lines.Set
	removed := k.changed.Filter(lines.Line.IsRemoved)
	atTip := conversation.FoundIn(edits, lines.NewTexts(files))
	k.atTip = atTip
	uncommitted := k.uncommitted(edits)
	// A turn from just after the last commit counts only in case the clocks differ, so it gets no line that an earlier one wrote.
	var writtenInTime lines.Set
	for _, t := range k.turns {
		if !blame.IsAfter(t.began(), last) {
			writtenInTime = writtenInTime.With(t.written.Filter(added.Has))
		}
	}
	for _, t := range slices.Backward(k.turns) {
		for _, edit := range t.edits {
			removed = removed.With(conversation.ChangeOf(edit).Filter(lines.Line.IsRemoved))
		}
		// A file that is written whole repeats the lines that it had before.
		written := t.written.Without(atTip.Without(added))
		if blame.IsAfter(t.began(), last) {
			written = written.Without(writtenInTime)
		}
		var kept lines.Set
		if !k.isTooLate(t) {
			kept = written.Filter(added.Has)
		}
		t.request.LinesWritten, t.request.LinesKept = len(written.Without(traced)), len(kept.Without(traced))
		traced = traced.With(kept)
		t.request.LinesUncommitted = written.Without(traced).Shared(uncommitted)
		dropped = dropped.With(written.Without(atTip).Without(added).Filter(func(l lines.Line) bool { return removed.Has(l.Reversed()) }))
	}
	r.LinesAdded, r.LinesTraced, r.LinesDropped = len(added), len(traced), len(dropped)
	byFile := dropped.ByFile()
	for _, path := range edited {
		if count := len(byFile[lines.HashPath(path)]); count > 0 {
			r.Dropped = append(r.Dropped, FileCount{path, count})
		}
	}
	slices.SortStableFunc(r.Dropped, func(a, b FileCount) int { return cmp.Compare(b.Lines, a.Lines) })
	return nil
}

// uncommitted returns the edits' lines that the tip lacks, and that a worktree at the tip has.
func (k *work) uncommitted(edits []index.Row) (found lines.Set) {
	byWorktree := map[string][]index.Row{}
	for _, edit := range edits {
		byWorktree[edit.Worktree] = append(byWorktree[edit.Worktree], edit)
	}
	for root, edits := range byWorktree {
		if root != "" && git.At(root).Head().Commit == k.tip {
			files, _ := paths.ReadFiles(root, conversation.Files(edits))
			found = found.With(conversation.FoundIn(edits, lines.NewTexts(files)))
		}
	}
	return found.Without(k.atTip)
}
