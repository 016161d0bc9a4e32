package state

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

// A Transcript says how far one file has been read.
type Transcript struct {
	Session string
	// Client and Version name the reader, so that a later version can read the file again.
	Client  string
	Version int
	// Cursor is the importer's own, as JSON.
	Cursor []byte
}

func transcriptKey(path string) string { return index.Key("transcript " + path) }

// TranscriptAt returns what is known of the file at a path. It is empty if the file has not been read.
func TranscriptAt(ctx context.Context, ix *index.Index, path string) (t Transcript, err error) {
	_, err = readRow(ctx, ix, "a transcript's cursor", "SELECT session_id, client, version, cursor FROM transcripts WHERE key = ?",
		transcriptKey(path), &t.Session, &t.Client, &t.Version, &t.Cursor)
	return t, err
}

// TranscriptsWith returns those whose cursors have a text.
func TranscriptsWith(ctx context.Context, ix *index.Index, text string) (found []Transcript, err error) {
	rows, err := ix.DB().QueryContext(ctx, "SELECT session_id, client, version, cursor FROM transcripts WHERE instr(cursor, ?)", text)
	if err != nil {
		return nil, fmt.Errorf("read the transcripts' cursors: %w", index.Classify(err))
	}
	defer rows.Close()
	for rows.Next() {
		var t Transcript
		if err := rows.Scan(&t.Session, &t.Client, &t.Version, &t.Cursor); err != nil {
			return nil, fmt.Errorf("read a transcript's cursor: %w", err)
		}
		found = append(found, t)
	}
	return found, rows.Err()
}

// SetTranscript stores how far the file at a path has been read.
func SetTranscript(tx *sql.Tx, path string, t Transcript) error {
	return write(tx, "a transcript's cursor", "INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?)",
		transcriptKey(path), t.Session, t.Client, t.Version, string(t.Cursor))
}

// DropTranscripts removes the cursors of some sessions, which name their folders and branches.
func DropTranscripts(tx *sql.Tx, sessions []string) error {
	list, err := json.Marshal(sessions)
	if err != nil {
		return err
	}
	return write(tx, "the removal of cursors", "DELETE FROM transcripts WHERE session_id IN (SELECT value FROM json_each(?))", string(list))
}

// RecordOwner returns the session in which the message with a record id was first seen, or "". A fork's copy has the same id.
func RecordOwner(ctx context.Context, ix *index.Index, record string) (session string, err error) {
	_, err = readRow(ctx, ix, "a record's session", "SELECT session_id FROM transcript_records WHERE key = ?1"+orFormat2,
		recordKey(record), &session)
	return session, err
}

// SetRecordOwner stores what [RecordOwner] returns.
func SetRecordOwner(tx *sql.Tx, record, session string) error {
	return write(tx, "a record's session", "INSERT OR REPLACE INTO transcript_records VALUES (?, ?)", recordKey(record), session)
}

func recordKey(record string) string { return index.Key("record " + record) }

// A Junction is a record in a session that a prompt may follow. A second prompt after the same record is a rewind.
type Junction struct{ Session, Record string }

func (j Junction) key() string { return index.Key("follows " + j.Session + " " + j.Record) }

// FirstPromptAfter returns the time of the first prompt that followed a junction, or zero.
func FirstPromptAfter(ctx context.Context, ix *index.Index, j Junction) (time.Time, error) {
	var millis int64
	found, err := readRow(ctx, ix, "a prompt's time", "SELECT time FROM transcript_prompts WHERE key = ?1"+orFormat2, j.key(), &millis)
	if !found {
		return time.Time{}, err
	}
	return time.UnixMilli(millis), nil
}

// SetFirstPromptAfter stores what [FirstPromptAfter] returns.
func SetFirstPromptAfter(tx *sql.Tx, j Junction, at time.Time) error {
	return write(tx, "a prompt's time", "INSERT OR REPLACE INTO transcript_prompts VALUES (?, ?)", j.key(), at.UnixMilli())
}
