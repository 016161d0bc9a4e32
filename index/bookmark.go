package index

import (
	"context"
	"database/sql"
)

// Bookmark returns what [SetBookmark] stored under name, or "".
func (ix *Index) Bookmark(ctx context.Context, name string) (value string, err error) {
	value, _, err = ix.ParsedBookmark(ctx, name)
	return value, err
}

// SetBookmark records how far an outside source has been read, in the
// transaction that stores its rows. Only a hash of name is kept.
func SetBookmark(tx *sql.Tx, name, value string) error {
	return SetParsedBookmark(tx, name, value, Parser{})
}

// DropBookmark removes one.
func DropBookmark(tx *sql.Tx, name string) error {
	_, err := tx.Exec("DELETE FROM bookmarks WHERE name = ?", Key(name))
	return err
}

// A Parser names the code that read a source, so that a later version can read it again.
type Parser struct {
	Name    string
	Version int
}

// ParsedBookmark is [Index.Bookmark] with the parser that set it.
func (ix *Index) ParsedBookmark(ctx context.Context, name string) (value string, by Parser, err error) {
	err = ix.db.QueryRowContext(ctx, "SELECT value, parser, version FROM bookmarks WHERE name = ?", Key(name)).Scan(&value, &by.Name, &by.Version)
	return value, by, ignoreNoRows(err)
}

// SetParsedBookmark is [SetBookmark] with the parser that read the source.
func SetParsedBookmark(tx *sql.Tx, name, value string, by Parser) error {
	_, err := tx.Exec("INSERT OR REPLACE INTO bookmarks VALUES (?, ?, ?, ?)", Key(name), value, by.Name, by.Version)
	return err
}

// DropBookmarks removes a parser's bookmarks on the transcripts of sessions, which name their folders and branches.
func DropBookmarks(tx *sql.Tx, sessions []string) error {
	return execAll(tx, sessions, `DELETE FROM bookmarks WHERE parser <> ''
		AND iif(json_valid(value), value ->> 'Session', '') IN (SELECT value FROM json_each(?))`)
}

// CountUp adds one to the number in a bookmark.
func CountUp(tx *sql.Tx, name string) error {
	_, err := tx.Exec("INSERT INTO bookmarks (name, value) VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1", Key(name))
	return err
}
