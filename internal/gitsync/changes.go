package gitsync

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/proof"
	"github.com/backtrail-dev/backtrail/query"
)

// A segment holds the rows whose ids agree but for the last segmentBits.
const segmentBits = 8

// These are the sorts of segment, and of change.
const (
	rowsSort    = "rows"
	guidesSort  = "guides"
	topicSort   = "topic"
	sessionSort = "session"
	stampSort   = "stamp"
)

var tableOf = map[string]string{rowsSort: "observations", guidesSort: "session_snapshots"}

func segmentPath(sort, name string) string { return fmt.Sprintf("%d/%s-%s.jsonl", format, sort, name) }

// parseSegment undoes segmentPath. The sort is empty for any other file.
func parseSegment(path string) (sort, name string) {
	sort, name, _ = strings.Cut(strings.TrimSuffix(strings.TrimPrefix(path, fmt.Sprint(format, "/")), ".jsonl"), "-")
	if path != segmentPath(sort, name) {
		return "", ""
	}
	return sort, name
}

// triggers note in the table unsent what changes in a store, whichever program changes it.
// So a sync costs what is new, and not what is there. A store that never syncs does not pay for them.
func triggers() string {
	var all strings.Builder
	add := func(event, table, selection string) {
		fmt.Fprintf(&all, "CREATE TRIGGER IF NOT EXISTS unsent_%s_%s AFTER %[2]s ON %[1]s BEGIN INSERT INTO unsent SELECT %[3]s ON CONFLICT DO NOTHING; END;\n",
			table, event, selection)
	}
	for sort, table := range tableOf {
		for event, row := range map[string]string{"insert": "new", "update": "new", "delete": "old"} {
			add(event, table, fmt.Sprintf("%s.project, '%s', %[1]s.id >> %[3]d WHERE %[1]s.origin = 0", row, sort, segmentBits))
		}
	}
	for sort, table := range tableOf {
		fmt.Fprintf(&all, "CREATE TRIGGER IF NOT EXISTS unsent_%s_move AFTER UPDATE OF project ON %[1]s "+
			"BEGIN INSERT INTO unsent SELECT old.project, '%s', old.id >> %d WHERE old.origin = 0 ON CONFLICT DO NOTHING; END;\n", table, sort, segmentBits)
	}
	const (
		ownSession = `project, 'session', session_id FROM (SELECT project, session_id, origin FROM observations
			WHERE substr(session_id, -8) = substr(new.session_id, -8) AND session_id = new.session_id LIMIT 1) WHERE origin = 0 AND `
		ownWork = `project, iif(topic = '', 'stamp', 'topic'), iif(topic = '', stamp, topic) FROM work
			WHERE project = new.project AND stamp = new.stamp AND session = '' AND worktree <> '`
	)
	add("insert", "sessions", ownSession+"new.title || new.parent || new.pull_request <> ''")
	add("update", "sessions", ownSession+"(new.title, new.parent, new.pull_request) <> (old.title, old.parent, old.pull_request)")
	for event, request := range map[string]string{"insert": "new", "update": "new", "delete": "old"} {
		add(event, "usage", fmt.Sprintf("project, '%s', id >> %d FROM observations WHERE key = %s.row_key AND origin = 0",
			rowsSort, segmentBits, request))
	}
	own := ownWork + strings.ReplaceAll(ancestry.Elsewhere, "'", "''") + "'"
	add("insert", "work", own)
	add("insert", "work_links", own)
	add("update", "work", own+" AND (new.lines, new.uncommitted, new.session) IS NOT (old.lines, old.uncommitted, old.session)")
	return all.String()
}

