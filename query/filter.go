package query

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/when"
)

// Visibility is the stamps that a reader sees. The zero value sees everything.
// An ancestry.View converts to it.
type Visibility struct {
	Known  bool
	Stamps []string
	// Archives each stand for the stamps of much old work, which ancestry has listed in its own table.
	Archives []string
}

// A Filter selects rows. Each field that is set narrows the selection.
type Filter struct {
	Project    string
	Visibility Visibility
	// Kinds selects snapshots only if it names them, except in [Search].
	Kinds []index.Kind
	// Since is inclusive, and Until is not.
	Since, Until time.Time
	// Session, Branch, Worktree, Source and Digest must equal the row's own.
	Session, Branch, Worktree, Source, Digest string
	// File selects the rows of a file, or of the files in a folder. With a leading
	// "./" it is a path from the top of the worktree; otherwise any part of one.
	File string
	// Stamp selects the rows of one piece of work.
	Stamp string
	// Client must equal the row's own, and Author be part of it, in any case.
	Client, Author string
	// Own selects the rows that were recorded in this store, and Origin those that came from one other.
	Own    bool
	Origin string
	// IDs, unless it is nil, names the rows.
	IDs []string
	// Pinned selects pinned notes, and InSession the rows that belong to any session.
	Pinned, InSession bool
	// MainAgent leaves out the rows of subagents, and NotRewound those that the user took back.
	MainAgent, NotRewound bool
	// ExceptSession and ExceptID leave rows out.
	ExceptSession, ExceptID string
	// Spellings, unless it is nil, is where [Search] keeps the indexed words near a misspelt one, for a second search to use.
	Spellings map[string][]string

	notMatching string
}

// SetPeriod narrows the filter to the times that a person has typed, either of which may be empty. A date includes its whole day.
func (f *Filter) SetPeriod(since, until string) (err error) {
	if since != "" {
		f.Since, _, err = when.Span(since, time.Now())
	}
	if err == nil && until != "" {
		_, f.Until, err = when.Span(until, time.Now())
	}
	return err
}

// PeriodNotice says so if the filter's period ends before it begins.
func (f Filter) PeriodNotice() string {
	if f.Until.IsZero() || f.Since.Before(f.Until) {
		return ""
	}
	return "the period is empty: since is after until"
}

// A table is a table of history, seen with the columns of observations.
type table struct{ rows, fts string }

var (
	observations = table{"observations", "observations_fts"}
	snapshots    = table{`(SELECT id, key, project, session_id, 'snapshot' AS kind,
		CAST(round(unixepoch(captured_at, 'subsec') * 1000) AS INTEGER) AS time, commit_sha, branch, worktree,
		'' AS agent_id, '' AS path, '' AS source, '' AS ref, '' AS status, '' AS digest, NULL AS exit_code,
		0 AS duration_ms, 0 AS pinned, 0 AS command_len, snapshot_md AS text, client, origin, 0 AS rewound, NULL AS lines FROM session_snapshots)`, "snapshots_fts"}
)

func (f Filter) tables(snapshotsByDefault bool) (tables []table) {
	if len(f.Kinds) == 0 || slices.ContainsFunc(f.Kinds, func(kind index.Kind) bool { return kind != index.Snapshot }) {
		tables = append(tables, observations)
	}
	if len(f.Kinds) == 0 && snapshotsByDefault || slices.Contains(f.Kinds, index.Snapshot) {
		tables = append(tables, snapshots)
	}
	return tables
}

// A clause is SQL with its bound parameters.
type clause struct {
	sql  string
	args []any
}

func (c *clause) and(sql string, args ...any) {
	c.sql, c.args = c.sql+" AND "+sql, append(c.args, args...)
}

// sees is the one visibility clause, for the table with a name.
func (v Visibility) sees(name string) clause {
	sql := "o.commit_sha IS NULL"
	var args []any
	if len(v.Stamps) > 0 {
		// One JSON parameter, because SQLite limits the number of placeholders.
		sql += " OR o.commit_sha IN (SELECT value FROM json_each(?))"
		args = append(args, jsonList(v.Stamps))
	}
	if len(v.Archives) > 0 {
		sql += " OR (SELECT shelf FROM work WHERE work.project = o.project AND stamp = o.commit_sha) IN (SELECT value FROM json_each(?))"
		args = append(args, jsonList(v.Archives))
	}
	return clause{"(" + strings.ReplaceAll(sql, "o.", name+".") + ")", args}
}

// clause selects the visible rows. A snapshot or a client's summary quotes all that came before it in its session
// and in those that it continues, so it is visible only where all of that is.
func (v Visibility) clause(kinds []index.Kind, t table) clause {
	c := v.sees("o")
	if t == observations && len(kinds) > 0 && !slices.Contains(kinds, index.Summary) {
		return c
	}
	quoted := v.sees("quoted")
	c.and(`(o.kind NOT IN ('snapshot', 'summary') OR o.session_id = '' OR o.commit_sha IS NULL OR NOT EXISTS (
		WITH RECURSIVE lineage (id, until) AS (
			SELECT o.session_id, o.time UNION SELECT parent, forked_at FROM sessions JOIN lineage ON session_id = id WHERE parent <> '')
		SELECT 1 FROM lineage CROSS JOIN observations quoted
		ON substr(quoted.session_id, -8) = substr(lineage.id, -8) AND +quoted.session_id = lineage.id AND quoted.time <= lineage.until
		WHERE +quoted.project = o.project AND `+quoted.sql+" IS NOT TRUE))", quoted.args...)
	return c
}

