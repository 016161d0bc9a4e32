package trace

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// Unseen counts the sessions of a period of which this checkout sees nothing.
func Unseen(ctx context.Context, w *workspace.Workspace, since, until string) (int, error) {
	p, err := w.Project(ctx)
	if err != nil {
		return 0, err
	}
	filter := query.Filter{Project: p.ID, Kinds: []index.Kind{index.Prompt, index.Edit}}
	if err := workspace.Within(&filter, since, until); err != nil {
		return 0, err
	}
	all, err := query.Tally(ctx, w.Index, filter, query.BySession)
	// If git fails, the filter shows everything.
	scope, _ := workspace.Visible(ctx, p)
	filter.Visibility = scope.Visibility
	seen, seenErr := query.Tally(ctx, w.Index, filter, query.BySession)
	return len(all) - len(seen), cmp.Or(err, seenErr)
}

// Unlisted counts the commits of a period on the local branches, and those of them that none of some sessions has.
// Outside git, and past the limit of a log, both are zero.
func Unlisted(ctx context.Context, w *workspace.Workspace, since, until string, listed []Logged) (unlisted, all int) {
	var period query.Filter
	t, err := open(ctx, w)
	if err != nil || workspace.Within(&period, since, until) != nil {
		return 0, 0
	}
	ids, err := t.repo().Between(ctx, period.Since, cmp.Or(period.Until, time.Now()), nil, maxLogged)
	if err != nil || len(ids) == maxLogged {
		return 0, 0
	}
	has := map[string]bool{}
	for _, s := range listed {
		for _, c := range s.Commits {
			has[c.SHA] = true
		}
	}
	all = len(ids)
	return len(slices.DeleteFunc(ids, func(id string) bool { return has[id] })), all
}
