package state

import (
	"context"
	"database/sql"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

// PinChoice returns whether the user wants a teammate's note pinned, whatever its author does, and whether the user has said.
func PinChoice(ctx context.Context, ix *index.Index, note string) (isPinned, hasChosen bool, err error) {
	hasChosen, err = readRow(ctx, ix, "a choice of pin", "SELECT pinned FROM pin_choices WHERE key = ?", pinKey(note), &isPinned)
	return isPinned, hasChosen, err
}

// SetPinChoice stores what [PinChoice] returns.
func SetPinChoice(tx *sql.Tx, note string, isPinned bool) error {
	return write(tx, "a choice of pin", "INSERT OR REPLACE INTO pin_choices VALUES (?, ?)", pinKey(note), isPinned)
}

func pinKey(note string) string { return index.Key("pin " + note) }

func forgottenKey(project string) string { return index.Key("forgotten " + project) }

// AddForgotten records that a project's snapshots from a time until now may quote a row that has been forgotten.
func AddForgotten(tx *sql.Tx, project string, since time.Time) error {
	return write(tx, "a forgotten period", "INSERT INTO forgotten_periods VALUES (?, ?, ?)",
		forgottenKey(project), since.UnixMilli(), time.Now().UnixMilli())
}

// MayQuoteForgotten reports whether a snapshot from a time may quote a row that was forgotten.
func MayQuoteForgotten(ctx context.Context, ix *index.Index, project string, at time.Time) (found bool, err error) {
	err = ix.DB().QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM forgotten_periods WHERE key = ? AND ? BETWEEN since AND until)",
		forgottenKey(project), at.UnixMilli()).Scan(&found)
	return found, index.Classify(err)
}

// LastForgotten returns when rows of a project were last forgotten, or zero.
func LastForgotten(ctx context.Context, ix *index.Index, project string) (time.Time, error) {
	var millis int64
	const query = "SELECT until FROM forgotten_periods WHERE key = ? ORDER BY until DESC LIMIT 1"
	found, err := readRow(ctx, ix, "the forgotten periods", query, forgottenKey(project), &millis)
	if !found {
		return time.Time{}, err
	}
	return time.UnixMilli(millis), nil
}
