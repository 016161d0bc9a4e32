package state

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/backtrail-dev/backtrail/index"
)

// GuideCursor returns how far a client's reader had looked for a compaction in a session, in that reader's own form.
func GuideCursor(ctx context.Context, ix *index.Index, session string) (cursor string, err error) {
	_, err = readRow(ctx, ix, "the guide's cursor", "SELECT cursor FROM guide_cursors WHERE key = ?1"+orFormat2, guideKey(session), &cursor)
	return cursor, err
}

// SetGuideCursor stores what [GuideCursor] returns.
func SetGuideCursor(tx *sql.Tx, session, cursor string) error {
	return write(tx, "the guide's cursor", "INSERT OR REPLACE INTO guide_cursors VALUES (?, ?)", guideKey(session), cursor)
}

func guideKey(session string) string { return index.Key("guided " + session) }

// A Duty is something that only one of a session's hooks must do for each occasion.
type Duty struct{ Session, Name string }

func (d Duty) key() string { return index.Key("duty", d.Session, d.Name) }

// IsDone reports whether the duty's last occasion was this one.
func (d Duty) IsDone(ctx context.Context, ix *index.Index, occasion string) (bool, error) {
	var last string
	_, err := readRow(ctx, ix, "a hook's duty", "SELECT cursor FROM guide_cursors WHERE key = ?", d.key(), &last)
	return last == occasion, err
}

// Take records an occasion, and reports whether it is new.
func (d Duty) Take(tx *sql.Tx, occasion string) (bool, error) {
	const statement = "INSERT INTO guide_cursors VALUES (?1, ?2) ON CONFLICT DO UPDATE SET cursor = ?2 WHERE cursor <> ?2"
	result, err := tx.Exec(statement, d.key(), occasion)
	if err != nil {
		return false, fmt.Errorf("store a hook's duty: %w", err)
	}
	changed, err := result.RowsAffected()
	return changed > 0, err
}

// HandedOver returns the session whose guide a new session was given, or "".
func HandedOver(ctx context.Context, ix *index.Index, session string) (earlier string, err error) {
	_, err = readRow(ctx, ix, "a handoff", "SELECT earlier_session FROM handoffs WHERE key = ?1"+orFormat2, handoffKey(session), &earlier)
	return earlier, err
}

// SetHandedOver stores what [HandedOver] returns. It is needed only until the new session's first prompt.
func SetHandedOver(tx *sql.Tx, session, earlier string) error {
	return write(tx, "a handoff", "INSERT OR REPLACE INTO handoffs VALUES (?, ?)", handoffKey(session), earlier)
}

func handoffKey(session string) string { return index.Key("handoff " + session) }

// ScheduledKey identifies a prompt that the agent has set up for itself. The spool keeps the key, and not the words.
func ScheduledKey(session, prompt string) string { return index.Key("scheduled", session, prompt) }

// IsScheduled reports whether the agent set up the prompt with a key, which is then not the user's.
func IsScheduled(ctx context.Context, ix *index.Index, key string) (bool, error) {
	return readRow(ctx, ix, "the scheduled prompts", "SELECT 1 FROM scheduled_prompts WHERE key = ?", index.Key(key), new(int))
}

// SetScheduled stores what [IsScheduled] reports.
func SetScheduled(tx *sql.Tx, key string) error {
	return write(tx, "a scheduled prompt", "INSERT OR IGNORE INTO scheduled_prompts VALUES (?)", index.Key(key))
}

const guidesGiven = "guides given"

// GuidesGiven counts the guides and briefings that hooks have given to an agent.
func GuidesGiven(ctx context.Context, ix *index.Index) (count int, err error) {
	_, err = readRow(ctx, ix, "the count of guides", "SELECT count FROM counters WHERE name = ?", guidesGiven, &count)
	return count, err
}

// CountGuide adds one to [GuidesGiven].
func CountGuide(tx *sql.Tx) error {
	return write(tx, "the count of guides", "INSERT INTO counters VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1", guidesGiven)
}
