package blame

import (
	"context"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/query"
)

// minMoved is how many lines must have moved together. Fewer may be boilerplate.
const minMoved = 4

// FollowMoves finds where the wanted lines were first written, if a commit moved them here from another file.
// Whoever moves code seldom says what it is for. It costs a second git blame.
//
// A line that no recorded edit moved is replaced in all by its origin. The origins of the other moved lines are returned.
func (b *Blamer) FollowMoves(ctx context.Context, all []Line, path string, isWanted func(Line) bool) (origins []Line, err error) {
	moved := movedLines(all, isWanted)
	if len(moved) == 0 {
		return nil, nil
	}
	blamed, err := b.gitBlame.LinesThroughMoves(ctx, path, all[0].Number, all[len(all)-1].Number)
	if err != nil {
		return nil, fmt.Errorf("blame %s through moves: %w", path, err)
	}
	earlier := withOrigins(all, blamed)
	var ids []string
	for _, i := range moved {
		if id := earlier[i].CommitID; id != all[i].CommitID && !slices.Contains(ids, id) && len(ids) < MaxCommits {
			ids = append(ids, id)
		}
	}
	if err := b.attributeLines(ctx, earlier, path, ids); err != nil {
		return nil, err
	}
	for _, i := range moved {
		origin := earlier[i]
		if !origin.IsSure() || origin.CommitID == all[i].CommitID {
			continue
		}
		origin.Match = MatchMoved
		if all[i].IsSure() {
			origins = append(origins, origin)
		} else {
			all[i] = origin
		}
	}
	return origins, nil
}

// movedLines returns the indexes of the wanted lines that their commit took from another file.
func movedLines(all []Line, isWanted func(Line) bool) (indexes []int) {
	movedBy := map[*Commit]lines.Set{}
	for i, line := range all {
		if line.Commit == nil || line.CommitID == "" || !isWanted(line) {
			continue
		}
		if _, isKnown := movedBy[line.Commit]; !isKnown {
			movedBy[line.Commit] = movedInto(lines.HashPath(line.Path), line.Commit.change)
		}
		if isInBlock(recognisableNear(all, i), movedBy[line.Commit]) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// movedInto returns the lines that a change added to a file and removed from others.
func movedInto(file lines.Path, change lines.Set) lines.Set {
	removedElsewhere := change.Reversed().Added().Filter(func(l lines.Line) bool { return l.Path() != file })
	return removedElsewhere.In(file).Filter(change.Has)
}

// isInBlock reports whether enough lines moved, and the first of near and half of its neighbours are among them.
func isInBlock(near []lines.Line, moved lines.Set) bool {
	if len(moved) < minMoved || len(near) == 0 {
		return false
	}
	return moved.Has(near[0]) && lines.Set(near).Sorted().HalfIn(moved)
}

// OriginInSession handles a move that git never saw: the line's session wrote the code in another file,
// and the line's turn moved it here. It reports whether that is so, and returns the line with the first edit.
func (b *Blamer) OriginInSession(ctx context.Context, all []Line, line Line) (Line, bool, error) {
	mover, file := line.Edit, lines.HashPath(line.Path)
	hasBlock := func(moved lines.Set) bool {
		for i := range all {
			if all[i].Edit == mover && isInBlock(recognisableNear(all, i), moved) {
				return true
			}
		}
		return false
	}
	turn, err := query.Turn(ctx, b.w.Index, mover.Row, index.Edit)
	if err != nil {
		return line, false, fmt.Errorf("read the edits of a turn: %w", err)
	}
	for _, removal := range turn {
		moved := movedInto(file, conversation.ChangeOf(removal).With(mover.Added.In(file)))
		if removal.Path == mover.Path || !hasBlock(moved) {
			continue
		}
		earlier, err := b.editsBetween(ctx, removal.Path, removal.Time.Add(-LookBack), removal.Time)
		if err != nil {
			return line, false, err
		}
		for _, edit := range earlier {
			if edit.Session == mover.Session && hasBlock(edit.Added.In(file).Filter(moved.Has)) {
				line.Edit, line.Match = edit, MatchMoved
				return line, true, nil
			}
		}
	}
	return line, false, nil
}