// collectChanges moves what the triggers have noted to each remote's dirty segments.
func (t *team) collectChanges() error {
	if len(t.Remotes) == 0 {
		return nil
	}
	present, err := t.w.Index.Column(t.ctx, "SELECT name FROM sqlite_schema WHERE name = 'unsent_usage_insert'")
	if err != nil {
		return err
	}
	if len(present) == 0 {
		// The store is new to sync, or was rebuilt by doctor.
		for _, r := range t.Remotes {
			r.IsStale = true
		}
		return t.save(func(tx *sql.Tx) error {
			// The other projects' changes have gone unnoted too.
			_, err := tx.Exec(triggers() + "UPDATE sync_remotes SET stale = 1")
			return err
		})
	}
	changes, err := t.w.Index.Column(t.ctx, "SELECT sort || ' ' || name FROM unsent WHERE project = ?", t.p.ID)
	if err != nil || len(changes) == 0 {
		return err
	}
	for _, change := range changes {
		sort, name, _ := strings.Cut(change, " ")
		if err := t.markChanged(sort, name); err != nil {
			return err
		}
	}
	// Whatever changes again from here on is read afterwards.
	return t.save(func(tx *sql.Tx) error {
		list, err := json.Marshal(changes)
		if err == nil {
			_, err = tx.Exec("DELETE FROM unsent WHERE project = ? AND sort || ' ' || name IN (SELECT value FROM json_each(?))", t.p.ID, string(list))
		}
		return err
	})
}

// markChanged marks the segments that hold something.
func (t *team) markChanged(sort, name string) (err error) {
	names, filter := []string{name}, query.Filter{Project: t.p.ID, Own: true}
	switch sort {
	case sessionSort:
		filter.Session = name
	case stampSort:
		filter.Stamp = name
	}
	if filter.Session+filter.Stamp != "" {
		sort = rowsSort
		names, err = t.segmentsOf(filter)
	}
	for _, r := range t.Remotes {
		if r.Dirty == nil {
			r.Dirty = map[string]bool{}
		}
		for _, name := range names {
			if r.Level != None {
				r.Dirty[segmentPath(sort, name)] = true
			}
		}
	}
	return err
}

func (t *team) segmentsOf(filter query.Filter) ([]string, error) {
	rows, err := query.Oldest(t.ctx, t.w.Index, filter, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	list, err := json.Marshal(index.IDs(rows))
	if err != nil {
		return nil, err
	}
	return t.w.Index.Column(t.ctx, "SELECT DISTINCT (id >> ?) || '' FROM observations WHERE key IN (SELECT value FROM json_each(?))", segmentBits, string(list))
}

// kindsOf returns the kinds of row that a level may let out.
func kindsOf(level Level) []index.Kind {
	switch level {
	case All:
		return index.Kinds()
	case Pushed:
		return append(proof.Kinds(), index.Note)
	}
	return []index.Kind{index.Note}
}

// allSegments returns the paths of all segments of rows that may have something in them at a level.
func (t *team) allSegments(level Level) (paths []string, err error) {
	for sort, table := range tableOf {
		statement := "SELECT DISTINCT (id >> ?) || '' FROM " + table + " WHERE project = ? AND origin = 0"
		if level == None || level != All && sort == guidesSort {
			continue
		} else if level == Notes {
			statement += " AND kind = 'note'"
		}
		names, err := t.w.Index.Column(t.ctx, statement, segmentBits, t.p.ID)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			paths = append(paths, segmentPath(sort, name))
		}
	}
	return paths, nil
}

// rowsIn returns those of this store's own rows in a segment that a level may let out.
func (t *team) rowsIn(sort, name string, level Level) ([]index.Row, error) {
	ids, err := t.w.Index.Column(t.ctx, "SELECT key FROM "+tableOf[sort]+" WHERE id >= ?1 << ?2 AND id < (?1 + 1) << ?2 AND origin = 0", name, segmentBits)
	if err != nil {
		return nil, err
	}
	return query.Oldest(t.ctx, t.w.Index, query.Filter{Project: t.p.ID, IDs: ids, Kinds: kindsOf(level)}, len(ids))
}
