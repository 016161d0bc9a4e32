package ancestry

import (
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// overwriteReach is how many of a branch's earlier pieces of work a change is compared with.
const overwriteReach = 200

// overwrite applies the Overwrite rule: earlier work on the same branch links
// to w if change removes at least half of its lines. It also notes, for the
// Undo rule, when w does nothing but remove lines that its own topic added.
func (l *ledger) overwrite(w *work, change lines.Set) {
	undone := change.Filter(lines.Line.IsRemoved).Reversed()
	if len(undone) == 0 {
		return
	}
	reach := overwriteReach
	mayUndo := w.topic != "" && w.lines.OnlyRemoves()
	for _, earlier := range slices.Backward(l.work[:slices.Index(l.work, w)]) {
		sameBranch := earlier.isOn(w.branch, w.topic)
		// A draft from a trunk comes along when its worktree switches to a topic.
		cameAlong := earlier.isOnTrunk() && earlier.uncommitted && earlier.worktree == w.worktree
		if len(earlier.lines) == 0 || !sameBranch && !cameAlong {
			continue
		}
		overwritten := earlier.lines.HalfIn(undone)
		if overwritten {
			earlier.link(w.stamp, "")
		}
		if mayUndo && undone.HalfIn(earlier.lines) {
			mayUndo, w.undoes = false, earlier.stamp
			if overwritten {
				// The two cancel out, so neither leaves a line for a squash to carry.
				w.lines, w.undoes = lines.Set{}, ""
			}
		}
		reach--
		if reach == 0 {
			return
		}
	}
}
