package search

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Shown is a whole row, with why this checkout does or does not see it.
type Shown struct {
	rowjson.Row
	blame.Fate
	// Request is what the user had last said, for what the agent said or edited.
	Request string        `json:"request,omitempty"`
	Visible bool          `json:"visible"`
	Reason  string        `json:"reason"`
	Before  []rowjson.Row `json:"before,omitempty"`
	After   []rowjson.Row `json:"after,omitempty"`
}

// Show returns rows by ID, each with up to around rows on either side. An
// unknown ID is an error, but the other rows are still returned.
func Show(ctx context.Context, w *workspace.Workspace, ids []string, around int) ([]Shown, error) {
	p, err := w.Project(ctx)
	if err != nil {
		return nil, err
	}
	all, found := []Shown{}, map[string]index.Row{}
	var problems error
	explain := workspace.Explainer(ctx, p)
	var scope query.Filter
	if around > 0 {
		// The explanation names any failure of git.
		scope, _ = workspace.Visible(ctx, p)
	}
	for _, id := range ids {
		row, err := query.Get(ctx, w.Index, id)
		if err != nil {
			problems = errors.Join(problems, err)
			continue
		}
		found[row.ID] = row
		shown := Shown{Row: rowjson.Of(row), Reason: "it belongs to the project " + row.Project}
		var visibility query.Visibility
		if row.Project == p.ID {
			shown.Visible, shown.Reason = explain(row.Stamp)
			visibility = scope.Visibility
		}
		if slices.Contains([]index.Kind{index.Message, index.Reply, index.Plan, index.Edit}, row.Kind) {
			turn, err := history.TurnOf(ctx, w, row)
			shown.Request, problems = cmp.Or(turn.Told, turn.Request), errors.Join(problems, err)
		}
		before, after, err := query.Around(ctx, w.Index, row, around, visibility)
		shown.Before, shown.After = rowjson.List(before), rowjson.List(after)
		all, problems = append(all, shown), errors.Join(problems, err)
	}
	rows := make([]index.Row, len(all))
	for i := range all {
		rows[i] = found[all[i].ID]
	}
	fates := blame.New(w, p).StartFates(ctx, rows, false).Wait()
	for i := range all {
		all[i].Fate = fates[all[i].ID]
	}
	return all, problems
}
