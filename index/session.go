package index

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// A Session is what is known of a conversation besides its rows.
type Session struct {
	ID     string `json:"-"`
	Client string `json:"client,omitempty"`
	// Title is the client's name for the session, unless TitledByUser is set.
	Title        string `json:"title,omitempty"`
	TitledByUser bool   `json:"titled_by_user,omitempty"`
	// Parent is the session that this one was forked from. Its rows from before ForkedAt are this one's past.
	Parent      string    `json:"parent,omitempty"`
	ForkedAt    time.Time `json:"forked_at,omitzero"`
	PullRequest string    `json:"pull_request,omitempty"`
	// Folder is where the session was started, and Transcript is the client's file of it.
	Folder     string `json:"folder,omitempty"`
	Transcript string `json:"-"`
	// MissingPrompts are the times of prompts that were forgotten or kept back, so that another store takes no earlier one for them.
	// [Index.Session] leaves it empty, and [Index.ForgottenAt] has it.
	MissingPrompts []time.Time `json:"missing_prompts,omitempty"`
}

// A title gives way only to one of the same rank or higher.
const (
	noTitle = iota
	clientTitle
	userTitle
	forgottenTitle
)

// NoteSession stores the fields of s that are set. A session with no rows is
// skipped, so that nothing is kept of one that was forgotten or never recorded.
func NoteSession(tx *sql.Tx, s Session) error {
	for _, field := range []*string{&s.ID, &s.Client, &s.Title, &s.Parent, &s.PullRequest} {
		*field = cleanText(*field, maxField)
	}
	if s.Title != "" && s.Parent != "" {
		// A fork's transcript repeats its parent's title.
		err := tx.QueryRow("SELECT '' FROM sessions WHERE session_id = ? AND title_rank = ?", s.Parent, forgottenTitle).Scan(&s.Title)
		if err := ignoreNoRows(err); err != nil {
			return err
		}
	}
	if s.Title != "" {
		// The session may have been forgotten whole, and then gone on.
		err := tx.QueryRow("SELECT '' FROM tombstones WHERE key = ?", TitleKey(s.ID)).Scan(&s.Title)
		if err := ignoreNoRows(err); err != nil {
			return err
		}
	}
	rank := noTitle
	if s.Title != "" && s.TitledByUser {
		rank = userTitle
	} else if s.Title != "" {
		rank = clientTitle
	}
	_, err := tx.Exec(`INSERT INTO sessions SELECT ?1, ?2, ?3, ?4, ?5, iif(?5 = '', 0, ?6), ?7, ?8, ?9
		WHERE EXISTS (SELECT 1 FROM observations WHERE `+inSession+`)
		ON CONFLICT DO UPDATE SET client = iif(?2 = '', client, ?2),
			title = iif(?4 >= title_rank, ?3, title), title_rank = max(title_rank, ?4),
			parent = iif(?5 = '', parent, ?5), forked_at = iif(?5 = '', forked_at, ?6),
			pull_request = iif(?7 = '', pull_request, ?7), folder = iif(folder = '', ?8, folder), transcript = iif(?9 = '', transcript, ?9)`,
		s.ID, s.Client, s.Title, rank, s.Parent, s.ForkedAt.UnixMilli(), s.PullRequest, s.Folder, s.Transcript)
	if err != nil {
		return err
	}
	return noteMissingPrompts(tx, s)
}

// ReplaceSession is [NoteSession] for a session that another store keeps up to date. A title that was forgotten here stays so.
func ReplaceSession(tx *sql.Tx, s Session) error {
	if _, err := tx.Exec("DELETE FROM sessions WHERE session_id = ? AND title_rank < ?", s.ID, forgottenTitle); err != nil {
		return err
	}
	return NoteSession(tx, s)
}

// inSession selects the rows of the session in the first parameter, through their index.
const inSession = "substr(session_id, -8) = substr(?1, -8) AND session_id = ?1"

// Session returns what [NoteSession] stored. For an unknown session, only the ID is set.
func (ix *Index) Session(ctx context.Context, id string) (Session, error) {
	s := Session{ID: id}
	var forkedAt int64
	err := ix.db.QueryRowContext(ctx, `SELECT client, title, title_rank = ?, parent, forked_at, pull_request, folder, transcript
		FROM sessions WHERE session_id = ?`, userTitle, id).
		Scan(&s.Client, &s.Title, &s.TitledByUser, &s.Parent, &forkedAt, &s.PullRequest, &s.Folder, &s.Transcript)
	if s.Parent != "" {
		s.ForkedAt = time.UnixMilli(forkedAt).UTC()
	}
	return s, ignoreNoRows(err)
}

// AfterInterruption is the status of a prompt that the user typed on stopping the agent.
const AfterInterruption = "after_interruption"

// MarkAfterInterruption gives a stored prompt that status. A hook does not know of the interruption.
func MarkAfterInterruption(tx *sql.Tx, id string) error {
	_, err := tx.Exec("UPDATE observations SET status = ? WHERE key = ?", AfterInterruption, id)
	return err
}

