// Package note adds, lists and pins notes.
package note

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
	"github.com/backtrail-dev/backtrail/snapshot"
)

// Notes returns the visible notes, the pinned ones first and then the newest.
func Notes(ctx context.Context, w *workspace.Workspace, allBranches bool) ([]rowjson.Row, error) {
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
	pinned := lists.Keep(notes, func(note index.Row) bool { return note.Pinned })
	return rowjson.List(append(pinned, slices.DeleteFunc(notes, func(note index.Row) bool { return note.Pinned })...)), err
}

// PinWarning says so if the visible pinned notes are more than a full guide has room for.
func PinWarning(ctx context.Context, w *workspace.Workspace) string {
	// The note is stored, and a warning is not worth an error.
	notes, _ := Notes(ctx, w, false)
	size := 0
	for _, note := range notes {
		if note.Pinned {
			size += plain.Units(note.Text)
		}
	}
	if size <= snapshot.PinnedRoom {
		return ""
	}
	return fmt.Sprintf("the pinned notes come to %d characters, and a full guide may cut them at about %d; shorten or unpin some", size, snapshot.PinnedRoom)
}

// Reach says which guides have a pinned note.
func Reach(ctx context.Context, w *workspace.Workspace, id string) (string, error) {
	row, err := query.Get(ctx, w.Index, id)
	if err != nil {
		return "", err
	}
	visible, err := Notes(ctx, w, false)
	switch {
	case row.Stamp == "":
		return "It is in every guide from now on.", err
	case slices.ContainsFunc(visible, func(note rowjson.Row) bool { return note.ID == row.ID }):
		return "It is in the guides of this checkout, and of each other that sees it.", err
	}
	return "It is from another branch, so this checkout's guides get it only once that has merged.", err
}
