package index

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// None of these changes touches indexed text, so the FTS5 tables stay as they are.

// Restamp gives a new stamp and branch to a session's rows that have the stamp
// from, none of which is older than since.
func Restamp(tx *sql.Tx, session string, since time.Time, from, to, branch string) error {
	_, err := tx.Exec(`UPDATE observations SET commit_sha = ?1, branch = ?2
		WHERE substr(session_id, -8) = substr(?3, -8) AND session_id = ?3 AND commit_sha = ?4 AND time >= ?5;
		UPDATE session_snapshots SET commit_sha = ?, branch = ? WHERE session_id = ? AND commit_sha = ?;
		DELETE FROM sessions_by_stamp WHERE stamp = ? AND session_id = ?;
		INSERT OR IGNORE INTO sessions_by_stamp VALUES (?, ?)`,
		to, branch, session, from, since.UnixMilli(), to, branch, session, from, from, session, to, session)
	return err
}

// SetRef changes the Ref of some rows.
func SetRef(tx *sql.Tx, ids []string, ref string) error {
	_, err := tx.Exec("UPDATE observations SET ref = ? WHERE key IN (SELECT value FROM json_each(?))", ref, jsonList(ids))
	return err
}

// Pin pins or unpins a note. It reports false if no note has that ID.
func (ix *Index) Pin(ctx context.Context, id string, pinned bool) (bool, error) {
	n, err := affected(ix.db.ExecContext(ctx,
		"UPDATE observations SET pinned = ? WHERE key = ? AND kind = ?", pinned, id, string(Note)))
	return n > 0, Classify(err)
}

// OfferPin notes whether a teammate's pin waits for the user's answer. While it does, the note is not pinned.
func OfferPin(tx *sql.Tx, id string, isOffered bool) error {
	statement := "DELETE FROM offered_pins WHERE key = ?"
	if isOffered {
		statement = "INSERT OR IGNORE INTO offered_pins VALUES (?)"
		if _, err := tx.Exec("UPDATE observations SET pinned = 0 WHERE key = ?", id); err != nil {
			return err
		}
	}
	_, err := tx.Exec(statement, id)
	return err
}

// CloseOffer pins an offered note or leaves it unpinned. It reports false if no note with that ID and text is on offer.
func CloseOffer(tx *sql.Tx, note Row, pinned bool) (bool, error) {
	n, err := affected(tx.Exec("UPDATE observations SET pinned = ? WHERE key = ? AND text = ? AND key IN offered_pins",
		pinned, note.ID, note.Text))
	if err != nil || n == 0 {
		return false, err
	}
	return true, OfferPin(tx, note.ID, false)
}

// RenameOrigin changes the author of all rows that came from another store.
func RenameOrigin(tx *sql.Tx, store, author string) error {
	_, err := tx.Exec("UPDATE origins SET author = ? WHERE store = ?", author, store)
	return err
}

// SetDisabled stops or resumes the storing of a project's rows.
func (ix *Index) SetDisabled(ctx context.Context, project string, disabled bool) error {
	_, err := ix.db.ExecContext(ctx, `INSERT INTO projects (project, disabled) VALUES (?1, ?2)
		ON CONFLICT (project) DO UPDATE SET disabled = ?2`, project, disabled)
	return Classify(err)
}

// Disabled reports whether a project's rows are being dropped.
func (ix *Index) Disabled(ctx context.Context, project string) (disabled bool, err error) {
	err = ix.db.QueryRowContext(ctx, "SELECT disabled FROM projects WHERE project = ?", project).Scan(&disabled)
	return disabled, ignoreNoRows(err)
}

func ignoreNoRows(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return Classify(err)
}

// DisabledProjects lists the projects whose rows are being dropped.
func (ix *Index) DisabledProjects(ctx context.Context) ([]string, error) {
	return ix.Column(ctx, "SELECT project FROM projects WHERE disabled")
}

// Projects lists those that have rows.
func (ix *Index) Projects(ctx context.Context) ([]string, error) {
	return ix.Column(ctx, "SELECT project FROM projects WHERE EXISTS (SELECT 1 FROM observations o WHERE o.project = projects.project) ORDER BY 1")
}

// OfferedPins lists the notes whose pins wait for the user's answer.
func (ix *Index) OfferedPins(ctx context.Context) ([]string, error) {
	return ix.Column(ctx, "SELECT key FROM offered_pins")
}
