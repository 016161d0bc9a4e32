package query

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

const columns = `o.id, o.key, o.project, o.session_id, o.kind, o.time, coalesce(o.commit_sha, ''), o.branch, o.worktree,
	o.agent_id, o.path, o.source, o.ref, o.status, o.digest, o.exit_code, o.duration_ms, o.pinned, o.command_len, o.text,
	o.client, o.rewound, coalesce(o.lines, ''),
	iif(o.origin = 0, '', coalesce((SELECT store || ' ' || author FROM origins WHERE number = o.origin), ''))`

// scan reads columns, and any that follow them into extra.
func scan(rows *sql.Rows, extra ...any) (id int64, r index.Row, err error) {
	var at int64
	var commandLength int
	err = rows.Scan(append([]any{&id, &r.ID, &r.Project, &r.Session, &r.Kind, &at, &r.Stamp, &r.Branch, &r.Worktree,
		&r.Agent, &r.Path, &r.Source, &r.Ref, &r.Status, &r.Digest, &r.ExitCode, &r.DurationMS, &r.Pinned,
		&commandLength, &r.Text, &r.Client, &r.Rewound, &r.Lines, &r.Origin}, extra...)...)
	r.Origin, r.Author, _ = strings.Cut(r.Origin, " ")
	r.Time, r.Command = time.UnixMilli(at).UTC(), r.Text[:min(max(commandLength, 0), len(r.Text))]
	return id, r, err
}

var errStop = errors.New("stop")

func each(ctx context.Context, ix *index.Index, statement string, args []any, visit func(*sql.Rows) error) error {
	rows, err := ix.DB().QueryContext(ctx, statement, args...)
	if err != nil {
		return index.Classify(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return index.Classify(rows.Err())
}

func selectRows(ctx context.Context, ix *index.Index, t table, where clause, order string) (found []index.Row, err error) {
	err = each(ctx, ix, "SELECT "+columns+" FROM "+t.rows+" o WHERE "+where.sql+" "+order, where.args, func(rows *sql.Rows) error {
		_, row, err := scan(rows)
		found = append(found, row)
		return err
	})
	return found, err
}

// Newest returns up to limit rows, newest first.
func Newest(ctx context.Context, ix *index.Index, filter Filter, limit int) ([]index.Row, error) {
	return list(ctx, ix, filter, limit, "DESC")
}

// Oldest returns up to limit rows, oldest first.
func Oldest(ctx context.Context, ix *index.Index, filter Filter, limit int) ([]index.Row, error) {
	return list(ctx, ix, filter, limit, "ASC")
}

func list(ctx context.Context, ix *index.Index, filter Filter, limit int, direction string) (all []index.Row, err error) {
	for _, t := range filter.tables(false) {
		rows, err := selectRows(ctx, ix, t, filter.clause(t), fmt.Sprintf("ORDER BY o.time %s, o.id %[1]s LIMIT %d", direction, limit))
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	slices.SortStableFunc(all, func(a, b index.Row) int {
		if direction == "DESC" {
			a, b = b, a
		}
		return a.Time.Compare(b.Time)
	})
	return all[:min(len(all), max(limit, 0))], nil
}

// All yields every selected row, oldest first and snapshots last, without
// holding them in memory unless the store is on a network disk. The loop's body must not use the store.
func All(ctx context.Context, ix *index.Index, filter Filter) iter.Seq2[index.Row, error] {
	return func(yield func(index.Row, error) bool) {
		for _, t := range filter.tables(false) {
			where := filter.clause(t)
			if ix.ReadersBlockWriters() {
				// The caller may be slow, as when it writes to a pager.
				rows, err := selectRows(ctx, ix, t, where, "ORDER BY o.time, o.id")
				if err != nil {
					yield(index.Row{}, err)
				}
				if err != nil || slices.ContainsFunc(rows, func(row index.Row) bool { return !yield(row, nil) }) {
					return
				}
				continue
			}
			err := each(ctx, ix, "SELECT "+columns+" FROM "+t.rows+" o WHERE "+where.sql+" ORDER BY o.time, o.id", where.args,
				func(rows *sql.Rows) error {
					_, row, err := scan(rows)
					if err == nil && !yield(row, nil) {
						return errStop
					}
					return err
				})
			if err != nil {
				if !errors.Is(err, errStop) {
					yield(index.Row{}, err)
				}
				return
			}
		}
	}
}

// ErrNotFound is returned by [Get] for an ID that no row has.
var ErrNotFound = errors.New("no row has this id")

// minPrefix is the shortest beginning of an ID that stands for it.
const minPrefix = 6

func lastWithPrefix(prefix string) string {
	if len(prefix) < minPrefix {
		return prefix
	}
	return prefix + "~"
}

// Get returns the row or snapshot with an ID, or with the only ID that begins that way.
func Get(ctx context.Context, ix *index.Index, id string) (index.Row, error) {
	var found []index.Row
	for _, t := range []table{observations, snapshots} {
		rows, err := selectRows(ctx, ix, t, clause{"o.key BETWEEN ? AND ?", []any{id, lastWithPrefix(id)}}, "ORDER BY o.key LIMIT 2")
		if err != nil {
			return index.Row{}, err
		}
		found = append(found, rows...)
	}
	switch {
	case len(found) == 0 && len(id) < minPrefix:
		return index.Row{}, fmt.Errorf("%q: %w, and a beginning of one needs six characters", id, ErrNotFound)
	case len(found) == 0:
		return index.Row{}, fmt.Errorf("%q: %w", id, ErrNotFound)
	case len(found) > 1 && found[0].ID != id:
		return index.Row{}, fmt.Errorf("%q is the beginning of more than one id; give it in full", id)
	}
	return found[0], nil
}

// Around returns up to n rows on each side of row, oldest first: from its
// session, from its document, or for a row with neither, from its worktree.
func Around(ctx context.Context, ix *index.Index, row index.Row, n int, visibility Visibility) (before, after []index.Row, err error) {
	filter := Filter{Session: row.Session}
	if row.Session == "" && row.Kind == index.Doc {
		filter = Filter{Project: row.Project, Source: row.Source}
	} else if row.Session == "" {
		filter = Filter{Project: row.Project, Worktree: row.Worktree, Visibility: visibility}
	}
	side := func(comparison, direction string) ([]index.Row, error) {
		where := filter.clause(observations)
		where.and("(o.time, o.id) "+comparison+" (?, coalesce((SELECT id FROM observations WHERE key = ?), 1 << 62))",
			row.Time.UnixMilli(), row.ID)
		return selectRows(ctx, ix, observations, where, fmt.Sprintf("ORDER BY o.time %s, o.id %[1]s LIMIT %d", direction, max(n, 0)))
	}
	if before, err = side("<", "DESC"); err != nil {
		return nil, nil, err
	}
	slices.Reverse(before)
	after, err = side(">", "ASC")
	return before, after, err
}

// Hidden returns the IDs of those rows that a reader does not see.
func Hidden(ctx context.Context, ix *index.Index, ids []string, visibility Visibility) (hidden []string, err error) {
	for _, t := range []table{observations, snapshots} {
		seen := Filter{Visibility: visibility}.clause(t)
		err := each(ctx, ix, "SELECT o.key FROM "+t.rows+" o WHERE o.key IN (SELECT value FROM json_each(?)) AND ("+seen.sql+") IS NOT TRUE",
			append([]any{jsonList(ids)}, seen.args...), func(rows *sql.Rows) error {
				hidden = append(hidden, "")
				return rows.Scan(&hidden[len(hidden)-1])
			})
		if err != nil {
			return nil, err
		}
	}
	return hidden, nil
}
