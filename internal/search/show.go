package search

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/fate"
	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Shown is a whole row, with why this checkout does or does not see it.
type Shown struct {
	rowjson.Row
	fate.Fate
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
			if shown.Visible && quotesHiddenWork(ctx, w, p, row) {
				shown.Visible, shown.Reason = false, "it sums up a session of which a part has not reached this checkout"
			}
		}
		if slices.Contains([]index.Kind{index.Message, index.Reply, index.Plan, index.Edit}, row.Kind) {
			turn, err := history.TurnOf(ctx, w, row)
			problems = errors.Join(problems, err)
			shown.Request = cmp.Or(turn.Told, turn.Request)
		}
		before, after, err := query.Around(ctx, w.Index, row, around, visibility)
		shown.Before, shown.After = rowjson.List(before), rowjson.List(after)
		problems = errors.Join(problems, err)
		all = append(all, shown)
	}
	rows := make([]index.Row, len(all))
	for i := range all {
		rows[i] = found[all[i].ID]
	}
	fates := fate.Start(ctx, w, p, rows, false).Wait()
	for i := range all {
		all[i].Fate = fates[all[i].ID]
	}
	return all, problems
}

// quotesHiddenWork is false after a failure, since everything is shown then.
func quotesHiddenWork(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, row index.Row) bool {
	if row.Kind != index.Snapshot && row.Kind != index.Summary {
		return false
	}
	scope, _ := workspace.Visible(ctx, p)
	hidden, _ := query.Hidden(ctx, w.Index, []string{row.ID}, scope.Visibility)
	return len(hidden) > 0
}
