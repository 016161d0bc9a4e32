// Package state owns the small tables that say how far some work has got. None of them is history.
//
// A key is a hash of what the entry is about, so that no path or address is left once its rows are forgotten.
// Each write takes a transaction, since it must be committed together with the rows that it covers.
package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/backtrail-dev/backtrail/index"
)

// Tables names those that are worth saving from a damaged store. Without the others, an import reads every transcript again.
func Tables() []string {
	return []string{
		"transcript_records", "transcript_prompts", "fetched_pages", "guide_cursors", "handoffs", "scheduled_prompts",
		"pin_choices", "forgotten_periods", "counters",
	}
}

// readRow scans the one row of a query, and reports whether there is one. what names it in an error.
func readRow(ctx context.Context, ix *index.Index, what, query, key string, columns ...any) (bool, error) {
	err := ix.DB().QueryRowContext(ctx, query, key).Scan(columns...)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("read %s: %w", what, index.Classify(err))
	}
	return true, nil
}

func write(tx *sql.Tx, what, statement string, args ...any) error {
	if _, err := tx.Exec(statement, args...); err != nil {
		return fmt.Errorf("store %s: %w", what, err)
	}
	return nil
}

// Format 2 kept all such state in one table, by hashed name. The migration moves the entries that can be recognised by their values.
// The others stay in format2_bookmarks, where only a reader that knows the name can find them.
const orFormat2 = " UNION ALL SELECT value FROM format2_bookmarks WHERE name = ?1"

// Format2Bookmark returns the value that format 2 stored under a name, or "".
func Format2Bookmark(ctx context.Context, ix *index.Index, name string) (value string, err error) {
	_, err = readRow(ctx, ix, "a bookmark of format 2", "SELECT value FROM format2_bookmarks WHERE name = ?", index.Key(name), &value)
	return value, err
}

// DropFormat2Bookmark removes one that has been migrated.
func DropFormat2Bookmark(tx *sql.Tx, name string) error {
	return write(tx, "the migration of a bookmark", "DELETE FROM format2_bookmarks WHERE name = ?", index.Key(name))
}
