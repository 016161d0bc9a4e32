package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// CountHidden counts the sessions of a period of which this checkout sees nothing.
func CountHidden(ctx context.Context, w *workspace.Workspace, since, until string) (int, error) {
	p, err := w.Project(ctx)
	if err != nil {
		return 0, err
	}
	filter := query.Filter{Project: p.ID, Kinds: []index.Kind{index.Prompt, index.Edit}}
	if err := filter.SetPeriod(since, until); err != nil {
		return 0, err
	}
	all, err := query.Tally(ctx, w.Index, filter, query.BySession)
	if err != nil {
		return 0, fmt.Errorf("count the sessions: %w", err)
	}
	// If git fails, the filter shows everything.
	scope, _ := workspace.Visible(ctx, p)
	filter.Visibility = scope.Visibility
	visible, err := query.Tally(ctx, w.Index, filter, query.BySession)
	if err != nil {
		return 0, fmt.Errorf("count the visible sessions: %w", err)
	}
	return len(all) - len(visible), nil
}

// CountUnlisted counts the commits that a log is about, and those of them that none of its entries has.
// Both are zero where git cannot say which commits those are, or there are too many.
func CountUnlisted(ctx context.Context, w *workspace.Workspace, request LogRequest, entries []LogEntry) (unlisted, all int) {
	blamer, err := blame.Open(ctx, w)
	if err != nil {
		return 0, 0
	}
	ids, err := commitsOf(ctx, w, blamer, request)
	if err != nil || len(ids) == maxLogCommits {
		return 0, 0
	}
	isListed := map[string]bool{}
	for _, entry := range entries {
		for _, commit := range entry.Commits {
			isListed[commit.SHA] = true
		}
	}
	all = len(ids)
	return len(slices.DeleteFunc(ids, func(id string) bool { return isListed[id] })), all
}

// commitsOf returns the commits of a range, or those of a period or a file on the local branches. Other logs have none.
func commitsOf(ctx context.Context, w *workspace.Workspace, blamer *blame.Blamer, request LogRequest) ([]string, error) {
	hasPeriodOrFile := request.Since != "" || request.File != ""
	switch {
	case request.Branch != "" || request.AllProjects:
		return nil, nil
	case request.Range != "" && !hasPeriodOrFile && request.Until == "":
		return blamer.Repo().Range(ctx, request.Range, maxLogCommits)
	case request.Range != "" || !hasPeriodOrFile:
		return nil, nil
	}
	var period query.Filter
	if err := period.SetPeriod(request.Since, request.Until); err != nil {
		return nil, err
	}
	var paths []string
	if request.File != "" {
		paths = []string{w.FileFilter(blamer.Project.Checkout, request.File)}
	}
	return blamer.Repo().Between(ctx, period.Since, cmp.Or(period.Until, time.Now()), paths, maxLogCommits)
}
