package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/merges"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// An Entry is a pull request in a list.
type Entry struct {
	// Name is what [Read] takes.
	Name          string
	Number        int
	Title, Branch string
	// Time is that of its merge, or else of the last row on its branch.
	Time     time.Time
	IsMerged bool
}

// List returns the merges of the trunk, and the other branches that have recorded work, the newest first.
func List(ctx context.Context, w *workspace.Workspace, since, until string) (entries []Entry, err error) {
	p, err := w.Project(ctx)
	if err != nil || p.Checkout.Head == "" {
		return nil, err
	}
	period := query.Filter{Project: p.ID}
	if err := period.SetPeriod(since, until); err != nil {
		return nil, err
	}
	r, err := newResolver(ctx, w, blame.New(w, p))
	if err != nil {
		return nil, err
	}
	for _, m := range r.merged {
		t := ofMerge(m)
		name := t.base + ".." + t.tip
		if m.Number > 0 && r.merged.First(func(other merges.Merge) bool { return other.Number == m.Number }).ID == m.ID {
			name = fmt.Sprint("#", m.Number)
		}
		entries = append(entries, Entry{name, m.Number, cmp.Or(m.Title(), m.Subject), m.Branch, m.Time, true})
	}
	groups, err := query.Tally(ctx, w.Index, query.Filter{Project: p.ID, Kinds: []index.Kind{index.Prompt}}, query.ByBranch)
	if err != nil {
		return nil, fmt.Errorf("list the branches with recorded work: %w", err)
	}
	for _, g := range groups {
		tip := p.Checkout.Repo().TipOf(g.Key)
		isMerged := r.merged.First(func(m merges.Merge) bool { return ofMerge(m).tip == tip }).ID != ""
		if tip != "" && !isMerged && !r.isTrunk(g.Key) {
			entries = append(entries, Entry{Name: g.Key, Title: g.Key, Time: g.Last})
		}
	}
	entries = lists.Keep(entries, func(e Entry) bool {
		return !e.Time.Before(period.Since) && (period.Until.IsZero() || e.Time.Before(period.Until))
	})
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.Time.Compare(a.Time) })
	return entries, nil
}
