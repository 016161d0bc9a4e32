package app

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/when"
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
func (a *App) PlanForget(ctx context.Context, request ForgetRequest) (Removal, error) {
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
		row, err := query.Get(ctx, a.ix, id)
		if err != nil {
			return plan, err
		}
		add(row)
	}
	narrowed := request.Session+request.Source+request.Before != ""
	if plan.isProject = request.Project && !narrowed; narrowed || request.Project {
		filter, err := a.forgetFilter(ctx, request)
		if err != nil {
			return plan, err
		}
		isSelected := func(index.Row) bool { return true }
		if info, err := os.Stat(request.Source); err == nil && info.IsDir() {
			// A folder stands for the documents in it.
			folder := filter.Source
			filter.Source, filter.Kinds = "", []index.Kind{index.Doc}
			isSelected = func(row index.Row) bool {
				inside, err := filepath.Rel(folder, row.Source)
				return !isURL(row.Source) && err == nil && filepath.IsLocal(inside)
			}
		}
		for row, err := range query.All(ctx, a.ix, filter) {
			if err != nil {
				return plan, err
			}
			if isSelected(row) {
				add(row)
			}
		}
	} else if len(request.IDs) == 0 {
		return plan, hinted(errors.New("nothing is selected"), "give ids, --session, --source, --before or --project")
	}
	for project, since := range earliest {
		for later, err := range query.All(ctx, a.ix, query.Filter{Project: project, Kinds: []index.Kind{index.Snapshot}, Since: since}) {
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

func (a *App) forgetFilter(ctx context.Context, request ForgetRequest) (filter query.Filter, err error) {
	p, err := a.Project(ctx)
	if err != nil {
		return filter, err
	}
	filter = query.Filter{Project: p.ID, Kinds: index.Kinds(), Source: cleanSource(cmp.Or(pageURL(request.Source), request.Source))}
	if _, err := os.Stat(request.Source); err == nil {
		filter.Source = sourceName(p.Checkout, a.absolute(request.Source))
	}
	if strings.Contains(request.Source, " #") {
		// This is a redacted URL as `fetch --list` prints it.
		filter.Source = request.Source
	}
	if request.Before != "" {
		if filter.Until, _, err = when.Span(request.Before, time.Now()); err != nil {
			return filter, err
		}
	}
	if request.Session != "" {
		if !request.Project {
			filter.Project = ""
		}
		filter.Session, err = a.sessionID(ctx, request.Session)
	}
	return filter, err
}

// Remove carries out a plan, and rewrites the file so that no byte of the text remains.
func (a *App) Remove(ctx context.Context, plan Removal) error {
	// Snapshots go first, so that an interrupted run leaves rows by which to find them again.
	if err := a.ix.Blank(ctx, plan.blank); err != nil {
		return err
	}
	for project, since := range plan.earliest {
		if err := a.noteForgotten(ctx, project, since); err != nil {
			return err
		}
	}
	if err := a.ix.Remove(ctx, plan.ids); err != nil {
		return err
	}
	if plan.isProject {
		if err := a.here.Forget(); err != nil {
			return err
		}
	}
	if err := a.compact(ctx); err != nil {
		return hinted(err, "the rows are gone, but the file was not rewritten; run `backtrail prune` to finish")
	}
	return nil
}

// A period is when snapshots may have quoted rows that were then forgotten.
type period struct{ Since, Until time.Time }

func (a *App) forgotten(ctx context.Context, project string) (periods []period) {
	// With no bookmark, nothing was forgotten.
	bookmark, _ := a.ix.Bookmark(ctx, "forgotten "+project)
	_ = json.Unmarshal([]byte(bookmark), &periods)
	return periods
}

func (a *App) noteForgotten(ctx context.Context, project string, since time.Time) error {
	value, err := json.Marshal(append(a.forgotten(ctx, project), period{since, time.Now()}))
	if err == nil {
		_, err = a.ix.Write(ctx, &index.Batch{After: func(tx *sql.Tx) error { return index.SetBookmark(tx, "forgotten "+project, string(value)) }})
	}
	return err
}

// compact tells hooks to spool at once, so that they do not wait for the one long lock there is.
func (a *App) compact(ctx context.Context) error {
	if err := a.ix.Optimize(ctx); err != nil {
		return err
	}
	if os.WriteFile(a.compactingSign(), nil, 0o600) == nil {
		defer os.Remove(a.compactingSign())
	}
	defer a.drain(ctx, 0)
	return a.ix.Compact(ctx)
}

func (a *App) compactingSign() string { return a.Store + ".compacting" }

func (a *App) isCompacting() bool {
	info, err := os.Stat(a.compactingSign())
	return err == nil && time.Since(info.ModTime()) < 10*time.Minute
}
