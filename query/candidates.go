package query

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// A candidate is a matching row on its way to becoming a hit.
type candidate struct {
	index.Row
	id       int64
	bm25     float64
	isHidden bool
	evidence
	score float64
	// coverage is the share of the query that its turn holds, with each word weighed by its rarity. It is set for a turn's best row.
	coverage float64
	repeats  int
}

// minCandidates is how many rows are re-ranked for a short list of hits.
const minCandidates = 200

// widen asks for more and more candidates until limit distinct ones are left,
// so that neither hidden rows nor repeats can push out a hit. missed is as in [withoutHidden].
func (s searcher) widen(t table, e expression, limit int) (ranked []*candidate, missed int, err error) {
	want := max(minCandidates, 2*min(limit, 1<<24))
	if e.isExact {
		want = relatedCandidates
	}
	for rankFirst := true; ; rankFirst = false {
		found, more, err := s.candidates(t, e, want, rankFirst)
		if err != nil {
			return nil, 0, err
		}
		found = rank(found, e)
		if rankFirst {
			found, missed = withoutHidden(found)
		}
		found = collapse(found, e, limit)
		if !more || len(found) >= limit {
			if t == observations && !e.isExact {
				found, err = s.byTurn(found, e, limit)
			}
			return spread(found), missed, err
		}
		if !rankFirst {
			want *= 10
		}
	}
}

// firstFew is how many hits a person reads before giving up.
const firstFew = 5

// withoutHidden drops the hidden among some ranked rows. missed counts those that would have been among the
// first few hits, with at least half of the best score, and that no visible row repeats.
func withoutHidden(ranked []*candidate) (visible []*candidate, missed int) {
	visible = lists.Without(ranked, func(c *candidate) bool { return c.isHidden })
	for _, c := range ranked[:min(len(ranked), firstFew)] {
		repeats := func(other *candidate) bool { return other.repeatKey() == c.repeatKey() }
		if c.isHidden && 2*c.score >= ranked[0].score && !slices.ContainsFunc(visible, repeats) {
			missed++
		}
	}
	return visible, missed
}

// candidates runs bm25 and the filter in one statement, and reports whether
// there may be more rows. Ranking first reads only the best rows, which is
// usually enough; filtering first reads every match and misses none.
func (s searcher) candidates(t table, e expression, want int, rankFirst bool) (found []*candidate, more bool, err error) {
	statement := s.filteredFirst(t, e, want)
	if rankFirst {
		statement, more, err = s.rankedFirst(t, e, want)
	}
	if err != nil {
		return nil, false, err
	}
	// With no row to say how many were ranked, there may be more.
	ranked := want
	err = each(s.ctx, s.ix, statement.sql, statement.args, func(rows *sql.Rows) (err error) {
		c := &candidate{}
		c.id, c.Row, err = scan(rows, &c.isHidden, &c.bm25, &ranked)
		c.bm25 = -c.bm25
		found = append(found, c)
		return err
	})
	if rankFirst {
		return found, more || ranked >= want, err
	}
	return found, len(found) == want, err
}

const bestFirst = " ORDER BY cost, 1 DESC LIMIT "

func scored(t table) string {
	return fmt.Sprintf("SELECT %s.rowid AS id, bm25(%[1]s) AS cost FROM %[1]s", t.fts)
}

func (s searcher) filteredFirst(t table, e expression, want int) clause {
	matching, where := s.filter.matching(t, e.match()), s.filter.clause(t)
	return clause{fmt.Sprintf("SELECT %s, 0, cost, 0 FROM (%s CROSS JOIN %s o ON o.id = %s.rowid WHERE %s AND %s%s%d) CROSS JOIN %[3]s o USING (id)",
		columns, scored(t), t.rows, t.fts, matching.sql, where.sql, bestFirst, want), slices.Concat(matching.args, where.args)}
}

