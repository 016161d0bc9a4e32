package query

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

// A Cursor is a place in a list of sessions: the last row of one. The zero value is before the newest.
type Cursor struct {
	Row string
	// IsBackward is set to go on from there to the newer sessions.
	IsBackward bool
}

// LastRows returns the last selected row of each of up to limit sessions, the nearest to a cursor first.
// Its cost is that of the sessions that it returns.
func LastRows(ctx context.Context, ix *index.Index, filter Filter, from Cursor, limit int) ([]index.Row, error) {
	filter.InSession = true
	selected := filter.clause(observations)
	where := filter.clause(observations)
	side, order := "<", "DESC"
	if from.IsBackward {
		side, order = ">", "ASC"
	}
	if from.Row != "" {
		where.and("(o.time, o.id) "+side+" (SELECT time, id FROM observations WHERE key = ?)", from.Row)
	}
	// The innermost table needs the name o too, so the row at hand gets a second name.
	where.and(`NOT EXISTS (SELECT 1 FROM observations this WHERE this.id = o.id AND EXISTS (
		SELECT 1 FROM observations o INDEXED BY observations_by_session
		WHERE substr(o.session_id, -8) = substr(this.session_id, -8) AND o.session_id = this.session_id
			AND (o.time, o.id) > (this.time, this.id) AND `+selected.sql+"))", selected.args...)
	return selectRows(ctx, ix, observations, where, fmt.Sprintf("ORDER BY o.time %s, o.id %[1]s LIMIT %d", order, limit))
}

// A Stretch is the part of a session that was held on one branch.
type Stretch struct {
	Session, Branch string
	First, Last     time.Time
}

// Stretches sums up the newest of the selected rows, up to limit of them. The most recently active comes first.
func Stretches(ctx context.Context, ix *index.Index, filter Filter, limit int) (stretches []Stretch, err error) {
	filter.InSession = true
	where := filter.clause(observations)
	err = each(ctx, ix, `SELECT session_id, branch, min(time), max(time)
		FROM (SELECT session_id, branch, time FROM observations o WHERE `+where.sql+` ORDER BY o.time DESC LIMIT ?)
		GROUP BY 1, 2 ORDER BY 4 DESC, 1, 2`, append(where.args, limit), func(rows *sql.Rows) error {
		var s Stretch
		var first, last int64
		err := rows.Scan(&s.Session, &s.Branch, &first, &last)
		s.First, s.Last = time.UnixMilli(first).UTC(), time.UnixMilli(last).UTC()
		stretches = append(stretches, s)
		return err
	})
	return stretches, err
}

// Branches returns the branches of the selected prompts and edits, in the order in which they were reached.
// The main one is that of the last edit, or else of the last prompt, or else of the last row.
func Branches(ctx context.Context, ix *index.Index, filter Filter) (main string, all []string, err error) {
	where := filter.clause(observations)
	const rank = `CASE WHEN kind = 'doc' OR rewound THEN 0
		WHEN kind = 'edit' AND path NOT LIKE '/%' AND path NOT LIKE '../%' THEN 3 WHEN kind = 'prompt' THEN 2 ELSE 1 END`
	const rankOfPrompts = 2
	var bestRank, bestTime int64 = -1, 0
	err = each(ctx, ix, "SELECT branch, "+rank+", max(time) FROM observations o WHERE "+where.sql+" GROUP BY 1, 2 ORDER BY min(time), 1",
		where.args, func(rows *sql.Rows) error {
			var branch string
			var rank, last int64
			err := rows.Scan(&branch, &rank, &last)
			if rank > bestRank || rank == bestRank && last >= bestTime {
				main, bestRank, bestTime = branch, rank, last
			}
			if rank >= rankOfPrompts && branch != "" && !slices.Contains(all, branch) {
				all = append(all, branch)
			}
			return err
		})
	return main, all, err
}
