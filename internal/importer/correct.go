package importer

import (
	"context"
	"database/sql"
	"fmt"
	"math"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/query"
)

// A reader may come to read a file better, and a command may end after its row was stored.

// corrects reports whether a row should take the place of the stored one.
func (row pendingRow) corrects() bool {
	stored, clean := *row.stored, row.Clean()
	_, wasRedacted := redact.Before(stored.Text)
	_, isRedacted := redact.Before(clean.Text)
	switch {
	case stored.Author != "", row.target.isDisabled, wasRedacted && !isRedacted:
		// A secret that was known when the row was stored may no longer be.
		return false
	case row.isMisplaced():
		return true
	case stored.Kind == index.Prompt && row.message != "":
		return isSameText(stored.Text, row.asMessage().Text) && !isSameText(stored.Text, clean.Text)
	case stored.Command == "" || stored.ExitCode != nil || stored.ID != row.ID && !isOnlyRequested(stored):
		return false
	}
	return clean.ExitCode != nil || clean.Status == index.Background && stored.Status == "" &&
		stored.Kind == index.Command || clean.Kind == index.Failure && stored.Kind != index.Failure
}

// isOnlyRequested reports whether a command's row has nothing of its outcome, as from a bare transcript.
func isOnlyRequested(row index.Row) bool {
	return row.Kind == index.Command && row.Status == "" && row.Output() == ""
}

// isMisplaced reports whether an earlier release put a row from another system's folder into the project that it ran in.
func (row pendingRow) isMisplaced() bool {
	return paths.IsFromWindows(row.Worktree) && row.stored.Project != row.target.project.ID
}

func (t *transcript) correct(ctx context.Context, row pendingRow) error {
	t.run.summary.Corrected++
	row.ID, row.Rewound = row.stored.ID, row.stored.Rewound
	if !row.isMisplaced() {
		row.Stamp, row.Branch = row.stored.Stamp, row.stored.Branch
		row.target.stamps[row.Stamp] = true
	}
	return t.run.writer.replace(ctx, row.target, row.Row)
}

// dropDisowned removes a machine's message that was stored as the user's.
func (t *transcript) dropDisowned(row pendingRow) {
	if row.stored != nil && row.stored.Author == "" {
		t.run.summary.Corrected++
		t.run.writer.then(func(tx *sql.Tx) error { return index.Drop(tx, []string{row.stored.ID}) })
	}
}

// dropFormerSession removes the rows of a subagent that was stored as a session. They come in again as part of its parent.
func (t *transcript) dropFormerSession(ctx context.Context, session string) error {
	ix := t.run.w.Index
	if session == "" || !ix.HasSession(ctx, session) {
		return nil
	}
	rows, err := query.Oldest(ctx, ix, query.Filter{Session: session, Own: true}, math.MaxInt32)
	if err != nil {
		return fmt.Errorf("read the rows of session %s: %w", session, err)
	}
	t.run.summary.Corrected += len(rows)
	return ix.Transact(ctx, func(tx *sql.Tx) error { return index.Drop(tx, index.IDs(rows)) })
}
