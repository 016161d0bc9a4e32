package app

import (
	"context"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/query"
)

// An Exported is one line of an export.
type Exported struct {
	Row
	Work *ancestry.Work `json:"work,omitempty"`
}

// Export calls write for each row and snapshot, of every branch.
func (a *App) Export(ctx context.Context, allProjects bool, write func(Exported) error) error {
	filter, err := a.projectFilter(ctx, allProjects)
	if err != nil {
		return err
	}
	filter.Kinds = index.Kinds()
	projects, err := query.Tally(ctx, a.ix, filter, query.ByProject)
	if err != nil {
		return err
	}
	for _, project := range projects {
		workFor, err := ancestry.Export(a.ix.DB(), project.Key)
		if err != nil {
			return err
		}
		filter.Project = project.Key
		for row, err := range query.All(ctx, a.ix, filter) {
			if err != nil {
				return err
			}
			line := Exported{Row: rowOf(row)}
			if work := workFor(row.Stamp); work.Stamp != "" || len(work.Marks) > 0 {
				line.Work = &work
			}
			if err := write(line); err != nil {
				return err
			}
		}
	}
	return nil
}
