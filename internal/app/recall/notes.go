package recall

import (
	"context"
	"math"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// Notes returns the visible notes, the pinned ones first and then the newest.
func Notes(ctx context.Context, w *workspace.Workspace, allBranches bool) ([]workspace.Row, error) {
	p, err := w.Project(ctx)
	if err != nil {
		return nil, err
	}
	filter := query.Filter{Project: p.ID}
	if !allBranches {
		// If git fails, the filter shows everything.
		filter, _ = workspace.Visible(ctx, p)
	}
	filter.Kinds = []index.Kind{index.Note}
	notes, err := query.Newest(ctx, w.Index, filter, math.MaxInt32)
	pinned := slices.DeleteFunc(slices.Clone(notes), func(note index.Row) bool { return !note.Pinned })
	return workspace.RowsOf(append(pinned, slices.DeleteFunc(notes, func(note index.Row) bool { return note.Pinned })...)), err
}
