package ancestry

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
)

// loadState reads a named value and returns its project. A value that is
// missing or unreadable is left as it is, since all state can be derived again.
func loadState[T any](db *sql.DB, name string, value *T) (project string, err error) {
	var data []byte
	err = db.QueryRow("SELECT project, value FROM ancestry_state WHERE name = ?", name).Scan(&project, &data)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	var decoded T
	if err == nil && json.Unmarshal(data, &decoded) == nil {
		*value = decoded
	}
	return project, err
}

func saveState[T any](tx *sql.Tx, name, project string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT INTO ancestry_state VALUES (?1, ?2, ?3)
		ON CONFLICT (name) DO UPDATE SET project = ?2, value = ?3 WHERE project <> ?2 OR value <> ?3`, name, project, data)
	return err
}

func (p *Project) stateName(kind, place string) string { return kind + ":" + p.ID + ":" + place }

// A project's revision counts the changes to its work, so that a cache knows when it is stale.
func (p *Project) revision() (revision int64, err error) {
	err = p.db.QueryRow("SELECT coalesce((SELECT value FROM ancestry_state WHERE name = ?), 0)",
		p.stateName("revision", "")).Scan(&revision)
	return revision, err
}

func (p *Project) nextRevision(tx *sql.Tx) (revision int64, err error) {
	err = tx.QueryRow(`INSERT INTO ancestry_state VALUES (?, ?, 1)
		ON CONFLICT (name) DO UPDATE SET value = value + 1 RETURNING value`, p.stateName("revision", ""), p.ID).Scan(&revision)
	return revision, err
}

// transact ignores ctx's deadline, which is for git: what was learned before it is still worth saving.
func transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // after a commit there is nothing to undo
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func eachRow(db *sql.DB, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func column(db *sql.DB, query string, args ...any) (values []string, err error) {
	err = eachRow(db, func(rows *sql.Rows) error {
		values = append(values, "")
		return rows.Scan(&values[len(values)-1])
	}, query, args...)
	return values, err
}

// jsonList makes one SQL parameter of a list.
func jsonList(values []string) string {
	// Strings always encode.
	data, _ := json.Marshal(values)
	return string(data)
}
