package upkeep

import (
	"context"
	"errors"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/documents"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/text/hint"
	"github.com/backtrail-dev/backtrail/internal/text/when"
	"github.com/backtrail-dev/backtrail/query"
)

// A ForgetRequest selects rows to remove: IDs, and the rows that match all of the other fields.
type ForgetRequest struct {
	IDs                     []string
	Session, Source, Before string
	// Project selects all of this project's rows.
	Project bool
}

// A Removal is what forget or prune would remove.
type Removal struct {
	ByKind map[index.Kind]int
	// Blanked counts the snapshots that may quote a removed row.
	Blanked int

	ids, blank []string
	isProject  bool
	// earliest is the time of each project's oldest forgotten row.
	earliest map[string]time.Time
}

// Rows returns how many rows and snapshots would be removed.
func (r Removal) Rows() int { return len(r.ids) }

func (r *Removal) add(row index.Row) {
	if r.ByKind == nil {
		r.ByKind = map[index.Kind]int{}
	}
	r.ByKind[row.Kind]++
	r.ids = append(r.ids, row.ID)
}

// PlanForget finds the rows of a request, on every branch, and changes nothing.
func PlanForget(ctx context.Context, w *workspace.Workspace, request ForgetRequest) (Removal, error) {
	var plan Removal
	earliest, chosen := map[string]time.Time{}, map[string]bool{}
	add := func(row index.Row) {
		if chosen[row.ID] {
			return
		}
		chosen[row.ID] = true
		plan.add(row)
		if since, seen := earliest[row.Project]; row.Kind != index.Snapshot && (!seen || row.Time.Before(since)) {
			earliest[row.Project] = row.Time
		}
	}
	for _, id := range request.IDs {
		row, err := query.Get(ctx, w.Index, id)
		if err != nil {
			return plan, err
		}
		add(row)
	}
	narrowed := request.Session+request.Source+request.Before != ""
	plan.isProject = request.Project && !narrowed
	if narrowed || request.Project {
		if err := eachMatch(ctx, w, request, add); err != nil {
			return plan, err
		}
	} else if len(request.IDs) == 0 {
		return plan, hint.With(errors.New("nothing is selected"), "give ids, --session, --source, --before or --project")
	}
	for project, since := range earliest {
		for later, err := range query.All(ctx, w.Index, query.Filter{Project: project, Kinds: []index.Kind{index.Snapshot}, Since: since}) {
			if err != nil {
				return plan, err
			}
			if later.Text != "" && !chosen[later.ID] {
				plan.blank = append(plan.blank, later.ID)
			}
		}
	}
	plan.Blanked, plan.earliest = len(plan.blank), earliest
	return plan, nil
}

// eachMatch calls visit with the rows that a request's session, source and time select together.
func eachMatch(ctx context.Context, w *workspace.Workspace, request ForgetRequest, visit func(index.Row)) error {
	p, err := w.Project(ctx)
	if err != nil {
		return err
	}
	filter := query.Filter{Project: p.ID, Kinds: index.Kinds()}
	isSelected := func(index.Row) bool { return true }
	if request.Source != "" {
		isSelected = documents.Select(w, p.Checkout, request.Source, &filter)
	}
	if request.Before != "" {
		filter.Until, _, err = when.Span(request.Before, time.Now())
	}
	if request.Session != "" && err == nil {
		if !request.Project {
			filter.Project = ""
		}
		filter.Session, err = w.SessionID(ctx, request.Session)
	}
	if err != nil {
		return err
	}
	for row, err := range query.All(ctx, w.Index, filter) {
		if err != nil {
			return err
		}
		if isSelected(row) {
			visit(row)
		}
	}
	return nil
}

// Remove carries out a plan, and rewrites the file so that no byte of the text remains.
func Remove(ctx context.Context, w *workspace.Workspace, plan Removal) error {
	// Snapshots go first, so that an interrupted run leaves rows by which to find them again.
	if err := w.Index.Blank(ctx, plan.blank); err != nil {
		return err
	}
	for project, since := range plan.earliest {
		if err := w.NoteForgotten(ctx, project, since); err != nil {
			return err
		}
	}
	if err := w.Index.Remove(ctx, plan.ids); err != nil {
		return err
	}
	if plan.isProject {
		p, err := w.Project(ctx)
		if err == nil {
			err = p.Forget()
		}
		if err != nil {
			return err
		}
	}
	return rewrite(ctx, w)
}

func rewrite(ctx context.Context, w *workspace.Workspace) error {
	if err := w.Compact(ctx); err != nil {
		return hint.With(err, "the rows are gone, but the file was not rewritten; run `backtrail prune` to finish")
	}
	return nil
}
