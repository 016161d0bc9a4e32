package history

import (
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/query"
)

// leastMoved is how many lines must have moved together. Fewer may be boilerplate.
const leastMoved = 4

// originsOf returns, for each of a file's wanted lines that a commit moved here from another, the line as it was first written.
// The reason for it was given then, and whoever moved it spoke only of moving. The others have no edit.
func (t *tracer) originsOf(all []Line, path string, isWanted func(Line) bool) ([]Line, error) {
	origins, movedBy := make([]Line, len(all)), map[*credit]lines.Set{}
	var moved []int
	for i, line := range all {
		if line.credit == nil || line.Commit == "" || !isWanted(line) {
			continue
		}
		if _, isKnown := movedBy[line.credit]; !isKnown {
			movedBy[line.credit] = movedInto(lines.HashPath(line.Path), line.credit.change)
		}
		if near, _ := tellingNear(all, i); isBlockOf(near, movedBy[line.credit]) {
			moved = append(moved, i)
		}
	}
	if len(moved) == 0 {
		return origins, nil
	}
	blamed, err := t.repo().BlameThroughMoves(t.ctx, t.commit(), path, all[0].Number, all[len(all)-1].Number)
	if err != nil || len(blamed) != len(all) {
		return origins, err
	}
	earlier := unattributed(blamed)
	var commits []string
	for _, i := range moved {
		if id := earlier[i].Commit; id != all[i].Commit && !slices.Contains(commits, id) && len(commits) < maxMerged {
			commits = append(commits, id)
		}
	}
	err = t.attribute(earlier, path, commits)
	for _, i := range moved {
		if earlier[i].isSure() && earlier[i].Commit != all[i].Commit {
			origins[i] = earlier[i]
			origins[i].match = MatchMoved
		}
	}
	return origins, err
}

// movedInto returns those lines that a change added to a file and removed from others.
func movedInto(file lines.Path, change lines.Set) lines.Set {
	taken := change.Reversed().Added().Filter(func(l lines.Line) bool { return l.Path() != file })
	return taken.In(file).Filter(change.Has)
}

// isBlockOf reports whether a line and most of its neighbours are among enough lines that moved.
func isBlockOf(near []lines.Line, moved lines.Set) bool {
	block := lines.Set(near).With(nil)
	return len(moved) >= leastMoved && len(near) > 0 && moved.Has(near[0]) && block.HalfIn(moved)
}

// originInSession is for lines that an edit's session wrote in another file and moved in its turn, which git may never have seen.
// It returns a line with no edit if they were not.
func (t *tracer) originInSession(all []Line, asked Line) (origin Line, err error) {
	mover, file := asked.edit, lines.HashPath(asked.Path)
	holdsBlock := func(moved lines.Set) bool {
		for i, line := range all {
			if near, _ := tellingNear(all, i); line.edit == mover && isBlockOf(near, moved) {
				return true
			}
		}
		return false
	}
	edits, err := query.Turn(t.ctx, t.w.Index, mover.Row, index.Edit)
	if err != nil {
		return origin, err
	}
	for _, removal := range edits {
		moved := movedInto(file, changeOf(removal).With(mover.added.In(file)))
		if removal.Path == mover.Path || !holdsBlock(moved) {
			continue
		}
		earlier, err := t.editsBetween(removal.Path, removal.Time.Add(-lookBack), removal.Time)
		if err != nil {
			return origin, err
		}
		for _, e := range earlier {
			if e.Session == mover.Session && holdsBlock(e.added.In(file).Filter(moved.Has)) {
				return Line{BlamedLine: asked.BlamedLine, edit: e, credit: asked.credit, match: MatchMoved}, nil
			}
		}
	}
	return origin, nil
}
