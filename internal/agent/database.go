package agent

import (
	"context"
	"database/sql"
	"os"

	"github.com/backtrail-dev/backtrail/internal/paths"
)

// A Database is a client's SQLite file.
type Database struct{ *sql.DB }

// OpenDatabase opens one read-only.
func OpenDatabase(path string) (Database, error) {
	options := "mode=ro&_busy_timeout=1000"
	if _, err := os.Stat(path + "-wal"); err != nil {
		// Even a reader would otherwise leave WAL files beside the database.
		options += "&immutable=1"
	}
	db, err := sql.Open("sqlite3", paths.URL(path, options))
	return Database{db}, err
}

// Each scans every row of a query into columns, and then calls visit.
func (db Database) Each(ctx context.Context, query string, args, columns []any, visit func()) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}
