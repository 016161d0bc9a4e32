package opencode

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
)

func (transcriptReader) IsPacked(name string, _ []byte) bool {
	return strings.HasPrefix(name, "opencode") && strings.HasSuffix(name, ".db")
}

// The database also holds credentials. These two statements are all that is run on it.
const (
	// A subagent's rows go to the session at the top. A fork must come after its parent.
	sessionsQuery = `WITH RECURSIVE tree (id, root) AS (
			SELECT id, id FROM session WHERE parent_id IS NULL
			UNION SELECT s.id, tree.root FROM session s JOIN tree ON s.parent_id = tree.id)
		SELECT json_group_array(json_object('session', root, 'agent', nullif(id, root), 'cwd', directory, 'title', title, 'time', time_created)
			ORDER BY time_created) FROM tree JOIN session USING (id)`
	partsQuery = `SELECT m.id, m.time_created, m.data, p.time_created, p.data FROM message m JOIN part p ON p.message_id = m.id
		WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id`
)

func (transcriptReader) Unpack(ctx context.Context, path string, visit func(io.Reader) error) error {
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_busy_timeout=5000"}
	if _, err := os.Stat(path + "-wal"); err != nil {
		// Even a reader would otherwise leave WAL files beside the database.
		dsn.RawQuery += "&immutable=1"
	}
	db, err := sql.Open("sqlite3", dsn.String())
	if err != nil {
		return err
	}
	defer db.Close()
	var sessions []byte
	if err := db.QueryRowContext(ctx, sessionsQuery).Scan(&sessions); err != nil {
		return fmt.Errorf("it cannot be read as OpenCode's database: %w", err)
	}
	for _, session := range agent.Decode[[]record](sessions) {
		lines, err := recordsOf(ctx, db, session)
		if err == nil {
			err = visit(lines)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type message struct {
	Role   string `json:"role"`
	Finish string `json:"finish"`
	// IsSummary is true for a summary. A prompt has an object here.
	IsSummary json.RawMessage `json:"summary"`
}

// recordsOf returns a session as the lines that the plugin would have sent.
func recordsOf(ctx context.Context, db *sql.DB, session record) (io.Reader, error) {
	var lines bytes.Buffer
	write := func(r record) { lines.Write(append(agent.Encode(r, ""), '\n')) }
	session.Sort = "session"
	if strings.HasPrefix(session.Title, "New session - ") {
		session.Title = ""
	}
	write(session)
	rows, err := db.QueryContext(ctx, partsQuery, cmp.Or(session.Agent, session.Session))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	// prompt gathers the parts of the user's latest message.
	prompt, turn := record{}, ""
	for rows.Next() {
		var id string
		var began int64
		var messageData, partData []byte
		r := session
		if err := rows.Scan(&id, &began, &messageData, &r.Time, &partData); err != nil {
			return nil, err
		}
		if prompt.Turn != id && prompt.Sort != "" {
			write(prompt)
			prompt = record{}
		}
		m, p := agent.Decode[message](messageData), agent.Decode[part](partData)
		r.Turn, r.Text = turn, p.Text
		switch {
		case p.Type == "tool":
			r.Sort, r.Part = "tool", partData
		case p.Type != "text" || p.IsAdded:
			continue
		case m.Role == "user":
			r.Sort, r.Turn, r.Time, r.Text, r.Parts = "prompt", id, began, "", append(prompt.Parts, partData)
			prompt, turn = r, id
			continue
		case string(m.IsSummary) == "true":
			r.Sort = "summary"
		case m.Finish == "stop":
			r.Sort = "reply"
		default:
			r.Sort = "message"
		}
		write(r)
	}
	if prompt.Sort != "" {
		write(prompt)
	}
	return &lines, rows.Err()
}
