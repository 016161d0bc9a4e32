package workspace

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/query"
)

// An Erasure is all that one forget changes. Doing it twice does no harm.
type Erasure struct {
	// IDs are removed, the snapshots in Blank are emptied, and the rows in Reclean are redacted by today's rules.
	IDs, Blank, Reclean []string
	// Withdrawn are rows that their sender took back. They get no tombstone, since they may be sent again.
	Withdrawn []string
	// Sessions may quote the rows in their titles. Those in Titles lose them for their own words.
	Sessions, Titles []string
	Projects         map[string]*Traces
	// Whole is the project of which nothing is to remain, if any.
	Whole string
}

// Traces are what the rows of an erasure leave in one project.
type Traces struct {
	// Since is the time from which snapshots may quote them.
	Since                       time.Time
	Stamps, Branches, Worktrees []string
}

// withdrawStep keeps one transaction within tens of milliseconds.
const withdrawStep = 400

// The journal holds the erasure that is under way, and is empty otherwise. Whoever works on it holds its lock.
func (w *Workspace) journalPath() string { return w.Store + ".forgetting" }

// Erase carries out an erasure and rewrites the file, so that no byte of the text remains.
// If it is killed, the next call that is not a hook finishes it.
func (w *Workspace) Erase(ctx context.Context, e Erasure) error {
	return w.withJournal(ctx, syscall.LOCK_EX, &e)
}

// finishErasure completes what a killed process left in the journal.
func (w *Workspace) finishErasure(ctx context.Context) error {
	if info, err := os.Stat(w.journalPath()); err != nil || info.Size() == 0 {
		return nil //nolint:nilerr // no journal, no erasure
	}
	err := w.withJournal(ctx, syscall.LOCK_EX|syscall.LOCK_NB, nil)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil
	}
	return err
}

func (w *Workspace) withJournal(ctx context.Context, lock int, next *Erasure) error {
	journal, err := os.OpenFile(w.journalPath(), os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer journal.Close()
	if err := syscall.Flock(int(journal.Fd()), lock); err != nil {
		return err
	}
	// An erasure that was only half written had not begun.
	var left Erasure
	if json.NewDecoder(journal).Decode(&left) == nil {
		if err := w.erase(ctx, left); err != nil {
			return err
		}
	}
	if next != nil {
		if err := errors.Join(journal.Truncate(0), json.NewEncoder(journal).Encode(next), journal.Sync()); err != nil {
			return errors.Join(err, journal.Truncate(0))
		}
		if err := w.erase(ctx, *next); err != nil {
			return hint.With(err, "it is not finished; once the cause is gone, the next backtrail command finishes it")
		}
	}
	return journal.Truncate(0)
}

func (w *Workspace) erase(ctx context.Context, e Erasure) error {
	if err := errors.Join(w.Index.Blank(ctx, e.Blank), w.Index.Remove(ctx, e.IDs), w.reclean(ctx, e.Reclean)); err != nil {
		return err
	}
	var titles []string
	for _, session := range e.Titles {
		titles = append(titles, index.TitleKey(session))
	}
	if err := w.Index.Remove(ctx, titles); err != nil {
		return err
	}
	for ids := range slices.Chunk(e.Withdrawn, withdrawStep) {
		if err := w.Transact(ctx, func(tx *sql.Tx) error { return index.Drop(tx, ids) }); err != nil {
			return err
		}
	}
	for project, traces := range e.Projects {
		if err := errors.Join(w.noteForgotten(ctx, project, traces.Since), w.scrub(ctx, project, *traces)); err != nil {
			return err
		}
	}
	gone := slices.DeleteFunc(slices.Clone(e.Sessions), func(session string) bool { return w.HasSession(ctx, session) })
	err := w.Transact(ctx, func(tx *sql.Tx) error {
		return errors.Join(index.BlankTitles(tx, slices.Concat(e.Sessions, e.Titles)), index.DropBookmarks(tx, gone), DropPageBookmarks(tx))
	})
	if err == nil && e.Whole != "" {
		err = ancestry.Named(w.Index.DB(), e.Whole).Forget()
	}
	if err != nil {
		return err
	}
	// They name folders, and are made again when needed.
	if err := os.RemoveAll(listingsFolder(w.Store)); err != nil {
		return err
	}
	return w.Compact(ctx)
}

func (w *Workspace) reclean(ctx context.Context, ids []string) error {
	var rows []index.Row
	secrets := w.Secrets()
	for _, id := range ids {
		row, err := query.Get(ctx, w.Index, id)
		if err != nil && !errors.Is(err, query.ErrNotFound) {
			return err
		}
		if err == nil && row.Kind != index.Snapshot {
			rows = append(rows, secrets.Hide(row))
		}
	}
	return w.Index.Reclean(ctx, rows)
}

// scrub takes out of the ledger the names that no remaining row has.
func (w *Workspace) scrub(ctx context.Context, project string, t Traces) (err error) {
	unused := func(names []string, filter func(string) query.Filter) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			rows, queryErr := query.Newest(ctx, w.Index, filter(name), 1)
			err = cmp.Or(err, queryErr)
			return name == "" || len(rows) > 0
		})
	}
	stamps := unused(t.Stamps, func(stamp string) query.Filter { return query.Filter{Project: project, Stamp: stamp} })
	branches := unused(t.Branches, func(branch string) query.Filter { return query.Filter{Project: project, Branch: branch} })
	worktrees := unused(t.Worktrees, func(root string) query.Filter { return query.Filter{Project: project, Worktree: root} })
	if err != nil {
		return err
	}
	return w.Transact(ctx, func(tx *sql.Tx) error { return ancestry.Scrub(tx, project, stamps, branches, worktrees) })
}
