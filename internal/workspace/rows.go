package workspace

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/when"
	"github.com/backtrail-dev/backtrail/query"
)

// A Row is a row as JSON shows it.
type Row struct {
	index.Row
	// CommitSHA is null for a row that every branch sees.
	CommitSHA *string `json:"commit_sha"`
}

// RowOf returns a row as JSON shows it.
func RowOf(row index.Row) Row {
	// Hashes are of use only to another store.
	row.Lines = ""
	if row.Stamp == "" {
		return Row{Row: row}
	}
	return Row{row, new(ancestry.Commit(row.Stamp))}
}

// ParseKind reads a kind as a person types it.
func ParseKind(name string) (index.Kind, error) {
	kind := index.Kind(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains(index.Kinds(), kind) {
		return "", fmt.Errorf("%q is not a kind; use one of: %s", name, strings.Trim(fmt.Sprint(index.Kinds()), "[]"))
	}
	return kind, nil
}

// RowsOf does the same for a list.
func RowsOf(rows []index.Row) []Row {
	out := make([]Row, len(rows))
	for i, row := range rows {
		out[i] = RowOf(row)
	}
	return out
}

// HasSession reports whether a session has any row.
func (w *Workspace) HasSession(ctx context.Context, session string) bool {
	return !w.LastTime(ctx, session).IsZero()
}

// LastTime returns the time of a session's last row, or zero.
func (w *Workspace) LastTime(ctx context.Context, session string) time.Time {
	if session == "" {
		return time.Time{}
	}
	if rows, _ := query.Newest(ctx, w.Index, query.Filter{Session: session}, 1); len(rows) > 0 {
		return rows[0].Time
	}
	return time.Time{}
}

// SessionID completes the beginning of a session's id. An unknown id stays as it is.
func (w *Workspace) SessionID(ctx context.Context, name string) (string, error) {
	if w.HasSession(ctx, name) {
		return name, nil
	}
	ids, err := query.Sessions(ctx, w.Index, name, 2)
	switch {
	case len(ids) == 0:
		return name, err
	case len(ids) > 1:
		return "", hint.With(fmt.Errorf("more than one session begins with %q", name), "give more of the id; `backtrail session list --json` has them whole")
	}
	return ids[0], nil
}

// IDsOf returns the rows' IDs.
func IDsOf(rows []index.Row) []string {
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	return ids
}

// ShortID shortens a session's id as far as it stays unique, in the store and among others.
func (w *Workspace) ShortID(ctx context.Context, id string, others ...string) string {
	length := 8
	if len(id) <= 2*length {
		return id
	}
	alike, err := w.Index.SessionsLike(ctx, id[:length])
	for _, other := range append(alike, others...) {
		for other != id && length < len(id) && strings.HasPrefix(other, id[:length]) {
			length++
		}
	}
	if err != nil || !utf8.ValidString(id[:length]) {
		return id
	}
	return id[:length]
}

// Within narrows a filter to the times that a person has typed, either of which may be empty. A date includes its whole day.
func Within(f *query.Filter, since, until string) error {
	var sinceErr, untilErr error
	if since != "" {
		f.Since, _, sinceErr = when.Span(since, time.Now())
	}
	if until != "" {
		_, f.Until, untilErr = when.Span(until, time.Now())
	}
	return errors.Join(sinceErr, untilErr)
}

// ParseKinds does what [ParseKind] does for a list.
func ParseKinds(names []string) (kinds []index.Kind, err error) {
	for _, name := range names {
		kind, err := ParseKind(name)
		if err != nil {
			return nil, err
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

// ErrNoSession is returned for an id that no session has.
var ErrNoSession = errors.New("no session has this id")

// KnownSession is [Workspace.SessionID] where the session must exist.
func (w *Workspace) KnownSession(ctx context.Context, name string) (string, error) {
	id, err := w.SessionID(ctx, name)
	if err == nil && !w.HasSession(ctx, id) {
		err = hint.With(fmt.Errorf("%q: %w", name, ErrNoSession), "see `backtrail session list`; a beginning of an id needs six characters")
	}
	return id, err
}

// PinChoice names the bookmark that says whether the user wants a teammate's note pinned, whatever its author does.
func PinChoice(id string) string { return "pin " + id }

// DropPageBookmarks removes those of the fetched pages that are gone, since they name other pages.
func DropPageBookmarks(tx *sql.Tx) error {
	_, err := tx.Exec(`DELETE FROM bookmarks WHERE value LIKE '%"FirstRow"%' AND json_valid(value)
		AND value ->> 'FirstRow' NOT IN (SELECT key FROM observations)`)
	return err
}

// FileFilter words a path as rows do. A name that is no file here stays as typed, and matches the end of a path.
func (w *Workspace) FileFilter(c ancestry.Checkout, path string) string {
	full := w.Absolute(path)
	if _, err := os.Lstat(full); err == nil || !filepath.IsLocal(path) {
		path = c.Relative(full)
		if filepath.IsLocal(path) {
			return "./" + path
		}
	}
	return filepath.Clean(path)
}
