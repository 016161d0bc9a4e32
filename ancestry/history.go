package ancestry

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"
	"time"
)

// A timeline is where one branch has pointed, as far as the repository still knows.
type timeline struct {
	topic   string
	created int64
	// own are the commits made on a topic; pointed are all known positions. Both are oldest first.
	own, pointed []logEntry
}

// WorkAt returns the work for a row from the past, which names a branch and a
// time but no commit. Pass it to [Project.Import] before storing the row.
// The stamp is "" if the repository knows nothing of that branch.
//
// On a trunk it is the commit that the branch pointed at by then. On a topic
// it is the next commit made there, or else the last.
func (p *Project) WorkAt(ctx context.Context, branch string, at time.Time) Work {
	if p.Checkout.GitDir == "" || branch == "" || branch == "HEAD" {
		return Work{}
	}
	if p.timelines[branch] == nil {
		if p.timelines == nil {
			p.timelines = map[string]*timeline{}
		}
		p.timelines[branch] = p.Checkout.timeline(ctx, branch)
	}
	t := p.timelines[branch]
	record := Record{Branch: branch, Time: at.UnixMilli()}
	if at.Unix() >= t.created {
		record.Topic = t.topic
	}
	after := func(log []logEntry) int {
		return sort.Search(len(log), func(i int) bool { return log[i].time > at.Unix() })
	}
	switch {
	case len(t.own) > 0:
		record.Stamp = t.own[min(after(t.own), len(t.own)-1)].commit
	case len(t.pointed) > 0:
		record.Stamp = t.pointed[max(after(t.pointed)-1, 0)].commit
		if record.Topic != "" && t.pointed[len(t.pointed)-1].time <= t.created {
			// The topic has no commit yet, and its fork point would show the row to every sibling.
			record.Stamp += "+" + digest(t.topic, "")
		}
	default:
		return Work{}
	}
	return Work{Stamp: record.Stamp, Records: []Record{record}}
}

func (c Checkout) timeline(ctx context.Context, branch string) *timeline {
	t := &timeline{}
	log := c.reflog(ctx, "refs/heads/"+branch)
	tip := c.readRef(ctx, "refs/heads/"+branch)
	if tip == "" {
		tip = c.readRef(ctx, "refs/remotes/origin/"+branch)
	}
	// The reflog knows when the branch really moved. History fills in the time before it.
	t.pointed = slices.DeleteFunc(c.firstParents(ctx, tip), func(e logEntry) bool { return len(log) > 0 && e.time >= log[0].time })
	t.pointed = append(t.pointed, log...)
	if c.isTrunk(ctx, branch) {
		return t
	}
	if topic, created := topicOf(branch, log); topic != unknownTopic {
		t.topic, t.created = topic, created
	}
	made := slices.Concat(log, slices.DeleteFunc(c.headLog(ctx), func(e logEntry) bool { return e.branch != branch }))
	made = slices.DeleteFunc(made, func(e logEntry) bool { return !e.isCommit() })
	var ids []string
	for _, entry := range made {
		ids = append(ids, entry.commit)
	}
	present, _ := c.existing(ctx, ids)
	made = slices.DeleteFunc(made, func(e logEntry) bool { return !slices.Contains(present, e.commit) })
	t.own = append(made, c.firstParents(ctx, tip, c.trunkTips(ctx)...)...)
	slices.SortStableFunc(t.own, func(a, b logEntry) int { return cmp.Compare(a.time, b.time) })
	return t
}

// firstParents returns the history of tip that is not behind any of except, oldest first.
func (c Checkout) firstParents(ctx context.Context, tip string, except ...string) (log []logEntry) {
	if tip == "" {
		return nil
	}
	lines, _ := c.revList(ctx, append(excluding(except), tip), "--first-parent", "--timestamp", "--reverse")
	for _, line := range lines {
		seconds, commit, _ := strings.Cut(line, " ")
		log = append(log, logEntry{commit: commit, time: number(seconds)})
	}
	return log
}

func (c Checkout) trunkTips(ctx context.Context) (tips []string) {
	for _, name := range append([]string{c.defaultBranch(ctx)}, trunkNames...) {
		for _, prefix := range []string{"refs/heads/", "refs/remotes/origin/"} {
			if tip := c.readRef(ctx, prefix+name); tip != "" {
				tips = append(tips, tip)
			}
		}
	}
	return tips
}
