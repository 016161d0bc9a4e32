// Package recorder stores events as they happen. What the store cannot take in time goes to the spool, and comes in later.
package recorder

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/secrets"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// NewEntry turns an event in a checkout into what is stored or spooled. It needs no store.
func NewEntry(e capture.Event, c ancestry.Checkout) spool.Entry {
	if e.Dir == "" {
		e.Dir = c.Root
	}
	entry := spool.Entry{
		Checkout:    c,
		Turn:        ancestry.Turn{Session: e.Session, ID: e.Turn, Time: e.Time},
		Rows:        capture.Rows(e, c),
		Finish:      e.Finishes,
		UndoneSince: e.UndoneSince,
	}
	for i, row := range entry.Rows {
		if row.Kind != index.Edit {
			continue
		}
		entry.Rows[i].Digest = capture.FileDigest(c.Root, row.Path)
		// The client's plan files lie outside the worktree.
		if filepath.IsLocal(row.Path) {
			entry.Turn.Edited = true
		}
	}
	if e.Schedules != "" {
		entry.Scheduled = state.ScheduledKey(e.Session, e.Schedules)
	}
	return entry
}

// Write stores an entry in one transaction, and returns how many of its rows were new.
// A row without a stamp gets the turn's provisional one, unless it is a web page, which every branch sees.
func Write(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, entry spool.Entry) (int, error) {
	batch := index.NewBatch()
	isProvisional := false
	for _, row := range entry.Rows {
		row.Project = p.ID
		if row.Stamp == "" && row.Kind != index.Doc {
			row.Stamp = p.Checkout.Provisional(entry.Turn)
			isProvisional = true
		}
		batch.Add(row)
	}
	batch.After = func(tx *sql.Tx) error {
		if isProvisional {
			if err := p.Begin(tx, entry.Turn); err != nil {
				return fmt.Errorf("register the turn's stamp: %w", err)
			}
		}
		return writeUpdates(tx, w.Store, entry)
	}
	added, err := w.Index.Write(ctx, batch)
	if err != nil {
		return 0, fmt.Errorf("store the event: %w", err)
	}
	return added, nil
}

// writeUpdates stores what an entry says besides its rows.
func writeUpdates(tx *sql.Tx, store string, entry spool.Entry) error {
	session := entry.Turn.Session
	if entry.Finish != nil {
		if err := entry.Finish.Store(tx, session, "", secrets.NewFinder(store).Of(entry.Checkout)); err != nil {
			return fmt.Errorf("end a background command: %w", err)
		}
	}
	if !entry.UndoneSince.IsZero() {
		if err := index.Rewind(tx, session, entry.UndoneSince, entry.Turn.Time); err != nil {
			return fmt.Errorf("mark the undone turns: %w", err)
		}
	}
	if entry.About != nil {
		entry.About.ID = session
		if err := index.NoteSession(tx, *entry.About); err != nil {
			return fmt.Errorf("describe the session: %w", err)
		}
	}
	if entry.Scheduled != "" {
		return state.SetScheduled(tx, entry.Scheduled)
	}
	return nil
}
