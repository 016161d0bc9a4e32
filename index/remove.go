package index

import (
	"context"
	"database/sql"
	"slices"
	"strings"
)

// removeStep keeps one transaction's deletions within tens of milliseconds.
const removeStep = 400

// Remove forgets rows: it deletes them and leaves a tombstone on each ID. Their
// text stays in the file's free space until [Index.Compact].
func (ix *Index) Remove(ctx context.Context, ids []string) error {
	return ix.removeWith(ctx, ids, forgetTitles, noteForgottenTalk, buryUsage, dropUsage,
		"INSERT OR REPLACE INTO tombstones SELECT value, 'forgotten' FROM json_each(?)")
}

// Prune is [Index.Remove] for rows that only make room. Their tombstones say so.
func (ix *Index) Prune(ctx context.Context, ids []string) error {
	return ix.removeWith(ctx, ids, notePrunedCommands, "INSERT OR IGNORE INTO tombstones SELECT value, 'pruned' FROM json_each(?)")
}

func (ix *Index) removeWith(ctx context.Context, ids []string, statements ...string) error {
	return ix.eachStep(ctx, ids, func(tx *sql.Tx, ids []string) error {
		if err := execAll(tx, ids, append(statements, noteGaps)...); err != nil {
			return err
		}
		return Drop(tx, ids)
	})
}

// Blank empties the text of snapshots. They still mark that a compaction took place.
func (ix *Index) Blank(ctx context.Context, ids []string) error {
	return ix.eachStep(ctx, ids, func(tx *sql.Tx, ids []string) error {
		return execAll(tx, ids, unindexSnapshots,
			"UPDATE session_snapshots SET snapshot_md = '', parts = ''"+byKey,
			"INSERT INTO snapshots_fts (rowid, snapshot_md, parts) SELECT id, '', '' FROM session_snapshots"+byKey)
	})
}

// Drop deletes rows without a tombstone, as when a document is replaced.
func Drop(tx *sql.Tx, ids []string) error {
	if err := execAll(tx, ids, dropSessions, dropGaps, dropForgottenTalk); err != nil {
		return err
	}
	return Unlink(tx, ids)
}

// Unlink is [Drop] for rows that the same transaction stores again, so that what is known of their sessions stays.
func Unlink(tx *sql.Tx, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	err := execAll(tx, ids, dropPaths, dropNotes, dropStamps,
		unindexObservations,
		"DELETE FROM observations"+byKey,
		unindexSnapshots,
		"DELETE FROM session_snapshots"+byKey)
	if err == nil {
		_, err = tx.Exec(rewindLookups)
	}
	return err
}

const (
	byKey               = " WHERE key IN (SELECT value FROM json_each(?1))"
	unindexObservations = `INSERT INTO observations_fts (observations_fts, rowid, text, parts)
		SELECT 'delete', id, text, parts FROM observations` + byKey + " ORDER BY id"
	unindexSnapshots = `INSERT INTO snapshots_fts (snapshots_fts, rowid, snapshot_md, parts)
		SELECT 'delete', id, snapshot_md, parts FROM session_snapshots` + byKey
)

func (ix *Index) eachStep(ctx context.Context, ids []string, step func(*sql.Tx, []string) error) error {
	for chunk := range slices.Chunk(ids, removeStep) {
		if err := ix.Transact(ctx, func(tx *sql.Tx) error { return step(tx, chunk) }); err != nil {
			return err
		}
		if err := ix.merge(ctx, bulkMergePages); err != nil {
			return err
		}
	}
	return nil
}

func execAll(tx *sql.Tx, ids []string, statements ...string) error {
	list := jsonList(ids)
	for _, statement := range statements {
		if _, err := tx.Exec(statement, list); err != nil {
			return err
		}
	}
	return nil
}

// Removed returns those of ids that have a tombstone.
func (ix *Index) Removed(ctx context.Context, ids []string) ([]string, error) {
	return ix.Column(ctx, "SELECT key FROM tombstones"+byKey, jsonList(ids))
}

// HasRemoved reports whether any row has a tombstone.
func (ix *Index) HasRemoved(ctx context.Context) (found bool, err error) {
	err = ix.db.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM tombstones)").Scan(&found)
	return found, Classify(err)
}

// Why the store lacks a row.
const (
	Forgotten = "forgotten"
	Pruned    = "pruned"
)

// Absent returns those of ids that the store lacks, each with [Forgotten], [Pruned], or "" if it has no tombstone.
func (ix *Index) Absent(ctx context.Context, ids []string) (map[string]string, error) {
	// Format 1 gave no reason, and forgetting is the safer one to assume.
	found, err := ix.Column(ctx, `SELECT value || ' ' || iif(t.key IS NULL, '', iif(reason = 'pruned', reason, 'forgotten'))
		FROM json_each(?) LEFT JOIN tombstones t ON t.key = value
		WHERE NOT EXISTS (SELECT 1 FROM observations o WHERE o.key = value) AND NOT EXISTS (SELECT 1 FROM session_snapshots s WHERE s.key = value)`, jsonList(ids))
	reasons := map[string]string{}
	for _, entry := range found {
		id, reason, _ := strings.Cut(entry, " ")
		reasons[id] = reason
	}
	return reasons, err
}
