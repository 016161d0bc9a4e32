package query

import (
	"database/sql"
	"fmt"
	"math"
)

// sampled is how many of a word's rows are counted. For a word with more, how far they reach tells the rest.
const sampled = 500

// rarities returns bm25's weight for each term. One that no row holds counts as the rarest.
func (s searcher) rarities(terms []term) ([]float64, error) {
	// Each project's rows have a range of ids of their own.
	var firsts, sizes []int64
	err := each(s.ctx, s.ix, `SELECT number << 32,
		coalesce((SELECT max(id) FROM observations WHERE id >= number << 32 AND id < (number + 1) << 32) - (number << 32), 0)
		FROM projects WHERE ?1 IN ('', project)`, []any{s.filter.Project}, func(rows *sql.Rows) error {
		var first, size int64
		err := rows.Scan(&first, &size)
		firsts, sizes = append(firsts, first), append(sizes, size)
		return err
	})
	if err != nil {
		return nil, err
	}
	rowsUpTo := func(id int64) (count float64) {
		for i, first := range firsts {
			count += float64(min(max(id-first, 0), sizes[i]))
		}
		return count
	}
	all := rowsUpTo(math.MaxInt64)
	weights := make([]float64, len(terms))
	for i, t := range terms {
		var count float64
		var last int64
		matching := s.filter.matching(observations, t.match())
		statement := fmt.Sprintf("SELECT count(*), coalesce(max(rowid), 0) FROM (SELECT rowid FROM observations_fts WHERE %s LIMIT %d)", matching.sql, sampled)
		if err := each(s.ctx, s.ix, statement, matching.args, func(rows *sql.Rows) error { return rows.Scan(&count, &last) }); err != nil {
			return nil, err
		}
		if count == sampled {
			count *= all / max(rowsUpTo(last), count)
		}
		weights[i] = math.Log(1 + (max(all-count, 0)+0.5)/(count+0.5))
	}
	return weights, nil
}
