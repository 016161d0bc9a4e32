package index

import (
	"context"
	"database/sql"
	"fmt"
)

// The look-up tables trail the rows: projects.looked_up says how far they have
// got, and readers scan what lies past it. So one mechanism serves a new row, a
// migrated store, and a row from an older process that still has the store open.
const (
	// lookupLag is how many rows may wait, so that most hooks write no look-up.
	lookupLag = 64
	// lookupStep is how many rows one transaction enters: a few milliseconds of work.
	lookupStep = 2000
)

// enterLookups enters the rows with ids after from and up to last, or a step of them.
func enterLookups(ctx context.Context, tx *sql.Tx, from, last int64) error {
	to := min(last, from+lookupStep)
	for _, statement := range []string{
		"INSERT OR IGNORE INTO edits_by_path SELECT path, id FROM observations WHERE id > ?1 AND id <= ?2 AND kind = 'edit'",
		"INSERT OR IGNORE INTO notes_and_docs SELECT id FROM observations WHERE id > ?1 AND id <= ?2 AND kind IN ('note', 'doc')",
		`INSERT OR IGNORE INTO sessions_by_stamp
			SELECT commit_sha, session_id FROM observations WHERE id > ?1 AND id <= ?2 AND commit_sha IS NOT NULL`,
		"UPDATE projects SET looked_up = ?2 WHERE number = ?1 >> 32",
	} {
		if _, err := tx.ExecContext(ctx, statement, from, to); err != nil {
			return fmt.Errorf("enter look-ups: %w", err)
		}
	}
	return nil
}

// lastID is SQL for the highest id of the project at hand, or the one before its first.
const lastID = "coalesce((SELECT max(id) FROM observations WHERE id >= number << 32 AND id < (number + 1) << 32), number << 32)"

// finishLookups enters every row that is waiting, in short transactions.
func (ix *Index) finishLookups(ctx context.Context) error {
	return ix.inSteps(ctx, func(tx *sql.Tx) (bool, error) {
		var from, last int64
		err := tx.QueryRowContext(ctx, "SELECT max(looked_up, number << 32) AS done, "+lastID+" AS last FROM projects WHERE done < last LIMIT 1").Scan(&from, &last)
		if err != nil {
			return false, ignoreNoRows(err)
		}
		return true, enterLookups(ctx, tx, from, last)
	})
}

// These go before and after the deletion of rows, whose keys are the parameter.
const (
	dropPaths  = "DELETE FROM edits_by_path WHERE (path, id) IN (SELECT path, id FROM observations" + byKey + ")"
	dropNotes  = "DELETE FROM notes_and_docs WHERE id IN (SELECT id FROM observations" + byKey + ")"
	dropStamps = `DELETE FROM sessions_by_stamp AS s WHERE (stamp, session_id) IN (SELECT commit_sha, session_id FROM observations` + byKey + `)
		AND NOT EXISTS (SELECT 1 FROM observations o WHERE substr(o.session_id, -8) = substr(s.session_id, -8) AND o.session_id = s.session_id
			AND o.commit_sha = s.stamp AND o.key NOT IN (SELECT value FROM json_each(?1)))`
	// The ids at the end of a project's range are used again.
	rewindLookups = "UPDATE projects SET looked_up = " + lastID + " WHERE looked_up > " + lastID
)
