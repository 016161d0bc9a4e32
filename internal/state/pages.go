package state

import (
	"context"
	"database/sql"

	"github.com/backtrail-dev/backtrail/index"
)

func pageKey(project, source string) string { return index.Key("page " + project + " " + source) }

// Page returns what fetch knows of a source besides its rows, as fetch's own JSON. It is empty for an unknown source.
func Page(ctx context.Context, ix *index.Index, project, source string) (details []byte, err error) {
	_, err = readRow(ctx, ix, "a fetched page's details", "SELECT details FROM fetched_pages WHERE key = ?",
		pageKey(project, source), &details)
	return details, err
}

// SetPage stores what [Page] returns. firstRow is the ID of the page's first chunk, or "" if it has none.
func SetPage(tx *sql.Tx, project, source, firstRow string, details []byte) error {
	return write(tx, "a fetched page's details", "INSERT OR REPLACE INTO fetched_pages VALUES (?, ?, ?)",
		pageKey(project, source), firstRow, string(details))
}

// DropRemovedPages removes the details of the pages whose rows are gone, since they name other pages.
func DropRemovedPages(tx *sql.Tx) error {
	return write(tx, "the removal of pages", "DELETE FROM fetched_pages WHERE first_row <> '' AND first_row NOT IN (SELECT key FROM observations)")
}
