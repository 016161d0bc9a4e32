// Package stats counts what the store has.
package stats

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

const activityDays, maxFiles = 30, 10

// Stats are the counts for a whole store.
type Stats struct {
	Store     string `json:"store"`
	SizeBytes int64  `json:"size_bytes"`
	TextBytes int64  `json:"text_bytes"`
	Rows      int    `json:"rows"`
	Spooled   int    `json:"spooled"`
	Sessions  int    `json:"sessions"`
	// Guides counts the guides and briefings that hooks have given to an agent.
	Guides int `json:"guides"`
	// Files are those of this project with the most edits.
	Files    []Count `json:"files"`
	Kinds    []Count `json:"kinds"`
	Projects []Count `json:"projects"`
	// Activity has the last 30 days, oldest first.
	Activity []Count `json:"activity"`
}

// A Count is the rows of one kind, project, file or day.
type Count struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
}

// Measure counts the whole store.
func Measure(ctx context.Context, w *workspace.Workspace) (Stats, error) {
	s := Stats{Store: w.Store, SizeBytes: w.Index.Size(), Spooled: len(spool.Beside(w.Store).Names())}
	edits, err := w.ProjectFilter(ctx, false)
	if err != nil {
		return s, err
	}
	edits.Kinds = []index.Kind{index.Edit}
	today := time.Now()
	groups := map[query.Dimension][]query.Group{}
	for by, filter := range map[query.Dimension]query.Filter{
		query.ByKind:    {Kinds: index.Kinds()},
		query.ByProject: {Kinds: index.Kinds()},
		query.ByDay:     {Kinds: index.Kinds(), Since: today.AddDate(0, 0, -activityDays)},
		query.BySession: {InSession: true},
		query.ByPath:    edits,
	} {
		groups[by], err = query.Tally(ctx, w.Index, filter, by)
		if err != nil {
			return s, fmt.Errorf("count the rows: %w", err)
		}
	}
	for _, kind := range groups[query.ByKind] {
		s.Rows += kind.Rows
		s.TextBytes += kind.Bytes
	}
	s.Kinds = largestFirst(groups[query.ByKind])
	s.Projects = largestFirst(groups[query.ByProject])
	s.Activity = everyDay(groups[query.ByDay], today)
	s.Sessions = len(groups[query.BySession])
	files := largestFirst(groups[query.ByPath])
	s.Files = files[:min(len(files), maxFiles)]
	s.Guides, err = state.GuidesGiven(ctx, w.Index)
	return s, err
}

// everyDay also lists the days without rows.
func everyDay(days []query.Group, today time.Time) (counts []Count) {
	rowsOn := map[string]int{}
	for _, day := range days {
		rowsOn[day.Key] = day.Rows
	}
	for back := activityDays - 1; back >= 0; back-- {
		date := today.AddDate(0, 0, -back).Format(time.DateOnly)
		counts = append(counts, Count{date, rowsOn[date]})
	}
	return counts
}

func largestFirst(groups []query.Group) []Count {
	counts := make([]Count, len(groups))
	for i, g := range groups {
		counts[i] = Count{g.Key, g.Rows}
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(b.Rows-a.Rows, cmp.Compare(a.Name, b.Name)) })
	return counts
}
