package index

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
)

// Complete gives the stored row with row's ID the client and the lines that it lacks.
func Complete(tx *sql.Tx, row Row) error {
	row = Row{ID: row.ID, Path: row.Path, Client: row.Client, Lines: row.Lines}.Clean()
	_, err := tx.Exec("UPDATE observations SET client = iif(client = '', ?, client), lines = coalesce(lines, nullif(?, x'')) WHERE key = ?",
		row.Client, []byte(row.Lines), row.ID)
	return err
}

// StampLike gives a row the stamp and branch that another has now.
func StampLike(tx *sql.Tx, id, other string) error {
	_, err := tx.Exec(`UPDATE observations AS o SET commit_sha = other.commit_sha, branch = other.branch
		FROM observations other WHERE o.key = ? AND other.key = ?`, id, other)
	return err
}

// Conclude ends a session's command or subagent that was running in the background. handles
// are what it may be known by: its ID or its Ref. outcome turns its command line
// into the row that it has become, of which the kind, text and result are kept.
func Conclude(tx *sql.Tx, session string, handles []string, outcome func(command, output string) Row) error {
	list, err := json.Marshal(handles)
	if err != nil {
		return err
	}
	// A subagent in the background has a task row, and reports in a row of its own.
	_, err = tx.Exec("UPDATE observations SET status = '' WHERE "+inSession+" AND status = ?2 AND kind = ?3 AND ref IN (SELECT value FROM json_each(?4))",
		session, Background, string(Task), string(list))
	if err != nil {
		return err
	}
	var id, command, text string
	err = tx.QueryRow("SELECT key, text, CAST(substr(CAST(text AS BLOB), 1, command_len) AS TEXT) FROM observations WHERE "+inSession+` AND status = ?2 AND command_len > 0
		AND EXISTS (SELECT 1 FROM json_each(?3) WHERE value <> '' AND value IN (observations.key, ref)) ORDER BY time DESC LIMIT 1`,
		session, Background, string(list)).Scan(&id, &text, &command)
	if err != nil {
		return ignoreNoRows(err)
	}
	row := outcome(command, strings.TrimPrefix(text, command)).Clean()
	_, err = tx.Exec("UPDATE observations SET kind = ?, status = ?, exit_code = ?, digest = ? WHERE key = ?",
		string(row.Kind), row.Status, row.ExitCode, row.Digest, id)
	if err != nil {
		return err
	}
	return replaceText(tx, id, row)
}

// replaceText gives a stored row the text of a clean one, and keeps the index in step.
func replaceText(tx *sql.Tx, id string, row Row) error {
	err := execAll(tx, []string{id}, unindexObservations)
	if err == nil {
		_, err = tx.Exec("UPDATE observations SET text = ?, parts = ?, command_len = ? WHERE key = ?", row.Text,
			parts(row.Text), len(row.Command), id)
	}
	if err != nil {
		return err
	}
	return execAll(tx, []string{id}, "INSERT INTO observations_fts (rowid, text, parts) SELECT id, text, parts FROM observations"+byKey)
}

// Reclean stores rows again as today's rules clean them.
// The old text stays in the file's free space until [Index.Compact].
func (ix *Index) Reclean(ctx context.Context, rows []Row) error {
	for chunk := range slices.Chunk(rows, removeStep) {
		err := ix.Transact(ctx, func(tx *sql.Tx) error {
			for _, row := range chunk {
				row = row.Clean()
				_, err := tx.Exec("UPDATE observations SET source = ?, digest = ?, lines = nullif(?, x'') WHERE key = ?",
					row.Source, row.Digest, []byte(row.Lines), row.ID)
				if err != nil {
					return err
				}
				if err := replaceText(tx, row.ID, row); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
