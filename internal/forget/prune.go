package forget

import (
	"context"
	"fmt"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/reach"
	"github.com/backtrail-dev/backtrail/internal/recorder"
	"github.com/backtrail-dev/backtrail/internal/remedy"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// pruneOrder is what prune gives up, the least missed first. Age alone removes
// only the first two groups. Notes, prompts and answers are never pruned.
var pruneOrder = [][]index.Kind{
	{index.Read},
	{index.Command, index.Snapshot},
	{index.Message, index.Edit, index.Task, index.Failure},
	{index.Doc, index.Summary, index.Reply, index.Plan},
}

// rowOverhead is about what a row takes besides its text, for estimating what a removal frees.
const rowOverhead = 250

// PlanPrune finds, in all projects, the reads, commands and snapshots older
// than age, and then whatever else must go for the store to fit maxSize, if that is not zero.
func PlanPrune(ctx context.Context, w *workspace.Workspace, age time.Duration, maxSize int64) (plan Removal, err error) {
	kinds, err := query.Tally(ctx, w.Index, query.Filter{Kinds: index.Kinds()}, query.ByKind)
	if err != nil {
		return plan, err
	}
	var weight, excess float64
	for _, kind := range kinds {
		weight += float64(kind.Bytes) + float64(kind.Rows)*rowOverhead
	}
	if size := w.Index.Size(); maxSize > 0 && size > maxSize {
		// Aim a little low, since the estimate is rough and tombstones take room.
		excess = weight * (1 - 0.95*float64(maxSize)/float64(size))
	}
	remedies, err := remedyCommands(ctx, w)
	if err != nil {
		return plan, err
	}
	cutoff := time.Now().Add(-age)
	take := func(filter query.Filter, onlyIfNeeded bool) error {
		source := ""
		for row, err := range query.All(ctx, w.Index, filter) {
			// Half a document would pass for a fresh copy.
			inDocument := row.Kind == index.Doc && row.Source == source
			if err != nil || onlyIfNeeded && excess <= 0 && !inDocument {
				return err
			}
			if remedies[row.ID] {
				continue
			}
			source = row.Source
			plan.add(row)
			excess -= float64(len(row.Text) + rowOverhead)
		}
		return nil
	}
	for _, group := range pruneOrder[:2] {
		if err := take(query.Filter{Kinds: group, Until: cutoff}, false); err != nil {
			return plan, err
		}
	}
	for i, group := range pruneOrder {
		filter := query.Filter{Kinds: group}
		if i < 2 {
			filter.Since = cutoff
		}
		if excess > 0 {
			if err := take(filter, true); err != nil {
				return plan, err
			}
		}
	}
	return plan, nil
}

// remedyCommands returns the IDs of the commands by which "Seen before" knows that a failure was fixed.
// They stay for as long as their failure does.
func remedyCommands(ctx context.Context, w *workspace.Workspace) (map[string]bool, error) {
	var failures []index.Row
	for row, err := range query.All(ctx, w.Index, query.Filter{Kinds: []index.Kind{index.Failure}, InSession: true}) {
		if err != nil {
			return nil, err
		}
		if row.Digest != "" {
			row.Text = ""
			failures = append(failures, row)
		}
	}
	needed := map[string]bool{}
	for _, failure := range failures {
		following, err := query.Oldest(ctx, w.Index, query.Filter{Session: failure.Session, Since: failure.Time}, remedy.Reach)
		if err != nil {
			return nil, err
		}
		if found, ok := remedy.Find(failure, following); ok {
			for _, id := range found.Runs {
				needed[id] = true
			}
		}
	}
	return needed, nil
}

// Prune removes what PlanPrune finds, again if the estimate fell short, and returns all that it removed.
func Prune(ctx context.Context, w *workspace.Workspace, age time.Duration, maxSize int64) (all Removal, err error) {
	// Free pages and an unmerged index are no reason to drop a row.
	if maxSize > 0 && w.Index.Size() > maxSize {
		if err := recorder.Compact(ctx, w); err != nil {
			return all, err
		}
	}
	all.ByKind = map[index.Kind]int{}
	for {
		plan, err := PlanPrune(ctx, w, age, maxSize)
		if err == nil {
			err = prune(ctx, w, plan.IDs)
		}
		if err == nil {
			err = collectWork(ctx, w)
		}
		if err == nil {
			err = rewrite(ctx, w)
		}
		if err != nil {
			return all, err
		}
		all.IDs = append(all.IDs, plan.IDs...)
		for kind, count := range plan.ByKind {
			all.ByKind[kind] += count
		}
		if plan.Rows() == 0 || maxSize == 0 || w.Index.Size() <= maxSize {
			return all, nil
		}
	}
}

func rewrite(ctx context.Context, w *workspace.Workspace) error {
	if err := recorder.Compact(ctx, w); err != nil {
		return hint.With(err, "the rows are gone, but the file was not rewritten; run `backtrail prune` to finish")
	}
	return nil
}

// collectWork removes the record of git work that no row needs any more.
func collectWork(ctx context.Context, w *workspace.Workspace) error {
	all := query.Filter{Kinds: index.Kinds()}
	started := time.Now()
	groups, err := query.Tally(ctx, w.Index, all, query.ByStamp)
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, group := range groups {
		used[group.Key] = true
	}
	// Work from the last hour may be about to get rows.
	return ancestry.Collect(ctx, w.Index.DB(), used, started.Add(-time.Hour))
}

func prune(ctx context.Context, w *workspace.Workspace, ids []string) error {
	if err := w.Index.Prune(ctx, ids); err != nil {
		return fmt.Errorf("remove the rows: %w", err)
	}
	return reach.Forget(ctx, w.Index)
}
