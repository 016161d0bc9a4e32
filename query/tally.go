package query

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

// A Dimension is what [Tally] groups rows by.
type Dimension int

// The dimensions. A day is local, and written as 2006-01-02.
const (
	ByProject Dimension = iota
	BySession
	ByKind
	BySource
	ByDay
	ByStamp
	ByPath
	ByBranch
)

var dimensions = map[Dimension]string{
	ByProject: "o.project", BySession: "o.session_id", ByKind: "o.kind", BySource: "o.source",
	ByStamp: "coalesce(o.commit_sha, '')", ByPath: "o.path", ByBranch: "o.branch",
	ByDay: "coalesce(date(o.time / 1000, 'unixepoch', 'localtime'), '')",
}

// A Group is the rows that share one value of a dimension.
type Group struct {
	Key  string
	Rows int
	// Bytes is the size of their text.
	Bytes       int64
	First, Last time.Time
}

// Tally counts the selected rows in groups, the most recently active first.
func Tally(ctx context.Context, ix *index.Index, filter Filter, by Dimension) (groups []Group, err error) {
	key, ok := dimensions[by]
	if !ok {
		return nil, fmt.Errorf("unknown dimension %d", by)
	}
	var union clause
	for i, t := range filter.tables(false) {
		if i > 0 {
			union.sql += " UNION ALL "
		}
		where := filter.clause(t)
		union.sql += "SELECT " + key + " AS k, octet_length(o.text) AS size, o.time AS at FROM " + t.rows + " o WHERE " + where.sql
		union.args = append(union.args, where.args...)
	}
	err = each(ctx, ix, "SELECT k, count(*), sum(size), min(at), max(at) FROM ("+union.sql+") GROUP BY k ORDER BY 5 DESC, k", union.args,
		func(rows *sql.Rows) error {
			var g Group
			var first, last int64
			err := rows.Scan(&g.Key, &g.Rows, &g.Bytes, &first, &last)
			g.First, g.Last = time.UnixMilli(first).UTC(), time.UnixMilli(last).UTC()
			groups = append(groups, g)
			return err
		})
	return groups, err
}
