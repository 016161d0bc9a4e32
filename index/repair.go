package index

import (
	"context"
	"database/sql"
	"errors"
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
	_, err := ix.db.ExecContext(ctx, `
		INSERT INTO observations_fts (observations_fts, rank) VALUES ('integrity-check', 1);
		INSERT INTO snapshots_fts (snapshots_fts, rank) VALUES ('integrity-check', 1)`)
	return Classify(err)
}

// Rebuild makes every index again from the rows.
func (ix *Index) Rebuild(ctx context.Context) error {
	return ix.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `REINDEX;
			DELETE FROM edits_by_path; DELETE FROM sessions_by_stamp; UPDATE projects SET looked_up = 0;
			INSERT INTO observations_fts (observations_fts) VALUES ('rebuild');
			INSERT INTO snapshots_fts (snapshots_fts) VALUES ('rebuild')`)
		return err
	})
}

// Salvage copies into this store, which should be new, whatever can still be read of a damaged one.
// It also copies the tables named in others. It returns how many rows it saved, and the tables that it could not.
func (ix *Index) Salvage(ctx context.Context, damaged string, others ...string) (saved int, lost []string, err error) {
	if _, err := ix.db.ExecContext(ctx, "ATTACH ? AS damaged", damaged); err != nil {
		return 0, nil, Classify(err)
	}
	copyAll := func(table, condition string, args ...any) (int64, error) {
		// An older format lacks some columns, and may lack the table.
		var columns string
		err := ix.db.QueryRowContext(ctx, `SELECT coalesce(group_concat(name), '') FROM pragma_table_info(?1, 'main')
			WHERE name IN (SELECT name FROM pragma_table_info(?1, 'damaged'))`, table).Scan(&columns)
		if err != nil || columns == "" {
			return 0, err
		}
		return affected(ix.db.ExecContext(ctx, fmt.Sprintf("INSERT OR IGNORE INTO main.%s (%s) SELECT %[2]s FROM damaged.%[1]s NOT INDEXED %[3]s",
			table, columns, condition), args...))
	}
	// Bookmarks stay behind, so that an import reads every transcript again.
	for _, table := range append([]string{"projects", "tombstones", "session_snapshots", "sessions", "origins"}, others...) {
		if _, err := copyAll(table, ""); err != nil {
			lost = append(lost, table)
		}
	}
	// A damaged page ends a scan, so read towards it in small steps from both ends.
	const step = 20
	for _, condition := range []string{
		"WHERE id > coalesce((SELECT max(id) FROM main.observations), 0) ORDER BY id LIMIT ?",
		"WHERE id NOT IN (SELECT id FROM main.observations) ORDER BY id DESC LIMIT ?",
	} {
		for size := int64(1 << 40); size >= step; {
			n, err := copyAll("observations", condition, size)
			saved += int(n)
			if err != nil {
				size /= 4
			} else if n < size {
				break
			}
		}
	}
	_, err = ix.db.ExecContext(ctx, `DETACH damaged;
		INSERT OR IGNORE INTO projects (number, project) SELECT DISTINCT id >> 32, project FROM observations`)
	return saved, lost, errors.Join(err, ix.Rebuild(ctx))
}
