package guide

import (
	"context"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
	"github.com/backtrail-dev/backtrail/snapshot"
)

// Overlaps are looked for among this many of a session's newest files, and each file's newest edits.
const (
	overlapFiles = 30
	overlapEdits = 50
)

// overlaps finds edits to the session's files that this checkout does not see, on a branch that another worktree is still on.
func overlaps(ctx context.Context, w *workspace.Workspace, s snapshot.Signals, scope query.Filter) (found []snapshot.Overlap, err error) {
	if !scope.Visibility.Known || !git.Find(s.Tree.Root).HasOtherWorktrees() {
		return nil, nil
	}
	var files []string
	branchIn := map[string]string{s.Tree.Root: ""}
	for _, row := range slices.Backward(s.Rows) {
		if !conversation.IsProjectEdit(row) || slices.Contains(files, row.Path) || len(files) == overlapFiles {
			continue
		}
		files = append(files, row.Path)
		edits, err := query.Newest(ctx, w.Index,
			query.Filter{Project: scope.Project, File: "./" + row.Path, Kinds: []index.Kind{index.Edit}}, overlapEdits)
		if err != nil {
			return nil, err
		}
		hidden, err := query.Hidden(ctx, w.Index, index.IDs(edits), scope.Visibility)
		if err != nil {
			return nil, err
		}
		for _, edit := range edits {
			if _, known := branchIn[edit.Worktree]; !known && paths.Exists(paths.Join(edit.Worktree, ".git")) {
				branchIn[edit.Worktree] = git.At(edit.Worktree).Head().Branch
			}
			if edit.Branch == "" || edit.Branch != branchIn[edit.Worktree] || !slices.Contains(hidden, edit.ID) {
				continue
			}
			at := slices.IndexFunc(found, func(o snapshot.Overlap) bool { return o.Branch == edit.Branch })
			if at < 0 {
				at, found = len(found), append(found, snapshot.Overlap{Branch: edit.Branch})
			}
			found[at].Files = slices.Compact(append(found[at].Files, row.Path))
		}
	}
	return found, nil
}
