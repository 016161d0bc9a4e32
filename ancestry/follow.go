package ancestry

import (
	"slices"
	"strings"
	"time"
)

// abandonedAfter is how long an unsettled turn's edits stay private to its worktree.
const abandonedAfter = time.Hour

// fallsBack applies the Fall back rule: on a trunk, a draft that no commit
// carries goes with its HEAD, unless it is still uncommitted in another worktree.
func (l *ledger) fallsBack(w *work) bool {
	if w.isCommit() || len(w.links) > 0 {
		return false
	}
	if w.isProvisional() && !strings.HasPrefix(w.session, anyone) && time.Since(time.UnixMilli(w.time)) > abandonedAfter {
		return true
	}
	return !w.uncommitted || w.worktree == l.Checkout.Root || !w.worktreeExists()
}

// follow applies the Follow rule to one topic's work. Work that has no lines,
// or that no commit carries, goes with the next work. Work without lines goes
// with the previous work if no later work has any.
func (l *ledger) follow(g *graph, topic []*work) {
	var next *work
	var trailing []*work
	hasLaterLines := false
	for _, w := range slices.Backward(topic) {
		isEmpty := len(w.lines) == 0
		if next != nil && (isEmpty || !w.isCommit() && len(w.links) == 0) {
			g.goesWith(w, next.stamp, ruleFollow)
		}
		if head := l.byStamp[w.head]; w.isProvisional() && !w.uncommitted && head != nil && head.topic == w.topic {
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
		return link.Identity == "" && later != nil && later.lines != nil && len(later.lines) == 0 && later.stamp != w.head
	})
}
