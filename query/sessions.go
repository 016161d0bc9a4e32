package query

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

// LastRows returns the last selected row of each of up to limit sessions, newest first.
// With after, it goes on from the row with that ID. Its cost is that of the sessions that it returns.
func LastRows(ctx context.Context, ix *index.Index, filter Filter, after string, limit int) ([]index.Row, error) {
	filter.InSession = true
	selected := filter.clause(observations)
	where := filter.clause(observations)
	if after != "" {
		where.and("(o.time, o.id) < (SELECT time, id FROM observations WHERE key = ?)", after)
	}
	// The innermost table needs the name o too, so the row at hand gets a second name.
	where.and(`NOT EXISTS (SELECT 1 FROM observations this WHERE this.id = o.id AND EXISTS (
		SELECT 1 FROM observations o INDEXED BY observations_by_session
		WHERE substr(o.session_id, -8) = substr(this.session_id, -8) AND o.session_id = this.session_id
			AND (o.time, o.id) > (this.time, this.id) AND `+selected.sql+"))", selected.args...)
	return selectRows(ctx, ix, observations, where, fmt.Sprint("ORDER BY o.time DESC, o.id DESC LIMIT ", limit))
}

// A Stretch is the part of a session that was held on one branch.
type Stretch struct {
	Session, Branch string
	First, Last     time.Time
	// Edited holds the stamp of each of its edits.
	Edited []string
}

// Stretches sums up the newest of the selected rows, up to limit of them. The most recently active comes first.
func Stretches(ctx context.Context, ix *index.Index, filter Filter, limit int) (stretches []Stretch, err error) {
	filter.InSession = true
	where := filter.clause(observations)
	err = each(ctx, ix, `SELECT session_id, branch, min(time), max(time), json_group_array(coalesce(commit_sha, '')) FILTER (WHERE is_edit)
		FROM (SELECT session_id, branch, time, commit_sha, kind = 'edit' AND NOT rewound AND path <> '' AND path NOT LIKE '/%' AND path NOT LIKE '../%' AS is_edit
			FROM observations o WHERE `+where.sql+` ORDER BY o.time DESC LIMIT ?)
		GROUP BY 1, 2 ORDER BY 4 DESC, 1, 2`, append(where.args, limit), func(rows *sql.Rows) error {
		var s Stretch
		var first, last int64
		var stamps []byte
		if err := rows.Scan(&s.Session, &s.Branch, &first, &last, &stamps); err != nil {
			return err
		}
		s.First, s.Last = time.UnixMilli(first).UTC(), time.UnixMilli(last).UTC()
		err := json.Unmarshal(stamps, &s.Edited)
		stretches = append(stretches, s)
		return err
	})
	return stretches, err
}
