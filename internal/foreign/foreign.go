// Package foreign reads the databases of other history tools.
package foreign

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/when"
)

// Magic begins every SQLite file.
const Magic = "SQLite format 3\x00"

// A source is one table of another tool.
type source struct {
	table string
	// column distinguishes this table from another of the same name.
	column string
	// row gives the row its project as the tool names it: a path, or a folder's name.
	row func(record) index.Row
}

// A record is one row by column name. The tools added columns over time, so any may be missing.
type record map[string]string

// unplaced is the project of rows for which the other tool recorded none.
const unplaced = "unknown"

var sources = []source{
	{"observations", "project", func(r record) index.Row {
		return index.Row{Kind: index.Note, Source: "claude-mem", Project: r.project(), Session: r.session(),
			Text: r.join("title", "subtitle", "narrative", "text", "facts", "files_modified")}
	}},
	{"session_summaries", "project", func(r record) index.Row {
		return index.Row{Kind: index.Summary, Source: "claude-mem", Project: r.project(), Session: r.session(),
			Text: r.join("request", "investigated", "learned", "completed", "next_steps", "notes")}
	}},
	{"user_prompts", "prompt_text", func(r record) index.Row {
		return index.Row{Kind: index.Prompt, Source: "claude-mem", Project: r.project(), Text: r["prompt_text"],
			Session: cmp.Or(r.session(), r.agentSession()), Ref: r.agentSession()}
	}},
	{"commands", "original_cmd", func(r record) index.Row {
		duration, _ := strconv.ParseInt(r["exec_time_ms"], 10, 64)
		return index.Row{Kind: index.Command, Source: "history.db", Project: r["project_path"],
			Command: r["original_cmd"], Text: r["original_cmd"], DurationMS: duration}
	}},
	{"parse_failures", "raw_command", func(r record) index.Row {
		row := index.Row{
			Kind: index.Failure, Source: "history.db", Command: r["raw_command"], Text: r["raw_command"] + "\n" + r["error_message"],
		}
		if r["fallback_succeeded"] == "1" || r["fallback_succeeded"] == "true" {
			// Only the tool's own parser failed; the command ran.
			row.Kind = index.Command
		}
		return row
	}},
}

// Read opens a database read-only and calls visit with each of its rows, or with why one cannot be read.
func Read(ctx context.Context, path string, visit func(index.Row, error) error) error {
	options := "mode=ro"
	if _, err := os.Stat(path + "-wal"); err != nil {
		// Even a reader would otherwise leave WAL files beside the database.
		options += "&immutable=1"
	}
	db, err := sql.Open("sqlite3", paths.URL(path, options))
	if err != nil {
		return err
	}
	defer db.Close()
	columns, err := columnsOf(ctx, db)
	if err != nil {
		return fmt.Errorf("list its tables: %w", err)
	}
	has := func(table, column string) bool { return slices.Contains(columns[table], column) }
	if has("session_snapshots", "snapshot_md") && has("observations", "commit_sha") {
		return errors.New("it is a backtrail store; run `backtrail --db FILE export --all-projects` on it and import the output")
	}
	known := false
	sessions := map[string]record{}
	if has("sdk_sessions", "project") {
		err = eachRecord(ctx, db, "sdk_sessions", func(r record) error {
			sessions[r.agentSession()] = record{"project": r["project"], "memory_session_id": r.session()}
			return nil
		})
		if err != nil {
			return err
		}
	}
	// Only observations and summaries say that their worktree was merged. They are read first.
	merged := map[string]string{}
	read := func(s source) error {
		return eachRecord(ctx, db, s.table, func(r record) error {
			if r["project"] == "" {
				maps.Copy(r, sessions[r.agentSession()])
			}
			if into := r["merged_into_project"]; into != "" {
				merged[r["project"]] = into
			}
			r["merged_into_project"] = merged[r["project"]]
			return visit(s.convert(r))
		})
	}
	for _, s := range sources {
		if !has(s.table, s.column) {
			continue
		}
		known = true
		if err := read(s); err != nil {
			return err
		}
	}
	if !known {
		return errors.New("it is a SQLite database, but not that of claude-mem, contextcrawler or rtk")
	}
	return nil
}

// columnsOf returns the column names of each ordinary table. A virtual table may need a module that is not linked in.
func columnsOf(ctx context.Context, db *sql.DB) (map[string][]string, error) {
	const listing = `(SELECT t.name AS tbl, c.name AS col FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.rootpage > 0)`
	columns := map[string][]string{}
	err := eachRecord(ctx, db, listing, func(r record) error {
		columns[r["tbl"]] = append(columns[r["tbl"]], r["col"])
		return nil
	})
	return columns, err
}

func eachRecord(ctx context.Context, db *sql.DB, table string, visit func(record) error) error {
	rows, err := db.QueryContext(ctx, "SELECT * FROM "+table)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	values := make([]sql.NullString, len(names))
	targets := make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		r := record{}
		for i, name := range names {
			r[name] = values[i].String
		}
		if err := visit(r); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (s source) convert(r record) (row index.Row, err error) {
	row = s.row(r)
	written := cmp.Or(r["timestamp"], r["created_at"], r["created_at_epoch"])
	row.Time, err = when.Time(cmp.Or(r["created_at_epoch"], written), time.UTC)
	if err != nil {
		row.Time, err = when.Time(written, time.UTC)
	}
	if err == nil && strings.TrimSpace(row.Text) == "" {
		err = errors.New("it has no text")
	}
	if err != nil {
		return row, fmt.Errorf("%s row %s: %w", s.table, r["id"], err)
	}
	row.Project = cmp.Or(row.Project, unplaced)
	row.ID = index.Key(s.table, r["id"], written, row.Clean().Text)
	return row, nil
}

// project is the parent's for a worktree that has been merged.
func (r record) project() string { return cmp.Or(r["merged_into_project"], r["project"]) }

// agentSession is the id that the agent's own transcript has.
func (r record) agentSession() string { return cmp.Or(r["content_session_id"], r["claude_session_id"]) }

func (r record) session() string { return cmp.Or(r["memory_session_id"], r["sdk_session_id"]) }

// join puts the columns that have text on lines of their own, and a JSON array's items likewise.
func (r record) join(columns ...string) string {
	var lines []string
	for _, column := range columns {
		var items []string
		if json.Unmarshal([]byte(r[column]), &items) != nil {
			items = []string{r[column]}
		}
		for _, item := range items {
			item = strings.TrimSpace(item)
			if item != "" {
				lines = append(lines, item)
			}
		}
	}
	return strings.Join(lines, "\n")
}
