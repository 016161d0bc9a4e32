package ancestry

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// A timeline is where one branch has pointed, as far as the repository still knows.
type timeline struct {
	topic   string
	created int64
	// own are the commits made on a topic; pointed are all known positions. Both are oldest first.
	own, pointed []git.Move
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
	after := func(log []git.Move) int {
		return sort.Search(len(log), func(i int) bool { return log[i].Time > at.Unix() })
	}
	switch {
	case len(t.own) > 0:
		record.Stamp = t.own[min(after(t.own), len(t.own)-1)].Commit
	case len(t.pointed) > 0:
		record.Stamp = t.pointed[max(after(t.pointed)-1, 0)].Commit
		if record.Topic != "" && t.pointed[len(t.pointed)-1].Time <= t.created {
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
	log := c.branchLog(ctx, branch)
	tip := c.repo().Ref(ctx, "refs/heads/"+branch)
	if tip == "" {
		tip = c.repo().Ref(ctx, "refs/remotes/origin/"+branch)
	}
	// The reflog knows when the branch really moved. History fills in the time before it.
	history, _ := c.repo().FirstParents(ctx, tip, nil)
	t.pointed = slices.DeleteFunc(history, func(e git.Move) bool { return len(log) > 0 && e.Time >= log[0].Time })
	t.pointed = append(t.pointed, log...)
	if c.isTrunk(ctx, branch) {
		return t
	}
	if topic, created := topicOf(branch, log); topic != unknownTopic {
		t.topic, t.created = topic, created
	}
	made := slices.Concat(log, slices.DeleteFunc(c.repo().HeadLog(ctx, c.Branch), func(e git.Move) bool { return e.Branch != branch }))
	made = slices.DeleteFunc(made, func(e git.Move) bool { return !e.IsCommit() })
	var ids []string
	for _, entry := range made {
		ids = append(ids, entry.Commit)
	}
	present, _ := c.repo().Existing(ctx, ids)
	made = slices.DeleteFunc(made, func(e git.Move) bool { return !slices.Contains(present, e.Commit) })
	unmerged, _ := c.repo().FirstParents(ctx, tip, c.trunkTips(ctx))
	t.own = append(made, unmerged...)
	slices.SortStableFunc(t.own, func(a, b git.Move) int { return cmp.Compare(a.Time, b.Time) })
	return t
}
