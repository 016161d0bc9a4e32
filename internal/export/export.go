// Package export writes stored rows as JSON Lines, which import reads back.
package export

import (
	"cmp"
	"context"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// An Exported is one line of an export.
type Exported struct {
	rowjson.Row
	Work *ancestry.Work `json:"work,omitempty"`
	// About comes with the first row of a session that has a title, a parent or a pull request.
	About *index.Session `json:"session_info,omitempty"`
}

// An Request selects rows as a person words it. With nothing set, it is this project's rows and snapshots, of every branch.
type Request struct {
	AllProjects            bool
	Session, Branch, Since string
	Kinds                  []string
}

func (r Request) filter(ctx context.Context, w *workspace.Workspace) (filter query.Filter, err error) {
	filter, err = w.ProjectFilter(ctx, r.AllProjects || r.Session != "")
	if err == nil && r.Session != "" {
		filter.Session, err = sessionid.Find(ctx, w.Index, r.Session)
	}
	kinds, kindsErr := index.ParseKinds(r.Kinds)
	filter.Branch, filter.Kinds = r.Branch, kinds
	if kinds == nil {
		filter.Kinds = index.Kinds()
	}
	timeErr := filter.SetPeriod(r.Since, "")
	return filter, cmp.Or(err, kindsErr, timeErr)
}

// Export calls write for each selected row.
func Export(ctx context.Context, w *workspace.Workspace, request Request, write func(Exported) error) error {
	filter, err := request.filter(ctx, w)
	if err != nil {
		return err
	}
	projects, err := query.Tally(ctx, w.Index, filter, query.ByProject)
	if err != nil {
		return err
	}
	for _, project := range projects {
		workFor, err := ancestry.Export(w.Index.DB(), project.Key)
		if err != nil {
			return err
		}
		filter.Project = project.Key
		sessions, err := sessionsOf(ctx, w, filter)
		if err != nil {
			return err
		}
		for row, err := range query.All(ctx, w.Index, filter) {
			if err != nil {
				return err
			}
			line := Exported{Row: rowjson.Of(row), About: sessions[row.Session]}
			line.Lines = row.Lines
			delete(sessions, row.Session)
			if work := workFor(row.Stamp); work.Stamp != "" || len(work.Fingerprints) > 0 {
				line.Work = &work
			}
			if err := write(line); err != nil {
				return err
			}
		}
	}
	return nil
}

// sessionsOf returns what is known of the selected sessions. The store cannot be asked while its rows are being read.
func sessionsOf(ctx context.Context, w *workspace.Workspace, filter query.Filter) (map[string]*index.Session, error) {
	groups, err := query.Tally(ctx, w.Index, filter, query.BySession)
	sessions := map[string]*index.Session{}
	for _, group := range groups {
		about, err := w.Index.Session(ctx, group.Key)
		if err != nil {
			return nil, err
		}
		if about.Title+about.Parent+about.PullRequest != "" {
			sessions[group.Key] = &about
		}
	}
	return sessions, err
}
