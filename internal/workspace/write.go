package workspace

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

// Write stores an entry. Rows without a stamp get the turn's provisional one, except web pages.
func (w *Workspace) Write(ctx context.Context, p *ancestry.Project, entry spool.Entry) (added int, err error) {
	batch, isProvisional := index.NewBatch(), false
	for _, row := range entry.Rows {
		row.Project = p.ID
		if row.Stamp == "" && row.Kind != index.Doc {
			row.Stamp, isProvisional = p.Checkout.Provisional(entry.Turn), true
		}
		batch.Add(row)
	}
	batch.After = func(tx *sql.Tx) (err error) {
		if isProvisional {
			err = p.Begin(tx, entry.Turn)
		}
		if entry.Finish != nil && err == nil {
			err = entry.Finish.Store(tx, entry.Turn.Session, "", w.Secrets().Of(entry.Checkout))
		}
		if !entry.UndoneSince.IsZero() && err == nil {
			err = index.Rewind(tx, entry.Turn.Session, entry.UndoneSince, entry.Turn.Time)
		}
		if entry.About != nil && err == nil {
			entry.About.ID = entry.Turn.Session
			err = index.NoteSession(tx, *entry.About)
		}
		if entry.Scheduled != "" && err == nil {
			err = index.SetBookmark(tx, entry.Scheduled, "scheduled")
		}
		if entry.Finishes != "" && err == nil {
			err = index.Finish(tx, entry.Finishes, entry.ExitCode)
		}
		return err
	}
	added, err = w.Index.Write(ctx, batch)
	if err != nil {
		return 0, fmt.Errorf("store the event: %w", err)
	}
	return added, nil
}

// Transact runs work in a transaction of its own.
func (w *Workspace) Transact(ctx context.Context, work func(*sql.Tx) error) error {
	_, err := w.Index.Write(ctx, &index.Batch{After: work})
	return err
}

// Spool returns the spool beside the store.
func (w *Workspace) Spool() spool.Spool { return spool.Beside(w.Store) }

// SpooledNotice begins the log's line for an event that was not lost.
const SpooledNotice = "an event was spooled"

// Rescue spools an entry that the store did not take because of cause, and returns what should be logged.
func (w *Workspace) Rescue(entry spool.Entry, cause error) error {
	if errors.Is(cause, ErrDisabled) || w.Spool().IsOff(entry.Checkout.Root) || w.IsOffIn(entry.Checkout) {
		return nil
	}
	if w.Store == "" {
		return cause
	}
	if err := w.Spool().Put(entry); err != nil {
		return fmt.Errorf("an event was lost: %w; and it could not be spooled: %w", cause, err)
	}
	return fmt.Errorf("%s: %w", SpooledNotice, cause)
}

// Drain brings in spooled entries, oldest first, until the store fails or the context's patience ends.
func (w *Workspace) Drain(ctx context.Context) error {
	// No call should hang on a lock for the sake of the spool.
	ctx = timeouts.ShortLock(ctx, cacheWait)
	for _, name := range w.Spool().Names() {
		entry, ok := w.Spool().Get(name)
		if !ok {
			continue
		}
		p, err := w.Recording(ctx, entry.Checkout)
		if err == nil {
			_, err = w.Write(ctx, p, entry)
		}
		switch {
		case err == nil, errors.Is(err, ErrDisabled):
			w.Spool().Remove(name)
		case index.IsUnavailable(err), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
			return err
		default:
			w.Spool().SetAside(name)
			w.Log("spool", fmt.Errorf("%s was set aside: %w", name, err))
		}
		if timeouts.IsOver(ctx) {
			break
		}
	}
	return nil
}

// Compact rewrites the store. It tells hooks to spool at once, so that they do not wait for the one long lock there is.
func (w *Workspace) Compact(ctx context.Context) error {
	if err := w.Index.Optimize(ctx); err != nil {
		return fmt.Errorf("merge the index: %w", err)
	}
	if os.WriteFile(compactingSign(w.Store), nil, 0o600) == nil {
		defer os.Remove(compactingSign(w.Store))
	}
	err := w.Index.Compact(ctx)
	// What cannot come in now does with the next call.
	_ = w.Drain(ctx)
	return err
}

func compactingSign(store string) string { return store + ".compacting" }

func isCompacting(store string) bool {
	info, err := os.Stat(compactingSign(store))
	return err == nil && time.Since(info.ModTime()) < 10*time.Minute
}
