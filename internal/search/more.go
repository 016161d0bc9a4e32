package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// findGrowing is find, in the order that [Request.Page] asks for.
func findGrowing(ctx context.Context, w *workspace.Workspace, request Request, filter query.Filter) (query.Result, error) {
	limit := request.Limit
	if request.Page == 0 || limit <= request.Page {
		return find(ctx, w, request, filter)
	}
	request.Limit = request.Page
	found, err := find(ctx, w, request, filter)
	if err != nil {
		return found, err
	}
	request.Limit = request.Depth
	deeper, err := find(ctx, w, request, filter)
	isShown := func(hit query.Hit) bool {
		return slices.ContainsFunc(found.Hits, func(shown query.Hit) bool {
			// Another ranking may choose another of some repeats to stand for them.
			return shown.ID == hit.ID || shown.Repeats > 1 && shown.Kind == hit.Kind &&
				cmp.Or(shown.Command, shown.Text) == cmp.Or(hit.Command, hit.Text)
		})
	}
	found.Hits = append(found.Hits, lists.Without(deeper.Hits, isShown)...)
	found.Hits = found.Hits[:min(len(found.Hits), limit)]
	return found, err
}

// unknownFilters names the filters that nothing can match.
func unknownFilters(ctx context.Context, w *workspace.Workspace, f query.Filter) []string {
	notices := []string{f.PeriodNotice()}
	if f.Client != "" && clients.Named(f.Client) == nil {
		notices = append(notices, "the clients are "+strings.Join(clients.Names(), ", "))
	}
	if f.Session != "" && !w.Index.HasSession(ctx, f.Session) {
		notices = append(notices, fmt.Sprintf("there is no session %q", f.Session))
	}
	if f.Branch != "" {
		// If this fails, there is only one notice fewer.
		if rows, err := query.Newest(ctx, w.Index, query.Filter{Project: f.Project, Branch: f.Branch}, 1); err == nil && len(rows) == 0 {
			notices = append(notices, fmt.Sprintf("nothing was recorded on a branch %q", f.Branch))
		}
	}
	return lists.NonEmpty(append(notices, w.EmptyNotice(ctx, f.Project))...)
}
