package query

import (
	"context"
	"fmt"

	"github.com/backtrail-dev/backtrail/index"
)

// namingReach is how many of the last rows to hold a name are tried against the filter.
const namingReach = 500

// Naming returns up to limit rows that hold an identifier, the last recorded first. Nothing is ranked,
// and only its last few hundred rows are looked at, so a common name costs little more than a rare one.
func Naming(ctx context.Context, ix *index.Index, name string, filter Filter, limit int) ([]index.Row, error) {
	match := term{text: name, asTyped: true}.match()
	if match == "" || len(name) > maxQuery {
		return nil, nil
	}
	where, matching := filter.clause(observations), filter.matching(observations, match)
	last := fmt.Sprintf("SELECT rowid AS id FROM %s WHERE %s ORDER BY rowid DESC LIMIT %d", observations.fts, matching.sql, namingReach)
	// The join's order keeps SQLite from reading the filter's rows first.
	joined := table{rows: "(" + last + ") AS last CROSS JOIN " + observations.rows}
	where.and("o.id = last.id")
	where.args = append(matching.args, where.args...)
	return selectRows(ctx, ix, joined, where, fmt.Sprint("ORDER BY last.id DESC LIMIT ", max(limit, 0)))
}
