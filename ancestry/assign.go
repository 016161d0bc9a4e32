package ancestry

import (
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// A turnEnd is the state of the worktree when a turn is finalized.
type turnEnd struct {
	// present is the work that the worktree stands for now. isFresh is set if that has new uncommitted lines.
	present *work
	isFresh bool
	// commits are those made since the last call, on any branch.
	commits []git.Move
}

// workedOn reports whether the turn left new lines in the worktree, or committed on a branch.
func (end turnEnd) workedOn(branch string) bool {
	return end.isFresh || slices.ContainsFunc(end.commits, func(commit git.Move) bool { return commit.Branch == branch })
}

// assign applies the Turn rule, and returns the final work for each of a turn's segments.
// A turn has one segment for each HEAD, branch and worktree that its hooks saw.
// It is stamped as one unit, where it did its work, and is split only if it worked on two branches.
func (l *ledger) assign(segments []*work, end turnEnd) []*work {
	if len(segments) == 0 {
		return nil
	}
	finals := make([]*work, len(segments))
	for i, segment := range segments {
		if l.isHere(segment) {
			finals[i] = l.workHere(segment, end)
		} else {
			finals[i] = l.workElsewhere(segment, segments, end)
		}
	}
	last := len(finals) - 1
	if didNoWork := !slices.ContainsFunc(finals, func(w *work) bool { return w != nil }); didNoWork {
		finals[last] = end.present
		if !slices.ContainsFunc(segments, l.isHere) {
			finals[last] = l.leaveBehind(segments[last])
		}
	}
	// A segment with no work of its own goes with the next one, or else the one before.
	for i := last - 1; i >= 0; i-- {
		if finals[i] == nil {
			finals[i] = finals[i+1]
		}
	}
	for i := range finals {
		if finals[i] == nil {
			finals[i] = finals[i-1]
		}
	}
	return finals
}

// workHere returns the work of a segment on the branch that is still checked out, or nil if it did none.
func (l *ledger) workHere(segment *work, end turnEnd) *work {
	c := l.Checkout
	hasEdited, hasCommitted := segment.uncommitted, l.committedAfter(segment)
	if !hasEdited && !hasCommitted && !end.isFresh {
		return nil
	}
	leftNoWork := hasEdited && !hasCommitted && !end.workedOn(c.Branch)
	// The commits since the last call may all be from before the turn.
	last := len(end.commits) - 1
	mayHaveMoved := leftNoWork && last >= 0 && !c.IsTrunk(end.commits[last].Branch)
	if mayHaveMoved && c.Repo().HeadMovedSince(time.UnixMilli(segment.time)) && !l.isUncommitted(segment) {
		// One command took the edits to a branch, committed them and came back.
		commit := end.commits[last]
		topic, _ := topicOf(commit.Branch, c.branchLog(commit.Branch))
		if topic == unknownTopic {
			topic = digest(commit.Branch)
		}
		return l.add(commit.Commit, commit.Branch, topic)
	}
	if end.isFresh && segment.head != c.Head && c.OwnHead {
		// The turn committed. What it left uncommitted may be a stray file that no commit will ever carry.
		end.present.link(c.Head, "")
	}
	return end.present
}

// isUncommitted reports whether the worktree has a segment's lines. They are not new there if an earlier turn left the same ones.
func (l *ledger) isUncommitted(segment *work) bool {
	change, _ := l.editedIn(segment)
	return change.HalfIn(l.worktree.Dirty)
}

// workElsewhere returns the work of a segment on another branch or in another worktree, or nil if it did none.
func (l *ledger) workElsewhere(segment *work, turn []*work, end turnEnd) *work {
	switch {
	case l.committedAfter(segment):
		return l.leaveBehind(segment)
	case !segment.uncommitted:
		return nil
	case l.editsCameAlong(segment, turn, end):
		return end.present
	}
	return l.leaveBehind(segment)
}

// editsCameAlong reports whether a segment's uncommitted edits were taken to the present branch by a switch.
func (l *ledger) editsCameAlong(segment *work, turn []*work, end turnEnd) bool {
	c := l.Checkout
	branchHasMoved := segment.branch != "" && c.Repo().Ref("refs/heads/"+segment.branch) != segment.head
	if branchHasMoved || segment.worktree != c.Root {
		return false
	}
	if segment.isOnTrunk() && slices.ContainsFunc(turn, l.isHere) {
		return true
	}
	// Work on this topic that no edit here explains must be those edits.
	editedHere := slices.ContainsFunc(turn, func(w *work) bool { return l.isHere(w) && w.uncommitted })
	return c.Topic != "" && end.workedOn(c.Branch) && !editedHere
}

// isHere reports whether work is from this worktree and its present branch.
func (l *ledger) isHere(w *work) bool {
	return w.worktree == l.Checkout.Root && w.isOn(l.Checkout.Branch, l.Checkout.Topic)
}

// isOn compares a topic by its identity, and a trunk by its name.
func (w *work) isOn(branch, topic string) bool {
	return w.topic == topic && (topic != "" || w.branch == branch)
}

// committedAfter reports whether a segment's topic gained a commit after the segment began.
func (l *ledger) committedAfter(segment *work) bool {
	later := l.work[slices.Index(l.work, segment):]
	head := slices.IndexFunc(later, func(w *work) bool { return w.stamp == segment.head })
	return segment.topic != "" && slices.ContainsFunc(later[head+1:], func(w *work) bool {
		return w.topic == segment.topic && w.isCommit()
	})
}

// leaveBehind finalizes a segment on a branch that is no longer checked out here.
// Its lines cannot be seen, so it becomes an empty draft.
func (l *ledger) leaveBehind(segment *work) *work {
	w := l.add(strings.Replace(segment.stamp, provisionalInfix, "+", 1), segment.branch, segment.topic)
	w.time, w.worktree = segment.time, segment.worktree
	return w
}
