package ancestry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// A timeline is where one branch has pointed, as far as the repository still knows.
type timeline struct {
	isTrunk bool
	topic   string
	created int64
	tip     string
	// own are the commits made on a topic; pointed are a branch's known positions. Both are oldest first.
	own, pointed []git.Move
	// isWhole is set once a trunk's positions go back to its root.
	isWhole bool
}

// PastWork returns the work for a row from the past, which names a branch and a time but no commit.
// Pass it to [Project.Import] before storing the row. The stamp is "" if the repository knows nothing of that time.
//
// On a branch that is gone, the work is the session's edits, and it is seen wherever their lines have arrived.
// It stands on the trunk as that was when the session began.
func (p *Project) PastWork(ctx context.Context, session, branch string, began, at time.Time, edits []Edit) (Work, error) {
	work, err := p.workAt(ctx, branch, at)
	if work.Stamp != "" || err != nil || p.timelines[branch] == nil || p.timelines[branch].isTrunk {
		return work, err
	}
	for _, trunk := range p.trunks {
		base, err := p.workAt(ctx, trunk, began)
		if base.Stamp != "" || err != nil {
			return pastWork(base.Stamp, session, branch, at, edits), err
		}
	}
	return Work{}, nil
}

// workAt returns the commit that a trunk pointed at by a time. For a topic it returns the next commit made there, or else the last.
func (p *Project) workAt(ctx context.Context, branch string, at time.Time) (Work, error) {
	if p.Checkout.GitDir == "" || branch == "" || branch == "HEAD" {
		return Work{}, nil
	}
	t, err := p.timeline(ctx, branch)
	if err != nil {
		return Work{}, err
	}
	record := Record{Branch: branch, Topic: t.topic, Time: at.UnixMilli()}
	after := func(log []git.Move) int {
		return sort.Search(len(log), func(i int) bool { return log[i].Time > at.Unix() })
	}
	switch {
	case t.isTrunk:
		if after(t.pointed) == 0 {
			err = t.readHistory(ctx, p.Checkout.Repo())
		}
		if len(t.pointed) == 0 || err != nil {
			return Work{}, err
		}
		record.Stamp = t.pointed[max(after(t.pointed)-1, 0)].Commit
	case at.Unix() < t.created && len(t.own) > 0 && t.own[0].Time >= t.created:
		// The name was another branch's then.
		return Work{}, nil
	case len(t.own) > 0:
		record.Stamp = t.own[min(after(t.own), len(t.own)-1)].Commit
		if at.Unix() < t.created {
			record.Topic = ""
		}
	case t.topic != "" && at.Unix() >= t.created:
		// The topic has no commit yet, and its fork point would show the row to every sibling.
		record.Stamp = t.pointed[max(after(t.pointed)-1, 0)].Commit
		if t.pointed[len(t.pointed)-1].Time <= t.created {
			record.Stamp += "+" + digest(t.topic, "")
		}
	default:
		return Work{}, nil
	}
	return Work{Stamp: record.Stamp, Records: []Record{record}}, nil
}

// readHistory fills in a trunk's positions from before its reflog, which knows when it really moved.
func (t *timeline) readHistory(ctx context.Context, repo git.Repo) error {
	if t.isWhole {
		return nil
	}
	history, err := repo.FirstParents(ctx, t.tip, nil)
	if err != nil {
		return err
	}
	log := t.pointed
	history = slices.DeleteFunc(history, func(e git.Move) bool { return len(log) > 0 && e.Time >= log[0].Time })
	for i := len(history) - 2; i >= 0; i-- {
		// A commit is no later than its child, whatever its date says.
		history[i].Time = min(history[i].Time, history[i+1].Time)
	}
	t.pointed, t.isWhole = slices.Concat(history, log), true
	return nil
}

func (p *Project) timeline(ctx context.Context, branch string) (*timeline, error) {
	if t := p.timelines[branch]; t != nil {
		return t, nil
	}
	c := p.Checkout
	if p.timelines == nil {
		p.timelines, p.headLog = map[string]*timeline{}, c.Repo().HeadLog(c.Branch)
		p.trunks = c.trunkNames()
	}
	t := &timeline{pointed: c.branchLog(branch), tip: c.Repo().Ref("refs/heads/" + branch)}
	if t.tip == "" {
		t.tip = c.Repo().Ref("refs/remotes/origin/" + branch)
	}
	if t.isTrunk = slices.Contains(p.trunks, branch); !t.isTrunk {
		if err := p.readTopic(ctx, branch, t); err != nil {
			return nil, err
		}
	}
	p.timelines[branch] = t
	return t, nil
}

func (p *Project) readTopic(ctx context.Context, branch string, t *timeline) error {
	c := p.Checkout
	if topic, created := topicOf(branch, t.pointed); topic != unknownTopic {
		t.topic, t.created = topic, created
	}
	made := slices.Concat(t.pointed, lists.Keep(p.headLog, func(e git.Move) bool { return e.Branch == branch }))
	made = slices.DeleteFunc(made, func(e git.Move) bool { return !e.IsCommit() })
	var ids []string
	for _, entry := range made {
		ids = append(ids, entry.Commit)
	}
	present, err := c.Repo().Existing(ctx, ids)
	if err != nil {
		return fmt.Errorf("look for the commits of %s: %w", branch, err)
	}
	made = slices.DeleteFunc(made, func(e git.Move) bool { return !slices.Contains(present, e.Commit) })
	unmerged, err := c.Repo().FirstParents(ctx, t.tip, c.trunkTips())
	if err != nil {
		return fmt.Errorf("list the commits of %s: %w", branch, err)
	}
	t.own = slices.Concat(made, unmerged)
	slices.SortStableFunc(t.own, func(a, b git.Move) int { return cmp.Compare(a.Time, b.Time) })
	return nil
}

// HasKnown reports whether the repository has or had a topic branch of that name.
func (c Checkout) HasKnown(branch string) bool {
	if c.GitDir == "" || branch == "HEAD" || c.IsTrunk(branch) {
		return false
	}
	if c.Repo().Ref("refs/heads/"+branch) != "" || c.Repo().Ref("refs/remotes/origin/"+branch) != "" {
		return true
	}
	return slices.ContainsFunc(c.Repo().HeadLog(c.Branch), func(e git.Move) bool {
		return e.Branch == branch || strings.HasPrefix(e.Message, "merge "+branch+":")
	})
}
