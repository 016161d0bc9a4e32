package app

import (
	"context"
	"errors"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/query"
)

// A Shown is a whole row, with why this checkout does or does not see it.
type Shown struct {
	Row
	Visible bool   `json:"visible"`
	Reason  string `json:"reason"`
	Before  []Row  `json:"before,omitempty"`
	After   []Row  `json:"after,omitempty"`
}

// Show returns rows by ID, each with up to around rows on either side. An
// unknown ID is an error, but the other rows are still returned.
func (a *App) Show(ctx context.Context, ids []string, around int) ([]Shown, error) {
	p, err := a.Project(ctx)
	if err != nil {
		return nil, err
	}
	git, cancel := a.forGit(ctx)
	defer cancel()
	all := []Shown{}
	var problems error
	for _, id := range ids {
		row, err := query.Get(ctx, a.ix, id)
		if err != nil {
			problems = errors.Join(problems, err)
			continue
		}
		shown := Shown{Row: rowOf(row), Reason: "it belongs to the project " + row.Project}
		var scope query.Filter
		if row.Project == p.ID {
			restore := a.hurry()
			shown.Visible, shown.Reason = p.Explain(git, row.Stamp)
			restore()
			// Explain has named any failure of git.
			scope, _ = a.visible(ctx, p)
		}
		before, after, err := query.Around(ctx, a.ix, row, around, scope.Visibility)
		shown.Before, shown.After = rowsOf(before), rowsOf(after)
		all, problems = append(all, shown), errors.Join(problems, err)
	}
	return all, problems
}

func rowsOf(rows []index.Row) []Row {
	out := make([]Row, len(rows))
	for i, row := range rows {
		out[i] = rowOf(row)
	}
	return out
}
