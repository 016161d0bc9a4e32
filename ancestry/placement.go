package ancestry

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// An ending is how the worktree stands when a turn is settled.
type ending struct {
	present *work
	// isFresh is set when there are new uncommitted lines.
	isFresh bool
	made    []git.Move
}

// place applies the Turn rule. A turn has one segment for each place that its
// hooks saw. It is settled as one unit, where it did its work, and is split
// only where it worked on two branches.
func (l *ledger) place(segments []*work, end ending) []*work {
	if len(segments) == 0 {
		return nil
	}
	placed := make([]*work, len(segments))
	for i, segment := range segments {
		placed[i] = l.workOf(segment, segments, end)
	}
	if last := len(placed) - 1; !slices.ContainsFunc(placed, func(w *work) bool { return w != nil }) {
		placed[last] = end.present
		if !slices.ContainsFunc(segments, l.isHere) {
			placed[last] = l.leaveBehind(segments[last])
		}
	}
	// A segment with no work of its own goes with the next one, or else the one before.
	for i := len(placed) - 2; i >= 0; i-- {
		if placed[i] == nil {
			placed[i] = placed[i+1]
		}
	}
	for i := range placed {
		if placed[i] == nil {
			placed[i] = placed[i-1]
		}
	}
	return placed
}

// workOf returns where a segment's work went, or nil if it did none.
func (l *ledger) workOf(segment *work, turn []*work, end ending) *work {
	c, committed := l.Checkout, l.committedAfter(segment)
	workedHere := end.isFresh || slices.ContainsFunc(end.made, func(e git.Move) bool { return e.Branch == c.Branch })
	if l.isHere(segment) {
		switch last := len(end.made) - 1; {
		case segment.uncommitted && !workedHere && !committed && last >= 0 && !c.IsTrunk(end.made[last].Branch):
			// One command took the edits to a branch, committed them and came back.
			branch := end.made[last].Branch
			topic, _ := topicOf(branch, c.branchLog(branch))
			if topic == unknownTopic {
				topic = digest(branch)
			}
			return l.add(end.made[last].Commit, branch, topic)
		case end.isFresh && segment.head != c.Head && c.OwnHead:
			// What the turn left uncommitted may be a stray file that no commit will ever carry.
			end.present.link(c.Head, "")
		case !segment.uncommitted && !committed && !end.isFresh:
			return nil
		}
		return end.present
	}
	if !segment.uncommitted && !committed {
		return nil
	}
	// Edits that were not committed where they began may have come along to this branch.
	stayed := segment.branch == "" || c.repo().Ref("refs/heads/"+segment.branch) == segment.head
	editedHere := slices.ContainsFunc(turn, func(w *work) bool { return l.isHere(w) && w.uncommitted })
	fromTrunk := segment.topic == "" && slices.ContainsFunc(turn, l.isHere)
	if stayed && !committed && segment.worktree == c.Root && (fromTrunk || workedHere && !editedHere && c.Topic != "") {
		return end.present
	}
	return l.leaveBehind(segment)
}

func (l *ledger) isHere(w *work) bool {
	c := l.Checkout
	return w.worktree == c.Root && w.topic == c.Topic && (w.topic != "" || w.branch == c.Branch)
}

// committedAfter reports whether a segment's topic gained a commit after the segment began.
func (l *ledger) committedAfter(segment *work) bool {
	later := l.work[slices.Index(l.work, segment):]
	head := slices.IndexFunc(later, func(w *work) bool { return w.stamp == segment.head })
	return segment.topic != "" && slices.ContainsFunc(later[head+1:], func(w *work) bool {
		return w.topic == segment.topic && w.isCommit()
	})
}

// leaveBehind settles a segment on a branch that is no longer checked out here.
// Its lines cannot be seen, so it becomes an empty draft.
func (l *ledger) leaveBehind(segment *work) *work {
	w := l.add(strings.Replace(segment.stamp, provisionalInfix, "+", 1), segment.branch, segment.topic)
	w.time, w.worktree = segment.time, segment.worktree
	return w
}
