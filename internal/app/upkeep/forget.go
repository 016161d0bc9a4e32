package upkeep

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/documents"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/text/hint"
	"github.com/backtrail-dev/backtrail/internal/text/when"
	"github.com/backtrail-dev/backtrail/query"
)

// A ForgetRequest selects rows to remove: IDs, and the rows that match all of the other fields.
type ForgetRequest struct {
	IDs                               []string
	Session, Source, Before, Matching string
	// Document is a source exactly as it is stored, where Source is as a person names it.
	Document string
	// Project selects all of this project's rows.
	Project bool
}

// A Removal is what forget or prune would remove.
type Removal struct {
	ByKind map[index.Kind]int
	// Matches are the rows that were selected by their words.
	Matches []query.Hit
	workspace.Erasure
}

// Rows returns how many rows and snapshots would be removed.
func (r Removal) Rows() int { return len(r.IDs) }

func (r *Removal) add(row index.Row) {
	if r.ByKind == nil {
		r.ByKind = map[index.Kind]int{}
	}
	r.ByKind[row.Kind]++
	r.IDs = append(r.IDs, row.ID)
}

// PlanForget finds the rows of a request, on every branch, and changes nothing.
func PlanForget(ctx context.Context, w *workspace.Workspace, request ForgetRequest) (plan Removal, err error) {
	chosen, quoted := map[string]bool{}, newQuoted()
	add := func(row index.Row) {
		if !chosen[row.ID] {
			chosen[row.ID] = true
			plan.add(row)
			quoted.add(row)
		}
	}
	for _, id := range request.IDs {
		row, err := query.Get(ctx, w.Index, id)
		if err != nil {
			return plan, err
		}
		add(row)
	}
	narrowed := request.Session+request.Source+request.Document+request.Before+request.Matching != ""
	if !narrowed && !request.Project && len(request.IDs) == 0 {
		return plan, hint.With(errors.New("nothing is selected"), "give ids, --session, --source, --before, --matching or --project")
	}
	if narrowed || request.Project {
		p, err := w.Project(ctx)
		if err != nil {
			return plan, err
		}
		if !narrowed {
			plan.Whole = p.ID
		}
		plan.Matches, err = eachMatch(ctx, w, p, request, add)
		if err != nil {
			return plan, err
		}
	}
	err = quoted.fill(ctx, w, &plan.Erasure)
	plan.Blank = slices.DeleteFunc(plan.Blank, func(id string) bool { return chosen[id] })
	return plan, err
}

// eachMatch calls visit with the rows that a request's session, source, time and words select together.
func eachMatch(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, request ForgetRequest, visit func(index.Row)) (matches []query.Hit, err error) {
	filter := query.Filter{Project: p.ID, Source: request.Document, Kinds: index.Kinds()}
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
		return nil, err
	}
	if request.Matching != "" {
		matches, err = query.Matching(ctx, w.Index, request.Matching, filter)
		matches = slices.DeleteFunc(matches, func(hit query.Hit) bool { return !isSelected(hit.Row) })
		for _, hit := range matches {
			visit(hit.Row)
		}
		return matches, err
	}
	for row, err := range query.All(ctx, w.Index, filter) {
		if err != nil {
			return nil, err
		}
		if isSelected(row) {
			visit(row)
		}
	}
	return nil, nil
}

// Withdraw erases the rows of a project that came from another store and that it no longer sends. It returns how many there were.
func Withdraw(ctx context.Context, w *workspace.Workspace, project, origin string, isStillSent map[string]bool) (int, error) {
	var e workspace.Erasure
	quoted := newQuoted()
	for row, err := range query.All(ctx, w.Index, query.Filter{Project: project, Origin: origin, Kinds: index.Kinds()}) {
		if err != nil {
			return 0, err
		}
		if !isStillSent[row.ID] {
			e.Withdrawn = append(e.Withdrawn, row.ID)
			quoted.add(index.Row{Project: row.Project, Kind: row.Kind, Time: row.Time})
		}
	}
	if len(e.Withdrawn) == 0 {
		return 0, nil
	}
	if err := quoted.fill(ctx, w, &e); err != nil {
		return 0, err
	}
	return len(e.Withdrawn), w.Erase(ctx, e)
}
