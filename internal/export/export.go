// Package export writes stored rows as JSON Lines, which import reads back.
package export

import (
	"cmp"
	"context"
	"fmt"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Line is one line of an export.
type Line struct {
	rowjson.Row
	Work *ancestry.Work `json:"work,omitempty"`
	// About comes with the first row of a session that has a title, a parent, a pull request or a forgotten prompt.
	About *index.Session `json:"session_info,omitempty"`
	// Usage comes with the prompt of a turn whose tokens are known.
	Usage []index.Usage `json:"usage,omitempty"`
}

// A Request selects the rows to export. With nothing set, it is this project's rows and snapshots, of every branch.
type Request struct {
	AllProjects            bool
	Session, Branch, Since string
	Kinds                  []string
}

func (r Request) filter(ctx context.Context, w *workspace.Workspace) (query.Filter, error) {
	filter, err := w.ProjectFilter(ctx, r.AllProjects || r.Session != "")
	if err != nil {
		return filter, err
	}
	if r.Session != "" {
		if filter.Session, err = sessionid.Find(ctx, w.Index, r.Session); err != nil {
			return filter, err
		}
	}
	if filter.Kinds, err = index.ParseKinds(r.Kinds); err != nil {
		return filter, err
	}
	if filter.Kinds == nil {
		filter.Kinds = index.Kinds()
	}
	filter.Branch = r.Branch
	err = filter.SetPeriod(r.Since, "")
	return filter, err
}

// Export calls write for each selected row.
func Export(ctx context.Context, w *workspace.Workspace, request Request, write func(Line) error) error {
	filter, err := request.filter(ctx, w)
	if err != nil {
		return err
	}
	projects, err := query.Tally(ctx, w.Index, filter, query.ByProject)
	if err != nil {
		return fmt.Errorf("list the projects: %w", err)
	}
	for _, project := range projects {
		workFor, err := ancestry.Export(w.Index.DB(), project.Key)
		if err != nil {
			return fmt.Errorf("read the work of %s: %w", project.Key, err)
		}
		filter.Project = project.Key
		sessions, err := sessionsOf(ctx, w, filter)
		if err != nil {
			return fmt.Errorf("read the sessions of %s: %w", project.Key, err)
		}
		usage, err := w.Index.UsageByRow(ctx, index.UsageFilter{Project: project.Key, Session: filter.Session})
		if err != nil {
			return fmt.Errorf("read the tokens of %s: %w", project.Key, err)
		}
		for row, err := range query.All(ctx, w.Index, filter) {
			if err != nil {
				return fmt.Errorf("read the rows of %s: %w", project.Key, err)
			}
			line := Line{Row: rowjson.Of(row), About: sessions[row.Session], Usage: usage[row.ID]}
			// Only an export has the hashes of an edit's lines.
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
	if err != nil {
		return nil, err
	}
	sessions := map[string]*index.Session{}
	for _, group := range groups {
		about, err := w.Index.Session(ctx, group.Key)
		if err != nil {
			return nil, err
		}
		if about.MissingPrompts, err = w.Index.ForgottenAt(ctx, group.Key, index.Prompt); err != nil {
			return nil, err
		}
		if cmp.Or(about.Title, about.Parent, about.PullRequest) != "" || about.MissingPrompts != nil {
			sessions[group.Key] = &about
		}
	}
	return sessions, nil
}
