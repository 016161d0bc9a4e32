package history

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/query"
)

// A Lead is a session that was near some code when it was committed. It is no answer: nothing says that it wrote the code.
type Lead struct {
	// Row is its edit of the file, or the command with which it made the commit.
	Row                 index.Row
	ShortSession, Title string
	Request             string
}

const (
	maxLeads = 3
	// leadPeriod is how long before a commit an edit counts as being from that time.
	leadPeriod = 24 * time.Hour
	// maxLeadEdits is how many of a file's edits are looked at.
	maxLeadEdits = 50
)

// leadsTo returns the session that made a commit, and the visible ones that edited some files shortly before it.
func (x explainer) leadsTo(ctx context.Context, commit *blame.Commit, paths []string) (leads []Lead, err error) {
	rows, err := x.editsBefore(ctx, commit, paths)
	if err != nil {
		return nil, err
	}
	maker, err := x.blamer.Maker(ctx, commit.Header)
	if err != nil {
		return nil, err
	}
	if maker != nil {
		rows = slices.Insert(rows, 0, *maker)
	}
	for _, row := range rows {
		if len(leads) == maxLeads || slices.ContainsFunc(leads, func(lead Lead) bool { return lead.Row.Session == row.Session }) {
			continue
		}
		lead := Lead{Row: row, ShortSession: sessionid.Short(ctx, x.w.Index, row.Session)}
		if lead.Title, err = identity.Title(ctx, x.w.Index, row.Session); err != nil {
			return nil, err
		}
		turn, err := TurnOf(ctx, x.w, row)
		if err != nil {
			return nil, err
		}
		lead.Request = turn.Request
		leads = append(leads, lead)
	}
	return leads, nil
}

// editsBefore returns the newest first.
func (x explainer) editsBefore(ctx context.Context, commit *blame.Commit, paths []string) (edits []index.Row, err error) {
	filter := query.Filter{
		Project: x.blamer.Project.ID, Kinds: []index.Kind{index.Edit}, InSession: true, NotRewound: true,
		Since: commit.AuthorTime.Add(-leadPeriod), Until: commit.AuthorTime.Add(blame.ClockSlack),
	}
	for _, path := range paths[:min(len(paths), blame.MaxFiles)] {
		filter.File = "./" + path
		ofFile, err := query.Newest(ctx, x.w.Index, filter, maxLeadEdits)
		if err != nil {
			return nil, fmt.Errorf("read the edits of %s: %w", path, err)
		}
		edits = append(edits, ofFile...)
	}
	if len(edits) == 0 {
		return nil, nil
	}
	hidden, err := x.blamer.Hidden(ctx, index.IDs(edits))
	if err != nil {
		return nil, fmt.Errorf("check which edits are visible: %w", err)
	}
	slices.SortStableFunc(edits, func(a, b index.Row) int { return b.Time.Compare(a.Time) })
	return slices.DeleteFunc(edits, func(edit index.Row) bool { return slices.Contains(hidden, edit.ID) }), nil
}
