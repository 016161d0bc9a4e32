package query

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
)

// The words of a question are often spread over a turn, so the best turns are scored again as wholes.
const (
	rescoredTurns = 20
	// These are bm25's usual constants.
	saturation, lengthEffect = 1.2, 0.75
	// turnWeight is what the best turn gains, as a share of the best row's score. More finds fewer sessions by their commits.
	turnWeight = 0.4
	// maxTurnText bounds how much of a turn is read.
	maxTurnText = 32 << 10
)

// A turn is a session's rows from one prompt to the next. A row with no prompt before it is one by itself.
type turn struct {
	Session      string
	Since, Until int64
	// rows are those that match, best first.
	rows []*candidate
	// text is its prose, with its session's title and the paths that it edited.
	text strings.Builder
}

// byTurn puts each turn's best row before any turn's second, as far as the first limit rows go.
func (s searcher) byTurn(found []*candidate, e expression, limit int) ([]*candidate, error) {
	turns, rest, err := s.turnsOf(found, max(limit, rescoredTurns))
	if err == nil && len(e.terms) > 1 && len(turns) > 0 {
		err = s.rescore(turns[:min(len(turns), rescoredTurns)], e)
	}
	if err != nil {
		return nil, err
	}
	var ordered []*candidate
	for round := 0; len(turns) > 0; round++ {
		for _, t := range turns {
			ordered = append(ordered, t.rows[round])
		}
		turns = slices.DeleteFunc(turns, func(t *turn) bool { return len(t.rows) == round+1 })
	}
	ordered = append(ordered, rest...)
	for i := 1; i < len(ordered); i++ {
		ordered[i].score = min(ordered[i].score, ordered[i-1].score)
	}
	return ordered, nil
}

// turnsOf groups ranked rows until it has enough turns, and returns the rows that it did not come to.
func (s searcher) turnsOf(found []*candidate, enough int) (turns []*turn, rest []*candidate, err error) {
	type key struct {
		session string
		since   int64
	}
	known := map[key]*turn{}
	for rest = found; len(rest) > 0 && len(turns) < enough; {
		batch := rest[:min(len(rest), max(enough-len(turns), rescoredTurns/2))]
		rest = rest[len(batch):]
		err := s.eachTurnOf(batch, func(c *candidate, since, until sql.NullInt64) {
			t := known[key{c.Session, since.Int64}]
			if t == nil || !since.Valid {
				t = &turn{}
				turns = append(turns, t)
			}
			if since.Valid {
				t.Session, t.Since, t.Until = c.Session, since.Int64, until.Int64
				known[key{c.Session, since.Int64}] = t
			}
			t.rows = append(t.rows, c)
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return turns, rest, nil
}

func (s searcher) eachTurnOf(found []*candidate, visit func(c *candidate, since, until sql.NullInt64)) error {
	rows := make([]index.Row, len(found))
	for i, c := range found {
		rows[i] = c.Row
	}
	statement := askedMoments + "SELECT place, iif(session = '', NULL, " + turnStart + "), iif(session = '', NULL, " + turnEnd + ") FROM asked"
	return each(s.ctx, s.ix, statement, []any{momentsOf(rows)}, func(rows *sql.Rows) error {
		var place int
		var since, until sql.NullInt64
		if err := rows.Scan(&place, &since, &until); err != nil {
			return err
		}
		visit(found[place], since, until)
		return nil
	})
}

// readTurns leaves out the rows that the filter's visibility hides.
func (s searcher) readTurns(turns []*turn) error {
	list, err := json.Marshal(turns)
	if err != nil {
		return err
	}
	visible := Filter{Visibility: s.filter.Visibility}.clause(observations)
	statement := `WITH asked AS MATERIALIZED (SELECT key AS place, value ->> 'Session' AS session, value ->> 'Since' AS since, value ->> 'Until' AS until
			FROM json_each(?) WHERE session <> '')
		SELECT place, title FROM asked JOIN sessions ON session_id = session UNION ALL
		SELECT place, iif(o.kind = 'edit', o.path, o.text) FROM asked CROSS JOIN observations o
		WHERE substr(o.session_id, -8) = substr(session, -8) AND +o.session_id = session AND o.time >= since AND o.time < until
			AND +o.kind IN ('prompt', 'answer', 'reply', 'message', 'plan', 'edit') AND ` + visible.sql
	return each(s.ctx, s.ix, statement, append([]any{string(list)}, visible.args...), func(rows *sql.Rows) error {
		var place int
		var text string
		err := rows.Scan(&place, &text)
		if t := turns[place]; err == nil && t.text.Len() < maxTurnText {
			t.text.WriteString(text + "\n")
		}
		return err
	})
}

// rescore adds to each turn's best row the turn's own bm25, and sorts the turns again.
func (s searcher) rescore(turns []*turn, e expression) error {
	terms := e.ranked()
	weights, err := s.rarities(terms)
	if err == nil {
		err = s.readTurns(turns)
	}
	if err != nil {
		return err
	}
	m, meanLength := newMatcher(terms), 0.0
	for _, t := range turns {
		if t.Session == "" {
			t.text.WriteString(t.rows[0].Text)
		}
		meanLength += float64(t.text.Len()) / float64(len(turns))
	}
	scores := make([]float64, len(turns))
	for i, t := range turns {
		best := t.rows[0]
		counts := make([]float64, len(terms))
		for _, o := range m.find(t.text.String()) {
			counts[o.term]++
		}
		var held, all float64
		for term, count := range counts {
			// The best row may be an edit or a command, which the turn's text lacks.
			if count == 0 && best.held&(1<<term) != 0 {
				count = 1
			}
			lengthFactor := 1 - lengthEffect + lengthEffect*float64(t.text.Len())/max(meanLength, 1)
			scores[i] += weights[term] * count / (count + saturation*lengthFactor)
			if term < len(e.terms) {
				all += weights[term]
				held += weights[term] * min(count, 1)
			}
		}
		best.coverage = held / all
	}
	bestRow, bestTurn := turns[0].rows[0].score, slices.Max(scores)
	for i, t := range turns {
		if bestTurn > 0 {
			t.rows[0].score += turnWeight * bestRow * scores[i] / bestTurn
		}
	}
	slices.SortStableFunc(turns, func(a, b *turn) int { return cmp.Compare(b.rows[0].score, a.rows[0].score) })
	return nil
}
