package index

import (
	"context"
	"database/sql"
	"fmt"
)

// Check verifies the file, and that the FTS5 tables agree with the rows.
// It returns [ErrCorrupt] if they do not.
func (ix *Index) Check(ctx context.Context) error {
	var verdict string
	if err := ix.db.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&verdict); err != nil {
		return Classify(err)
	}
	if verdict != "ok" {
		return fmt.Errorf("%w: %s", ErrCorrupt, verdict)
	}
	return ix.Transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `
			INSERT INTO observations_fts (observations_fts, rank) VALUES ('integrity-check', 1);
			INSERT INTO snapshots_fts (snapshots_fts, rank) VALUES ('integrity-check', 1)`)
		return err
	})
}

// Rebuild makes every index again from the rows.
func (ix *Index) Rebuild(ctx context.Context) error {
	return ix.Transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `REINDEX;
			DELETE FROM edits_by_path; DELETE FROM notes_and_docs; DELETE FROM sessions_by_stamp; UPDATE projects SET looked_up = 0;
			INSERT INTO observations_fts (observations_fts) VALUES ('rebuild');
			INSERT INTO snapshots_fts (snapshots_fts) VALUES ('rebuild')`)
		return err
	})
}