// clause is the one place where a filter, visibility included, becomes SQL. The table is named o.
func (f Filter) clause(t table) clause {
	c := clause{sql: "1"}
	if f.Visibility.Known {
		c = f.Visibility.clause(f.Kinds, t)
	}
	project := "o.project = ?"
	if f.Session != "" {
		// The plus steers SQLite to the session's index, which is far narrower.
		project = "+" + project
		c.and("substr(o.session_id, -8) = substr(?, -8)", f.Session)
	}
	if f.IDs != nil {
		project = "+o.project = ?"
		c.and("o.key IN (SELECT value FROM json_each(?))", jsonList(f.IDs))
	}
	if lookup, ok := f.lookup(); ok && t == observations {
		project = "+o.project = ?"
		c.and(lookup.sql, lookup.args...)
	}
	for _, equal := range [][2]string{
		{project, f.Project}, {"o.session_id = ?", f.Session}, {"o.branch = ?", f.Branch},
		{"o.worktree = ?", f.Worktree}, {"o.source <> '' AND o.source = ?", f.Source}, {"o.digest = ?", f.Digest},
		{"o.client = ?", f.Client}, {"o.origin IN (SELECT number FROM origins WHERE instr(lower(author), lower(?)))", f.Author},
		{"o.origin IN (SELECT number FROM origins WHERE store = ?)", f.Origin},
		{"o.commit_sha = ?", f.Stamp}, {"o.session_id <> ?", f.ExceptSession}, {"o.key <> ?", f.ExceptID},
	} {
		if equal[1] != "" {
			c.and(equal[0], equal[1])
		}
	}
	if len(f.Kinds) == 1 && slices.Contains(index.Kinds(), f.Kinds[0]) {
		// Only an equality lets SQLite use a partial index. With a parameter, it would plan the statement again on each use.
		c.and("o.kind = '" + string(f.Kinds[0]) + "'")
	} else if len(f.Kinds) > 0 {
		c.and("o.kind IN (SELECT value FROM json_each(?))", jsonList(f.Kinds))
	}
	if !f.Since.IsZero() {
		c.and("o.time >= ?", f.Since.UnixMilli())
	}
	if !f.Until.IsZero() {
		c.and("o.time < ?", f.Until.UnixMilli())
	}
	if file, isWhole := strings.CutPrefix(f.File, "./"); isWhole {
		c.and("o.path <> ''")
		c.andPathHas(strings.TrimSuffix(path.Clean("/"+file), "/")+"/", "= 1")
	} else if f.File != "" {
		c.andPathHas("/"+strings.Trim(f.File, "/")+"/", "> 0")
	}
	if f.Own {
		c.and("o.origin = 0")
	}
	if f.Pinned {
		c.and("o.pinned = 1")
	}
	if f.MainAgent {
		c.and("o.agent_id = ''")
	}
	if f.NotRewound {
		c.and("NOT o.rewound")
	}
	if f.InSession {
		c.and("o.session_id <> ''")
	}
	if f.notMatching != "" {
		c.and("o.id NOT IN (SELECT rowid FROM "+t.fts+" WHERE "+t.fts+" MATCH ?)", f.notMatching)
	}
	return c
}

// andPathHas compares the position of a part in a row's path. A letter with an accent may be stored composed or not.
func (c *clause) andPathHas(part, position string) {
	var tests []string
	var args []any
	for _, spelling := range paths.Spellings(part) {
		tests, args = append(tests, "instr('/' || o.path || '/', ?) "+position), append(args, spelling)
	}
	c.and("("+strings.Join(tests, " OR ")+")", args...)
}

// lookup narrows a selection to the rows that a look-up table names, and those that it has yet to enter.
func (f Filter) lookup() (c clause, ok bool) {
	file, isWhole := strings.CutPrefix(f.File, "./")
	file = path.Clean(file)
	switch {
	case f.Project == "" || f.Session != "":
		return c, false
	case f.Stamp != "":
		c = clause{`SELECT r.id FROM sessions_by_stamp s CROSS JOIN observations r
			ON substr(r.session_id, -8) = substr(s.session_id, -8) AND r.commit_sha = s.stamp WHERE s.stamp = ?`, []any{f.Stamp}}
	case isWhole && file != "." && len(paths.Spellings(file)) == 1 && slices.Equal(f.Kinds, []index.Kind{index.Edit}):
		// The range holds the file itself and all that is in a folder of that name, since "0" follows "/".
		c = clause{"SELECT id FROM edits_by_path WHERE path >= ? AND path < ?", []any{file, file + "0"}}
	case len(f.Kinds) == 1 && (f.Kinds[0] == index.Note || f.Kinds[0] == index.Doc) && f.Source == "" && !f.Pinned:
		c = clause{
			"SELECT id FROM projects CROSS JOIN notes_and_docs ON id > number << 32 AND id < (number + 1) << 32 WHERE project = ?", []any{f.Project},
		}
	default:
		return c, false
	}
	c.sql = "o.id IN (" + c.sql + ` UNION ALL SELECT r.id FROM projects p CROSS JOIN observations r
		ON r.id > max(p.looked_up, p.number << 32) AND r.id < (p.number + 1) << 32 WHERE p.project = ?)`
	c.args = append(c.args, f.Project)
	return c, true
}

// matching selects the FTS5 rows that match, within the project's range of ids.
func (f Filter) matching(t table, match string) clause {
	c := clause{t.fts + " MATCH ?", []any{match}}
	if f.Project != "" && t == observations {
		const first = "coalesce((SELECT number << 32 FROM projects WHERE project = ?), 0)"
		c.and(t.fts+".rowid BETWEEN "+first+" AND "+first+" + 0xFFFFFFFF", f.Project, f.Project)
	}
	return c
}

func jsonList[T ~string](values []T) string {
	data, _ := json.Marshal(values)
	return string(data)
}
