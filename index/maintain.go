package index

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

// Every commit adds an FTS5 segment, and a search reads them all. Merging a few
// pages every few rows keeps their number low without a pause that a hook would feel.
const (
	mergeEvery     = 7
	hookMergePages = 24
	bulkMergePages = 300
	// Bulk work merges seldom, and so copies each word fewer times.
	bulkMergeEvery = 24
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

// Optimize merges the index into one segment, completes the look-ups and gives back
// the room that this frees, in short transactions. Call it after a bulk load.
func (ix *Index) Optimize(ctx context.Context) error {
	if err := ix.finishLookups(ctx); err != nil {
		return err
	}
	if err := ix.merge(ctx, -bulkMergePages); err != nil {
		return err
	}
	return ix.inSteps(ctx, func(tx *sql.Tx) (bool, error) {
		// It frees a page for each row that is read from it.
		rows, err := tx.QueryContext(ctx, fmt.Sprintf("PRAGMA incremental_vacuum(%d)", bulkMergePages))
		if err != nil {
			return false, err
		}
		defer rows.Close()
		freed := 0
		for rows.Next() {
			freed++
		}
		return freed == bulkMergePages, rows.Err()
	})
}

// TrimWAL empties the WAL once it has grown. A short-lived process can call it
// and exit in place of [Index.Close], which syncs the disk every time.
func (ix *Index) TrimWAL(ctx context.Context) error {
	wal, _ := os.Stat(ix.path + "-wal")
	// A far larger WAL is an import's, which is slow to sync and removes it when it ends. In case it was killed, one call in 16 trims.
	if wal == nil || wal.Size() < maxWAL || wal.Size() > 4*maxWAL && rand.N(16) > 0 {
		return nil
	}
	// If another process is at work, the next call trims instead.
	return ix.emptyWAL(ctx, 0)
}

// emptyWAL gives up if other processes still use the WAL after a wait.
func (ix *Index) emptyWAL(ctx context.Context, wait time.Duration) error {
	_, err := ix.db.ExecContext(ctx, fmt.Sprintf(
		"PRAGMA busy_timeout = %d; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = %d",
		wait.Milliseconds(), ix.wait.Milliseconds()))
	return Classify(err)
}

const maxBulkWAL = 24 << 20

// pause follows a step of bulk work. SQLite reuses the WAL only at a moment when nobody reads it,
// which beside hooks may never come, so this waits for one.
func (ix *Index) pause(ctx context.Context) {
	const waitForReaders = 100 * time.Millisecond
	if wal, _ := os.Stat(ix.path + "-wal"); wal != nil && wal.Size() > maxBulkWAL {
		// The first copies the pages without the write lock. If either fails, the next step tries again.
		_, _ = ix.db.ExecContext(ctx, "PRAGMA wal_checkpoint(PASSIVE)")
		_ = ix.emptyWAL(ctx, waitForReaders)
	}
	time.Sleep(bulkPause)
}

// Compact rewrites the file, so that it shrinks and no byte of a removed row
// remains in it, its index or its WAL. It holds the write lock while it rewrites.
func (ix *Index) Compact(ctx context.Context) error {
	if err := ix.Optimize(ctx); err != nil {
		return err
	}
	err := ix.Transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO observations_fts (observations_fts) VALUES ('optimize');
			INSERT INTO snapshots_fts (snapshots_fts) VALUES ('optimize')`)
		return err
	})
	if err != nil {
		return err
	}
	// Neither of these can run in a transaction, and both give up at once on meeting a hook at the wrong moment.
	wait := timeouts.ForLock(ctx, ix.wait)
	err = retryWhileBusy(wait, func() error {
		_, err := ix.db.ExecContext(ctx, "VACUUM")
		return err
	})
	if err != nil {
		return err
	}
	return retryWhileBusy(wait, func() error {
		var busy, frames, moved int
		err := ix.db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved)
		if err == nil && busy != 0 {
			return fmt.Errorf("%w, so removed text may remain in the WAL", ErrBusy)
		}
		return err
	})
}
