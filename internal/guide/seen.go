package guide

import (
	"context"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/remedy"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// SeenBefore returns what fixed a failure's error in a visible earlier session,
// or "". It speaks only the first time that a session meets the error.
func SeenBefore(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, failure index.Row) (string, error) {
	if failure.Digest == "" {
		return "", nil
	}
	same := query.Filter{Project: p.ID, Kinds: []index.Kind{index.Failure}, Digest: failure.Digest}
	rows, err := query.Newest(ctx, w.Index, same, 50)
	elsewhere := lists.Without(rows, func(row index.Row) bool { return row.Session == failure.Session })
	if err != nil || len(elsewhere) == 0 || len(rows)-len(elsewhere) > 1 {
		return "", err
	}
	// Only now is git worth asking.
	scope, err := workspace.Visible(ctx, p)
	if err != nil {
		return "", err
	}
	same.Visibility, same.ExceptSession = scope.Visibility, failure.Session
	rows, err = query.Newest(ctx, w.Index, same, 20)
	if err != nil {
		return "", err
	}
	tried := map[string]bool{"": true}
	for _, earlier := range rows {
		if tried[earlier.Session] {
			continue
		}
		tried[earlier.Session], scope.Session, scope.Since = true, earlier.Session, earlier.Time
		following, err := query.Oldest(ctx, w.Index, scope, remedy.Reach)
		if err != nil {
			return "", err
		}
		if found, ok := remedy.Find(earlier, following); ok {
			return found.Describe(time.Now()), nil
		}
	}
	return "", nil
}
