package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
)

// Every commit adds an FTS5 segment, and a search reads them all. Merging a few
// pages every few rows keeps their number low without a pause that a hook would feel.
const (
	mergeEvery     = 7
	hookMergePages = 24
	bulkMergePages = 300
)

// maxWAL bounds what each new process must read before its first query.
const maxWAL = 512 << 10

// mergeStep writes about pages pages of merged index, and reports whether there
// was anything to merge. With a negative count it works towards a single segment.
func mergeStep(ctx context.Context, tx *sql.Tx, pages int) (bool, error) {
	var before, after int
	if err := tx.QueryRowContext(ctx, "SELECT total_changes()").Scan(&before); err != nil {
		return false, err
	}
	_, err := tx.ExecContext(ctx, "INSERT INTO observations_fts (observations_fts, rank) VALUES ('merge', ?)", pages)
	if err != nil {
		return false, err
	}
	err = tx.QueryRowContext(ctx, "SELECT total_changes()").Scan(&after)
	return after-before > 1, err
}

func (ix *Index) merge(ctx context.Context, pages int) error {
	return ix.inSteps(ctx, func(tx *sql.Tx) (bool, error) {
		more, err := mergeStep(ctx, tx, pages)
		// A second negative count would start over whenever a hook had added a segment.
		pages = max(pages, -pages)
		return more, err
	})
}

// Optimize merges the index into one segment, in short transactions. Call it after a bulk load.
func (ix *Index) Optimize(ctx context.Context) error { return ix.merge(ctx, -bulkMergePages) }

// TrimWAL empties the WAL once it has grown. A short-lived process can call it
// and exit in place of [Index.Close], which syncs the disk every time.
func (ix *Index) TrimWAL(ctx context.Context) error {
	if wal, _ := os.Stat(ix.path + "-wal"); wal == nil || wal.Size() < maxWAL {
		return nil
	}
	// If another process is at work, the next call trims instead.
	_, err := ix.db.ExecContext(ctx, fmt.Sprintf(
		"PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = %d",
		ix.patience().Milliseconds()))
	return Classify(err)
}

// Compact rewrites the file, so that it shrinks and no byte of a removed row
// remains in it, its index or its WAL. It holds the write lock while it rewrites.
func (ix *Index) Compact(ctx context.Context) error {
	if err := ix.Optimize(ctx); err != nil {
		return err
	}
	_, err := ix.db.ExecContext(ctx, `INSERT INTO observations_fts (observations_fts) VALUES ('optimize');
		INSERT INTO snapshots_fts (snapshots_fts) VALUES ('optimize'); VACUUM`)
	if err != nil {
		return Classify(err)
	}
	var busy, frames, moved int
	if err := ix.db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved); err != nil {
		return Classify(err)
	}
	if busy != 0 {
		return fmt.Errorf("%w, so removed text may remain in the WAL", ErrBusy)
	}
	return nil
}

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
			INSERT INTO observations_fts (observations_fts) VALUES ('rebuild');
			INSERT INTO snapshots_fts (snapshots_fts) VALUES ('rebuild')`)
		return err
	})
}

// Salvage copies into this store, which should be new, whatever can still be read of a damaged one.
// It returns how many rows that saved.
func (ix *Index) Salvage(ctx context.Context, damaged string) (saved int, err error) {
	if _, err := ix.db.ExecContext(ctx, "ATTACH ? AS damaged", damaged); err != nil {
		return 0, Classify(err)
	}
	copyAll := func(table, condition string, args ...any) (int64, error) {
		return affected(ix.db.ExecContext(ctx, "INSERT OR IGNORE INTO main."+table+" SELECT * FROM damaged."+table+" NOT INDEXED "+condition, args...))
	}
	// Bookmarks stay behind, so that an import reads every transcript again.
	for _, table := range []string{"projects", "tombstones", "session_snapshots", "project_marks", "work", "work_links"} {
		_, _ = copyAll(table, "")
	}
	// A damaged page ends a scan, so read towards it in small steps from both ends.
	const step = 20
	for _, condition := range []string{
		"WHERE id > coalesce((SELECT max(id) FROM main.observations), 0) ORDER BY id LIMIT ?",
		"WHERE id NOT IN (SELECT id FROM main.observations) ORDER BY id DESC LIMIT ?",
	} {
		for size := int64(1 << 40); size >= step; {
			n, err := copyAll("observations", condition, size)
			if saved += int(n); err != nil {
				size /= 4
			} else if n < size {
				break
			}
		}
	}
	_, err = ix.db.ExecContext(ctx, `DETACH damaged;
		INSERT OR IGNORE INTO projects (number, project) SELECT DISTINCT id >> 32, project FROM observations`)
	return saved, errors.Join(err, ix.Rebuild(ctx))
}
