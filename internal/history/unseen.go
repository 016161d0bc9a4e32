package history

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/workspace"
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

// Unlisted counts the commits that a log is about, and those of them that none of its sessions has.
// Where git cannot say which those are, and past the limit of a log, both are zero.
func Unlisted(ctx context.Context, w *workspace.Workspace, request LogRequest, listed []Logged) (unlisted, all int) {
	t, err := open(ctx, w)
	if err != nil {
		return 0, 0
	}
	ids, err := t.commitsOf(request)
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

// commitsOf returns the commits of a range, or those of a period or a file on the local branches. Other logs have none.
func (t *tracer) commitsOf(request LogRequest) ([]string, error) {
	switch {
	case request.Branch != "" || request.AllProjects:
		return nil, nil
	case request.Range != "" && request.Since+request.Until+request.File == "":
		return t.repo().Range(t.ctx, request.Range, maxLogged)
	case request.Range != "" || request.Since+request.File == "":
		return nil, nil
	}
	var period query.Filter
	if err := workspace.Within(&period, request.Since, request.Until); err != nil {
		return nil, err
	}
	var paths []string
	if request.File != "" {
		paths = []string{t.w.FileFilter(t.p.Checkout, request.File)}
	}
	return t.repo().Between(t.ctx, period.Since, cmp.Or(period.Until, time.Now()), paths, maxLogged)
}
