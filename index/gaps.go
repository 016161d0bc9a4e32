package index

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"time"
)

// What is left of a session may mislead once rows are removed, so the store notes where they were.

const noteGaps = `INSERT INTO session_gaps SELECT session_id, max(time) FROM observations` + byKey + `
	AND kind IN ('prompt', 'edit') AND session_id <> '' GROUP BY session_id ON CONFLICT DO UPDATE SET until = max(until, excluded.until)`

const (
	noteForgottenTalk = "INSERT OR IGNORE INTO forgotten_talk SELECT session_id, kind, time FROM observations" + byKey +
		" AND kind IN ('prompt', 'reply') AND agent_id = ''"
	dropForgottenTalk  = "DELETE FROM forgotten_talk AS s" + losesLastRows
	notePrunedCommands = "INSERT INTO counters SELECT 'commands pruned until', time FROM observations" + byKey +
		" AND command_len > 0 ORDER BY time DESC LIMIT 1 ON CONFLICT DO UPDATE SET count = max(count, excluded.count)"
)

func noteMissingPrompts(tx *sql.Tx, s Session) error {
	const statement = "INSERT OR IGNORE INTO forgotten_talk SELECT ?1, 'prompt', ?2 WHERE EXISTS (SELECT 1 FROM observations WHERE " +
		inSession + ")"
	for _, at := range s.MissingPrompts {
		if _, err := tx.Exec(statement, s.ID, at.UnixMilli()); err != nil {
			return err
		}
	}
	return nil
}

// ForgottenAt returns the times of a session's forgotten prompts or replies, oldest first.
// They include the prompts that another store said were missing, even if those have arrived since.
func (ix *Index) ForgottenAt(ctx context.Context, session string, kind Kind) (times []time.Time, err error) {
	found, err := ix.Column(ctx, "SELECT time FROM forgotten_talk WHERE session_id = ? AND kind = ? ORDER BY time", session, string(kind))
	for _, text := range found {
		millis, _ := strconv.ParseInt(text, 10, 64)
		times = append(times, time.UnixMilli(millis).UTC())
	}
	return times, err
}

// MissingPrompts is [Index.ForgottenAt] for the prompts of a conversation that runs through several sessions.
func (ix *Index) MissingPrompts(ctx context.Context, sessions []Ancestor) (times []time.Time, err error) {
	for _, session := range sessions {
		found, err := ix.ForgottenAt(ctx, session.ID, Prompt)
		if err != nil {
			return nil, err
		}
		for _, at := range found {
			if session.Until.IsZero() || at.Before(session.Until) {
				times = append(times, at)
			}
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times, nil
}

// CommandsPrunedUntil returns the time of the newest command that was pruned, or zero.
func (ix *Index) CommandsPrunedUntil(ctx context.Context) (time.Time, error) {
	var until int64
	if err := ix.db.QueryRowContext(ctx, "SELECT count FROM counters WHERE name = 'commands pruned until'").Scan(&until); err != nil {
		return time.Time{}, ignoreNoRows(err)
	}
	return time.UnixMilli(until), nil
}

// GapUntil returns the time of a session's newest prompt or edit that was removed, or zero.
// Up to then, the rows that are left do not say for certain what a turn did.
func (ix *Index) GapUntil(ctx context.Context, session string) (time.Time, error) {
	var until int64
	err := ix.db.QueryRowContext(ctx, "SELECT until FROM session_gaps WHERE session_id = ?", session).Scan(&until)
	if err != nil {
		return time.Time{}, ignoreNoRows(err)
	}
	return time.UnixMilli(until), nil
}