// rankedFirst also reports whether it leaves out the rows that hold only common words.
func (s searcher) rankedFirst(t table, e expression, want int) (statement clause, isPartial bool, err error) {
	// Twice as many are ranked, since some will be filtered out.
	top := func(match string) clause {
		matching := s.filter.matching(t, match)
		return clause{fmt.Sprintf("%s WHERE %s%s%d", scored(t), matching.sql, bestFirst, 2*want), matching.args}
	}
	best := top(e.match())
	var rare, common []term
	if t == observations {
		rare, common, err = s.byRarity(e, want)
	}
	if rare != nil {
		// A row with only common words is not among the best, and stepping through them all is most of the cost.
		both, alone := top(anyOf(rare)+" AND "+anyOf(common)), top(anyOf(rare))
		best = clause{fmt.Sprintf("SELECT id, min(cost) AS cost FROM (SELECT * FROM (%s) UNION ALL SELECT * FROM (%s)) GROUP BY id%s%d",
			both.sql, alone.sql, bestFirst, 2*want), slices.Concat(both.args, alone.args)}
	}
	// Rows that are only hidden come along, to be counted.
	others := s.filter
	others.Visibility = Visibility{}
	seen, selected := Filter{Visibility: s.filter.Visibility}.clause(t), others.clause(t)
	return clause{fmt.Sprintf("WITH best AS MATERIALIZED (%s) SELECT %s, (%s) IS NOT TRUE, cost, (SELECT count(*) FROM best) "+
		"FROM best CROSS JOIN %s o USING (id) WHERE %s LIMIT %d", best.sql, columns, seen.sql, t.rows, selected.sql, want),
		slices.Concat(best.args, seen.args, selected.args)}, rare != nil, err
}

// commonRows are the counts of rows that make a word common: in a large project, and in those so large that every word has that many.
var commonRows = []int{2000, 8000, 32_000}

// byRarity splits a query's terms into rare and common ones.
// It returns neither unless all terms are plain words, both kinds occur, and the rare ones alone match want rows.
func (s searcher) byRarity(e expression, want int) (rare, common []term, err error) {
	common, rows := e.ranked(), 0
	if len(common) < 2 || e.isExact || e.match() != anyOf(common) {
		return nil, nil, nil
	}
	for _, limit := range commonRows {
		var stillCommon []term
		for _, t := range common {
			n, err := s.count(t, limit)
			switch {
			case err != nil:
				return nil, nil, err
			case n < limit:
				rare = append(rare, t)
				rows += n
			default:
				stillCommon = append(stillCommon, t)
			}
		}
		common = stillCommon
		if len(common) == 0 {
			break
		}
		if rows >= want {
			return rare, common, nil
		}
	}
	return nil, nil, err
}

// countLimit is where counting a word's rows stops: it is common, and that is all there is to know.
const countLimit = 1000

// count returns how many of the project's rows hold a term, up to limit.
func (s searcher) count(t term, limit int) (n int, err error) {
	matching := s.filter.matching(observations, t.match())
	err = each(s.ctx, s.ix, fmt.Sprintf("SELECT count(*) FROM (SELECT 1 FROM observations_fts WHERE %s LIMIT %d)", matching.sql, limit),
		matching.args, func(rows *sql.Rows) error { return rows.Scan(&n) })
	return n, err
}

// mostDistinctive keeps the phrases and the rarest words, up to maxTerms in all and in their order.
func (s searcher) mostDistinctive(terms []term) ([]term, error) {
	counts := map[term]int{}
	for _, t := range terms {
		if t.required {
			continue
		}
		n, err := s.count(t, countLimit)
		if err != nil {
			return nil, err
		}
		// A word that no row contains cannot rank anything.
		counts[t] = cmp.Or(n, countLimit+1)
	}
	return rarest(terms, counts, maxTerms), nil
}

func rarest(terms []term, counts map[term]int, keep int) []term {
	sorted := slices.SortedStableFunc(slices.Values(terms), func(a, b term) int { return counts[a] - counts[b] })
	return lists.Without(terms, func(t term) bool {
		return !t.required && !slices.Contains(sorted[:min(keep, len(sorted))], t)
	})
}
