package ancestry

import (
	"context"
	"slices"
	"strings"
)

// An ending is how the worktree stands when a turn is settled.
type ending struct {
	present *work
	// isFresh is set when there are new uncommitted lines.
	isFresh bool
	made    []logEntry
}

// homes applies the Turn rule. A turn has one segment for each place that its
// hooks saw. It is settled as one unit, where it did its work, and is split
// only where it worked on two branches.
func (l *ledger) homes(ctx context.Context, segments []*work, end ending) []*work {
	if len(segments) == 0 {
		return nil
	}
	homes := make([]*work, len(segments))
	for i, segment := range segments {
		homes[i] = l.home(ctx, segment, segments, end)
	}
	if last := len(homes) - 1; !slices.ContainsFunc(homes, func(home *work) bool { return home != nil }) {
		if homes[last] = end.present; !slices.ContainsFunc(segments, l.isHere) {
			homes[last] = l.leaveBehind(segments[last])
		}
	}
	// A segment with no work of its own goes with the next one, or else the one before.
	for i := len(homes) - 2; i >= 0; i-- {
		if homes[i] == nil {
			homes[i] = homes[i+1]
		}
	}
	for i := range homes {
		if homes[i] == nil {
			homes[i] = homes[i-1]
		}
	}
	return homes
}

// home returns where a segment's work went, or nil if it did none.
func (l *ledger) home(ctx context.Context, segment *work, turn []*work, end ending) *work {
	c, committed := l.Checkout, l.committedAfter(segment)
	workedHere := end.isFresh || slices.ContainsFunc(end.made, func(e logEntry) bool { return e.branch == c.Branch })
	if l.isHere(segment) {
		switch last := len(end.made) - 1; {
		case segment.uncommitted && !workedHere && !committed && last >= 0 && !c.isTrunk(ctx, end.made[last].branch):
			// One command took the edits to a branch, committed them and came back.
			branch := end.made[last].branch
			topic, _ := topicOf(branch, c.reflog(ctx, "refs/heads/"+branch))
			if topic == unknownTopic {
				topic = digest(branch)
			}
			return l.add(end.made[last].commit, branch, topic)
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
	stayed := segment.branch == "" || c.readRef(ctx, "refs/heads/"+segment.branch) == segment.head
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
	w := l.add(strings.Replace(segment.stamp, provisionalMark, "+", 1), segment.branch, segment.topic)
	w.time, w.worktree = segment.time, segment.worktree
	return w
}
