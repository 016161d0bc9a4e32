package index

import (
	"context"
	"database/sql"
	"encoding/json"
)

// Move gives rows and snapshots to another project. They keep their IDs.
func (ix *Index) Move(ctx context.Context, ids []string, project string) error {
	return ix.eachStep(ctx, ids, func(tx *sql.Tx, ids []string) error {
		list, err := json.Marshal(ids)
		if err != nil {
			return err
		}
		target, err := nextIDs(ctx, tx, project)
		if err != nil {
			return err
		}
		if err := execAll(tx, ids, dropPaths, dropNotes, unindexObservations); err != nil {
			return err
		}
		moved, err := affected(tx.Exec(`UPDATE observations SET id = ?2 + place, project = ?3
			FROM (SELECT id AS old, row_number() OVER (ORDER BY id) - 1 AS place FROM observations`+byKey+`) WHERE id = old`,
			string(list), target.first, project))
		if err != nil {
			return err
		}
		if _, err := tx.Exec("UPDATE session_snapshots SET project = ?2"+byKey, string(list), project); err != nil {
			return err
		}
		if _, err := tx.Exec("UPDATE usage SET project = ?2 WHERE row_key IN (SELECT value FROM json_each(?1))",
			string(list), project); err != nil {
			return err
		}
		if _, err := tx.Exec(rewindLookups); err != nil {
			return err
		}
		target.next += moved
		return indexRange(ctx, tx, target, true)
	})
}

// IDsInWorktrees returns up to limit of a project's rows and snapshots from some worktrees.
// Notes come first, since until they move, the wrong project's guide shows them.
func (ix *Index) IDsInWorktrees(ctx context.Context, project string, worktrees []string, limit int) ([]string, error) {
	const selected = " WHERE project = ?1 AND worktree IN (SELECT value FROM json_each(?2))"
	return ix.Column(ctx, `SELECT key FROM (SELECT key, kind = 'note' AS is_note, time FROM observations`+selected+`
		UNION ALL SELECT key, 0, 0 FROM session_snapshots`+selected+`) ORDER BY is_note DESC, time LIMIT ?3`, project, jsonList(worktrees), limit)
}
