package query

import (
	"context"
	"database/sql"
	"math/bits"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
)

// A name is the title that a user gave a session. No index has its words.
type name struct{ session, title string }

// These select the titles that users gave, and all titles.
const givenByUsers, givenByAnyone = "title_rank = 2", "title <> ''"

func readNames(ctx context.Context, ix *index.Index, which string) (names []name, err error) {
	err = each(ctx, ix, "SELECT session_id, title FROM sessions WHERE "+which, nil, func(rows *sql.Rows) error {
		var n name
		err := rows.Scan(&n.session, &n.title)
		names = append(names, n)
		return err
	})
	return names, err
}

// maxNamed bounds the sessions that are found by their names.
const maxNamed = 20

// named returns the first selected row of each session whose name holds the whole query, or is held by it.
func (s searcher) named(e expression) (found []*candidate, err error) {
	m, excluded := newMatcher(e.terms), newMatcher(e.excluded)
	s.filter.notMatching = anyOf(e.excluded)
	for _, n := range s.names {
		held := heldIn(m.find(n.title))
		if held == 0 || len(found) == maxNamed || len(excluded.find(n.title)) > 0 ||
			s.filter.Session != "" && s.filter.Session != n.session {
			continue
		}
		if !e.isNameOf(n.title, held) {
			continue
		}
		filter := s.filter
		filter.Session = n.session
		first, err := Oldest(s.ctx, s.ix, filter, 1)
		if err != nil {
			return nil, err
		}
		for _, row := range first {
			found = append(found, &candidate{Row: row, evidence: evidence{held: held}, coverage: 1})
		}
	}
	slices.SortFunc(found, func(a, b *candidate) int { return b.Time.Compare(a.Time) })
	return found, nil
}

// isNameOf reports whether a query asks for a title that holds some of its terms: by all of them, or by all of the title's words.
func (e expression) isNameOf(title string, held uint64) bool {
	for i, t := range e.terms {
		if t.required && held&(1<<i) == 0 {
			return false
		}
	}
	count := bits.OnesCount64(held)
	return count == len(e.terms) || count >= max(len(parse(title).terms), 2)
}

// withNamed puts the sessions that were found by their names first. A row of such a session that matches stands for it.
func withNamed(named, found []*candidate) []*candidate {
	best := 1.0
	if len(found) > 0 {
		best = found[0].score
	}
	for i, c := range named {
		if at := slices.IndexFunc(found, func(other *candidate) bool { return other.Session == c.Session }); at >= 0 {
			named[i] = found[at]
			found = slices.Delete(found, at, at+1)
		}
		named[i].score, named[i].coverage = best, 1
	}
	return append(named, found...)
}

// Titled returns the sessions with selected rows whose titles hold all of a query, the most recently active first.
func Titled(ctx context.Context, ix *index.Index, text string, filter Filter) (sessions []string, err error) {
	e := parse(text)
	if len(e.terms) == 0 || len(e.terms) > maxTerms {
		return nil, nil
	}
	names, err := readNames(ctx, ix, givenByAnyone)
	if err != nil {
		return nil, err
	}
	m, excluded := newMatcher(e.terms), newMatcher(e.excluded)
	var lastRows []index.Row
	for _, n := range names {
		if bits.OnesCount64(heldIn(m.find(n.title))) < len(e.terms) || len(excluded.find(n.title)) > 0 {
			continue
		}
		filter.Session = n.session
		last, err := Newest(ctx, ix, filter, 1)
		if err != nil {
			return nil, err
		}
		lastRows = append(lastRows, last...)
	}
	slices.SortFunc(lastRows, func(a, b index.Row) int { return b.Time.Compare(a.Time) })
	for _, row := range lastRows {
		sessions = append(sessions, row.Session)
	}
	return sessions, nil
}
