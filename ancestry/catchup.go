package ancestry

import (
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// catchUp applies the Catch up rule: the commits that a known topic gained
// between two calls become its work. HEAD's reflog has them even after the
// branch is deleted. It returns the commits made since the last call, on any branch.
func (l *ledger) catchUp() (made []git.Move) {
	c, cursor := l.Checkout, &l.log
	version := c.headVersion()
	if version == cursor.Version {
		return nil
	}
	log := c.Repo().HeadLog(c.Branch)
	topics := map[string]branchIdentity{}
	for _, entry := range log[l.firstUnread(log):] {
		if !entry.IsCommit() {
			continue
		}
		// No branch may lead to this commit any more, yet it may carry a draft.
		l.clone.Queue = append(l.clone.Queue, entry.Commit)
		made = append(made, entry)
		branch, isKnown := topics[entry.Branch]
		if !isKnown {
			branch = l.branchIdentity(entry.Branch)
			topics[entry.Branch] = branch
		}
		if topic := branch.at(entry.Time); topic != "" {
			l.add(entry.Commit, entry.Branch, topic)
		}
	}
	cursor.Version, cursor.Count = version, len(log)
	if len(log) > 0 {
		last := log[len(log)-1]
		cursor.Last, cursor.Time = digest(last.Commit, last.Message), last.Time
	}
	return made
}

func (l *ledger) firstUnread(log []git.Move) int {
	cursor := l.log
	if cursor.Version == "" {
		// On the first call, start where this worktree's first turn began.
		if i := slices.IndexFunc(l.work, func(w *work) bool { return w.worktree == l.Checkout.Root && w.isProvisional() }); i >= 0 {
			return 1 + slices.IndexFunc(log, func(e git.Move) bool { return e.Commit == l.work[i].head })
		}
		return len(log)
	}
	if n := cursor.Count; n > 0 && n <= len(log) && digest(log[n-1].Commit, log[n-1].Message) == cursor.Last {
		return n
	}
	// Entries have expired, so the count is of no use.
	if i := slices.IndexFunc(log, func(e git.Move) bool { return e.Time >= cursor.Time }); i >= 0 {
		return i
	}
	return len(log)
}

// A branchIdentity says which known topic a branch name meant at a given time.
type branchIdentity struct {
	current, earlier string
	created          int64
}

func (b branchIdentity) at(time int64) string {
	if b.created > 0 && time >= b.created {
		return b.current
	}
	return b.earlier
}

func (l *ledger) branchIdentity(branch string) (b branchIdentity) {
	if l.Checkout.IsTrunk(branch) {
		return b
	}
	l.read("topic <> '' AND branch = ?2", branch)
	var topic string
	topic, b.created = topicOf(branch, l.Checkout.branchLog(branch))
	for _, w := range l.work {
		if w.topic == topic {
			b.current = topic
		} else if w.branch == branch {
			b.earlier = w.topic
		}
	}
	return b
}

// catchUpElsewhere does the same for a known topic whose tip moved in another worktree.
func (l *ledger) catchUpElsewhere(branch, tip string) {
	l.readUnreachable()
	if l.byStamp[tip] != nil || !slices.ContainsFunc(l.work, func(w *work) bool { return w.branch == branch && w.topic != "" }) {
		return
	}
	log := l.Checkout.branchLog(branch)
	identity := l.branchIdentity(branch)
	start := len(log)
	for start > 0 && log[start-1].IsCommit() && l.byStamp[log[start-1].Commit] == nil {
		start--
	}
	for _, entry := range log[start:] {
		if topic := identity.at(entry.Time); topic != "" {
			l.add(entry.Commit, branch, topic)
		}
	}
}
