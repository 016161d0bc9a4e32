package ancestry

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// showOwnTopic shows the work of the checkout's topic, except what a reset has dropped.
// It returns the files that the answer depends on.
func (l *ledger) showOwnTopic(ctx context.Context, g *graph) (watched []string, err error) {
	c := l.Checkout
	own := lists.Without(l.work, func(w *work) bool { return w.topic == "" || w.topic != c.Topic || g.shows(w.stamp) })
	var dropped []string
	if len(own) > 0 {
		dropped, err = c.droppedByReset(ctx)
	}
	isDropped := func(w *work) bool {
		return slices.Contains(dropped, w.head) || slices.ContainsFunc(w.links, func(link Link) bool {
			return link.Identity != "" && slices.Contains(dropped, link.Target)
		})
	}
	var dirty lines.Set
	if err == nil && slices.ContainsFunc(own, isDropped) {
		// A soft or mixed reset leaves the lines in the worktree.
		var change *lines.Change
		change, err = c.Repo().Uncommitted(ctx, c.Head, nil)
		if err == nil {
			dirty, watched = change.All(), slices.Collect(maps.Values(change.Paths))
		}
	}
	for _, w := range own {
		if err != nil || !isDropped(w) || w.lines.HalfIn(dirty) {
			g.show(w.stamp, reason{rule: ruleOwnTopic})
		}
	}
	return watched, err
}

// droppedByReset returns the commits that the branch had before a reset, and no longer has.
func (c Checkout) droppedByReset(ctx context.Context) ([]string, error) {
	var dropped []string
	log := c.branchLog(c.Branch)
	for i, entry := range log {
		if i == 0 || !strings.HasPrefix(entry.Message, "reset: ") {
			continue
		}
		commits, err := c.Repo().History(ctx, []string{log[i-1].Commit}, []string{entry.Commit, c.Head})
		if err != nil {
			return nil, err
		}
		dropped = append(dropped, commits...)
	}
	return dropped, nil
}