// Rewind marks a session's rows from the time from, and before until, as taken back.
func Rewind(tx *sql.Tx, session string, from, until time.Time) error {
	_, err := tx.Exec("UPDATE observations SET rewound = 1 WHERE "+inSession+" AND time >= ?2 AND time < ?3",
		session, from.UnixMilli(), until.UnixMilli())
	return err
}

// Adopt makes the rows of a session those of another's subagent, whose name is that session's id.
func Adopt(tx *sql.Tx, subagent, parent string) error {
	for _, statement := range []string{
		"UPDATE observations SET session_id = ?2, agent_id = ?1 WHERE " + inSession + " AND origin = 0",
		"UPDATE usage SET session_id = ?2 WHERE session_id = ?1",
		"DELETE FROM sessions WHERE session_id = ?1 AND ?2 <> ?1",
	} {
		if _, err := tx.Exec(statement, subagent, parent); err != nil {
			return err
		}
	}
	return nil
}

// Restore takes back what [Rewind] did to a period.
func Restore(tx *sql.Tx, session string, from, until time.Time) error {
	_, err := tx.Exec("UPDATE observations SET rewound = 0 WHERE "+inSession+" AND time >= ?2 AND time < ?3",
		session, from.UnixMilli(), until.UnixMilli())
	return err
}

// A title may quote any row of its session, so it goes with the first one that is forgotten.
// The parameter is the keys of rows that are about to be deleted.
var forgetTitles = fmt.Sprintf(`INSERT INTO sessions SELECT DISTINCT session_id, '', '', %d, '', 0, '', '', '' FROM observations`+byKey+`
	AND session_id <> '' ON CONFLICT DO UPDATE SET title = '', title_rank = excluded.title_rank`, forgottenTitle)

// BlankTitles removes the titles of sessions for good.
func BlankTitles(tx *sql.Tx, sessions []string) error {
	return execAll(tx, sessions, fmt.Sprintf("UPDATE sessions SET title = '', title_rank = %d WHERE session_id IN (SELECT value FROM json_each(?))", forgottenTitle))
}

// TitleKey is the ID under which a session's title gets a tombstone, when it or the whole session is forgotten.
func TitleKey(session string) string { return Key("title", session) }

// Titles returns a row for the title of each session with rows in a project, or in any for none. It has the session's last time.
func (ix *Index) Titles(ctx context.Context, project string) (titles []Row, err error) {
	rows, err := ix.db.QueryContext(ctx, `SELECT s.session_id, title, project, max(time) FROM sessions s
		JOIN observations o ON substr(o.session_id, -8) = substr(s.session_id, -8) AND o.session_id = s.session_id
		WHERE title <> '' AND ? IN (project, '') GROUP BY s.session_id`, project)
	if err != nil {
		return nil, Classify(err)
	}
	defer rows.Close()
	for rows.Next() {
		var title Row
		var last int64
		if err := rows.Scan(&title.Session, &title.Text, &title.Project, &last); err != nil {
			return nil, err
		}
		title.ID, title.Time = TitleKey(title.Session), time.UnixMilli(last)
		titles = append(titles, title)
	}
	return titles, Classify(rows.Err())
}

// Forks returns the sessions that continue any of sessions, however indirectly.
func (ix *Index) Forks(ctx context.Context, sessions []string) ([]string, error) {
	return ix.Column(ctx, `WITH RECURSIVE forks (id) AS (
		SELECT session_id FROM sessions WHERE parent <> '' AND parent IN (SELECT value FROM json_each(?))
		UNION SELECT session_id FROM sessions JOIN forks ON parent = id) SELECT id FROM forks`, jsonList(sessions))
}

// These go with the deletion of a session's last rows.
const (
	dropSessions = "DELETE FROM sessions AS s" + losesLastRows
	dropGaps     = "DELETE FROM session_gaps AS s" + losesLastRows

	losesLastRows = ` WHERE session_id IN (SELECT session_id FROM observations` + byKey + `)
	AND NOT EXISTS (SELECT 1 FROM observations o WHERE substr(o.session_id, -8) = substr(s.session_id, -8) AND o.session_id = s.session_id
		AND o.key NOT IN (SELECT value FROM json_each(?1)))`
)

// LastTime returns the time of a session's last row. It is zero if there is none, or the store cannot say.
func (ix *Index) LastTime(ctx context.Context, session string) time.Time {
	var millis int64
	const query = "SELECT time FROM observations WHERE " + inSession + " ORDER BY time DESC LIMIT 1"
	if session == "" || ix.db.QueryRowContext(ctx, query, session).Scan(&millis) != nil {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}

// HasSession reports whether a session has any row.
func (ix *Index) HasSession(ctx context.Context, session string) bool {
	return !ix.LastTime(ctx, session).IsZero()
}
