package index

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

// listSession makes sure that the table sessions has one, so that its id can be completed without reading any rows.
func listSession(tx *sql.Tx, session, client string) error {
	_, err := tx.Exec(`INSERT INTO sessions VALUES (?1, ?2, '', 0, '', 0, '', '', '')
		ON CONFLICT DO UPDATE SET client = ?2 WHERE client = '' AND ?2 <> ''`, session, client)
	return err
}

const unlistedMark = "FROM counters WHERE name = 'sessions unlisted'"

// SessionsLike returns the ids that begin with prefix.
func (ix *Index) SessionsLike(ctx context.Context, prefix string) ([]string, error) {
	// The empty id says that the list is incomplete.
	ids, err := ix.Column(ctx, "SELECT session_id FROM sessions WHERE session_id >= ?1 AND session_id < ?1 || ?2 UNION ALL SELECT '' "+unlistedMark,
		prefix, string(utf8.MaxRune))
	if err != nil || !slices.Contains(ids, "") {
		return ids, err
	}
	all, err := ix.listOlderSessions(ctx)
	return slices.DeleteFunc(all, func(id string) bool { return !strings.HasPrefix(id, prefix) }), err
}

// listOlderSessions completes the list in a store from an earlier release, and returns it. It reads every row.
func (ix *Index) listOlderSessions(ctx context.Context) ([]string, error) {
	all, err := ix.Column(ctx, "SELECT DISTINCT session_id FROM observations WHERE session_id <> ''")
	if err != nil {
		return nil, err
	}
	// If the store is locked or read-only, the next call reads the rows again.
	_ = ix.Transact(timeouts.ShortLock(ctx, timeouts.Optional), func(tx *sql.Tx) error {
		for _, session := range all {
			if err := listSession(tx, session, ""); err != nil {
				return err
			}
		}
		_, err := tx.Exec("DELETE " + unlistedMark)
		return err
	})
	return all, nil
}
