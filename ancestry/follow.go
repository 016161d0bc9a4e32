package ancestry

import (
	"slices"
	"time"
)

// abandonedAfter is how long an unfinished turn's edits stay private to its worktree.
const abandonedAfter = time.Hour

// fallsBack applies the Fall back rule: on a trunk, a draft that no commit
// carries goes with its HEAD, unless it is still uncommitted in another worktree.
func (l *ledger) fallsBack(w *work) bool {
	if w.isCommit() || len(w.links) > 0 {
		return false
	}
	isRunning := w.isProvisional() && !w.turn.isPostponed
	if isRunning && time.Since(time.UnixMilli(w.time)) > abandonedAfter {
		return true
	}
	return !w.uncommitted || w.worktree == l.Checkout.Root || !w.worktreeExists()
}

// follow applies the Follow rule to one topic's work. Work that has no lines,
// or that no commit carries, goes with the next work. Work without lines goes
// with the previous work if no later work has any.
func (l *ledger) follow(g *graph, topic []*work) {
	// The topic is read newest first. trailing is the work at its end that has no lines, and waits for earlier work to go with.
	var next *work
	var trailing []*work
	hasLaterLines := false
	for _, w := range slices.Backward(topic) {
		isEmpty := len(w.lines) == 0
		isUncarriedDraft := !w.isCommit() && len(w.links) == 0
		if next != nil && (isEmpty || isUncarriedDraft) {
			g.goesWith(w, next.stamp, ruleFollow)
		}
		isTalkSoFar := w.isProvisional() && !w.uncommitted
		if head := l.byStamp[w.head]; isTalkSoFar && head != nil && head.topic == w.topic {
			g.goesWith(w, w.head, ruleFollow)
		}
		if !isEmpty || w.isCommit() {
			next = w
			for _, later := range trailing {
				g.goesWith(later, w.stamp, ruleFollow)
			}
			trailing = trailing[:0]
		}
		hasLines := !isEmpty && !l.isCancelled(w)
		hasLaterLines = hasLaterLines || hasLines
		if !hasLaterLines {
			trailing = append(trailing, w)
		}
	}
}

// isCancelled reports whether later work did nothing but remove this work's lines.
func (l *ledger) isCancelled(w *work) bool {
	return slices.ContainsFunc(w.links, func(link Link) bool {
		later := l.byStamp[link.Target]
		isOverwrite := link.Identity == "" && later != nil && later.stamp != w.head
		return isOverwrite && later.lines != nil && len(later.lines) == 0
	})
}
