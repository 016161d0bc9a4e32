// Package erase removes text from the store for good: the rows, all that may quote them, and their bytes in the file.
// forget, doctor --fix and sync each make a [Plan] and pass it to [Run].
package erase

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/reach"
	"github.com/backtrail-dev/backtrail/internal/recorder"
	"github.com/backtrail-dev/backtrail/internal/secrets"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Plan is all that one erasure changes. Applying it twice does no harm. The journal keeps it as JSON.
type Plan struct {
	// IDs are removed, the snapshots in Blank are emptied, and the rows in Reclean are redacted by today's rules.
	IDs, Blank, Reclean []string
	// Withdrawn are rows that their sender took back. They get no tombstone, since they may be sent again.
	Withdrawn []string
	// Sessions lose their titles because those may quote the rows. Titles are the sessions whose titles were selected themselves.
	Sessions, Titles []string
	Projects         map[string]*Traces
	// Whole is the project of which nothing is to remain, if any.
	Whole string
	// Usage selects the tokens that go even if their rows were pruned, or is nil.
	Usage *index.UsageFilter
}

// Traces are what the rows of a plan leave in one project.
type Traces struct {
	// Since is the time from which snapshots may quote them.
	Since                       time.Time
	Stamps, Branches, Worktrees []string
}

func (p Plan) apply(ctx context.Context, w *workspace.Workspace) error {
	if err := w.Index.Blank(ctx, p.Blank); err != nil {
		return fmt.Errorf("empty the snapshots: %w", err)
	}
	if err := p.removeRows(ctx, w.Index); err != nil {
		return fmt.Errorf("remove the rows: %w", err)
	}
	if err := reclean(ctx, w, p.Reclean); err != nil {
		return fmt.Errorf("redact the rows: %w", err)
	}
	for project, traces := range p.Projects {
		if err := traces.remove(ctx, w.Index, project); err != nil {
			return fmt.Errorf("remove the names of branches and folders: %w", err)
		}
	}
	if err := p.removeSessionDetails(ctx, w.Index); err != nil {
		return fmt.Errorf("remove the titles: %w", err)
	}
	if p.Usage != nil {
		if err := w.Index.Transact(ctx, func(tx *sql.Tx) error { return index.ForgetUsage(tx, *p.Usage) }); err != nil {
			return fmt.Errorf("remove the tokens: %w", err)
		}
	}
	if p.Whole != "" {
		if err := ancestry.Named(w.Index.DB(), p.Whole).Forget(); err != nil {
			return fmt.Errorf("remove the project: %w", err)
		}
	}
	if err := reach.Forget(ctx, w.Index); err != nil {
		return fmt.Errorf("remove the sessions' statuses: %w", err)
	}
	if err := secrets.ClearCache(w.Store); err != nil {
		return fmt.Errorf("remove the cached lists of files: %w", err)
	}
	return recorder.Compact(ctx, w)
}

// withdrawStep keeps one transaction within tens of milliseconds.
const withdrawStep = 400

func (p Plan) removeRows(ctx context.Context, ix *index.Index) error {
	ids := slices.Clone(p.IDs)
	for _, session := range p.Titles {
		// A title has no row, but its tombstone keeps it from coming back.
		ids = append(ids, index.TitleKey(session))
	}
	if err := ix.Remove(ctx, ids); err != nil {
		return err
	}
	for some := range slices.Chunk(p.Withdrawn, withdrawStep) {
		if err := ix.Transact(ctx, func(tx *sql.Tx) error { return errors.Join(index.DropUsage(tx, some), index.Drop(tx, some)) }); err != nil {
			return err
		}
	}
	return nil
}

func reclean(ctx context.Context, w *workspace.Workspace, ids []string) error {
	var rows []index.Row
	finder := secrets.NewFinder(w.Store)
	for _, id := range ids {
		row, err := query.Get(ctx, w.Index, id)
		if errors.Is(err, query.ErrNotFound) || row.Kind == index.Snapshot {
			continue
		}
		if err != nil {
			return err
		}
		rows = append(rows, finder.Hide(row))
	}
	return w.Index.Reclean(ctx, rows)
}

func (p Plan) removeSessionDetails(ctx context.Context, ix *index.Index) error {
	gone := lists.Without(p.Sessions, func(session string) bool { return ix.HasSession(ctx, session) })
	if isForgetting := len(p.IDs) > 0; isForgetting {
		// Such a session may go on, and its transcript still has the title.
		var titles []string
		for _, session := range gone {
			titles = append(titles, index.TitleKey(session))
		}
		if err := ix.Remove(ctx, titles); err != nil {
			return err
		}
	}
	return ix.Transact(ctx, func(tx *sql.Tx) error {
		if err := index.BlankTitles(tx, slices.Concat(p.Sessions, p.Titles)); err != nil {
			return err
		}
		if err := state.DropTranscripts(tx, gone); err != nil {
			return err
		}
		return state.DropRemovedPages(tx)
	})
}

// remove makes ancestry forget the names that no remaining row has, and records which snapshots must not come back.
func (t Traces) remove(ctx context.Context, ix *index.Index, project string) error {
	stamps, err := unused(ctx, ix, t.Stamps, func(stamp string) query.Filter { return query.Filter{Project: project, Stamp: stamp} })
	if err != nil {
		return err
	}
	branches, err := unused(ctx, ix, t.Branches, func(branch string) query.Filter { return query.Filter{Project: project, Branch: branch} })
	if err != nil {
		return err
	}
	worktrees, err := unused(ctx, ix, t.Worktrees, func(root string) query.Filter { return query.Filter{Project: project, Worktree: root} })
	if err != nil {
		return err
	}
	return ix.Transact(ctx, func(tx *sql.Tx) error {
		if err := state.AddForgotten(tx, project, t.Since); err != nil {
			return err
		}
		return ancestry.Scrub(tx, project, stamps, branches, worktrees)
	})
}

// unused returns the names whose filter selects no row.
func unused(ctx context.Context, ix *index.Index, names []string, filterOf func(name string) query.Filter) (found []string, err error) {
	for _, name := range names {
		if name == "" {
			continue
		}
		rows, err := query.Newest(ctx, ix, filterOf(name), 1)
		if err != nil {
			return nil, err
		}
		if len(rows) == 0 {
			found = append(found, name)
		}
	}
	return found, nil
}
