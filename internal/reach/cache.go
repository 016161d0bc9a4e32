package reach

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

// An entry is a session's reach in one clone, with what it was worked out from. It has ids and hashes, and no recorded text.
type entry struct {
	Reach
	// LeftOut has for each merge that brought a carrier the session's lines that it did not bring.
	LeftOut map[string]lines.Set `json:",omitempty"`
	// rows is the version of the session's rows, and refs that of the clone's refs.
	rows, refs string
	// readTips are the tips at that time. Every commit behind them has been compared with the session.
	readTips []string
}

// A cache is the stored entries of one clone.
type cache struct {
	ix          *index.Index
	clone, refs string
	tips        []string
}

func newCache(ix *index.Index, repo git.Repo, tips []string, trunks []ancestry.Trunk) cache {
	refs := index.Key(strings.Join(tips, " "), fmt.Sprint(trunks), repo.ShallowVersion())
	return cache{ix: ix, clone: index.Key(repo.CommonDir(), repo.BirthVersion()), refs: refs, tips: tips}
}

// versionsOf returns for each session a text that changes whenever its edits or commands do.
func versionsOf(ctx context.Context, ix *index.Index, project string, sessions []string) (map[string]string, error) {
	ids := make([]string, len(sessions))
	for i, part := range sessions {
		ids[i], _ = splitPart(part)
	}
	found, err := ix.Column(ctx, `SELECT (
			SELECT concat_ws('.', count(*), max(id), sum(rewound), count(lines), count(exit_code)) FROM observations
			WHERE substr(session_id, -8) = substr(value, -8) AND +session_id = value AND +project = ? AND +kind IN ('edit', 'command', 'failure')
		) FROM json_each(?) ORDER BY key`, project, jsonList(ids))
	if err != nil {
		return nil, fmt.Errorf("count the sessions' rows: %w", err)
	}
	versions := map[string]string{}
	for i, version := range found {
		versions[sessions[i]] = version
	}
	return versions, nil
}

func jsonList(values []string) string {
	// A list of strings always encodes.
	list, _ := json.Marshal(values)
	return string(list)
}

// read returns an entry for each session. It is empty if none is stored for that version of its rows.
func (c cache) read(ctx context.Context, versions map[string]string) (map[string]*entry, error) {
	entries := map[string]*entry{}
	for session, version := range versions {
		entries[session] = &entry{rows: version}
	}
	rows, err := c.ix.DB().QueryContext(ctx, `SELECT session_id, rows_version, refs, reach, iif(refs = ?1, '', tips)
		FROM session_reach JOIN reach_refs USING (refs) WHERE clone = ?2 AND session_id IN (SELECT value FROM json_each(?3))`,
		c.refs, c.clone, jsonList(slices.Collect(maps.Keys(versions))))
	if err != nil {
		return nil, fmt.Errorf("read the sessions' statuses: %w", index.Classify(err))
	}
	defer rows.Close()
	for rows.Next() {
		var e entry
		var session, tips string
		var reach []byte
		if err := rows.Scan(&session, &e.rows, &e.refs, &reach, &tips); err != nil {
			return nil, fmt.Errorf("read a session's status: %w", err)
		}
		isCurrent := e.rows == versions[session] && json.Unmarshal(reach, &e) == nil
		// After a commit could not be read, all are read again once a ref has moved.
		if isCurrent && (e.IsComplete || e.refs == c.refs) {
			e.readTips = strings.Fields(tips)
			entries[session] = &e
		}
	}
	return entries, index.Classify(rows.Err())
}

func (c cache) write(ctx context.Context, jobs []*job) error {
	if len(jobs) == 0 {
		return nil
	}
	return c.ix.Transact(timeouts.ShortLock(ctx, timeouts.Optional), func(tx *sql.Tx) error {
		if _, err := tx.Exec("INSERT OR IGNORE INTO reach_refs VALUES (?, ?)", c.refs, strings.Join(c.tips, " ")); err != nil {
			return err
		}
		for _, j := range jobs {
			reach, err := json.Marshal(j.entry)
			if err != nil {
				return err
			}
			_, err = tx.Exec("INSERT OR REPLACE INTO session_reach VALUES (?, ?, ?, ?, ?)", j.session, c.clone, j.entry.rows, c.refs, reach)
			if err != nil {
				return err
			}
		}
		_, err := tx.Exec("DELETE FROM reach_refs WHERE refs NOT IN (SELECT refs FROM session_reach)")
		return err
	})
}

// Forget drops all that is stored. Call it when rows from the past come or go, since they change who wrote a commit.
func Forget(ctx context.Context, ix *index.Index) error {
	return ix.Transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec("DELETE FROM session_reach; DELETE FROM reach_refs")
		return err
	})
}
