// Package query reads a store: ranked search, related history and plain listings.
//
// Start with [Search]. Any text is a valid query:
//
//	plain words     ranked; rows in which they stand together do better
//	"a phrase"      must match
//	-word           must not match
//	word*           a prefix
//
// Every search and listing takes a [Filter], whose [Visibility] comes from the
// ancestry package. Looking up an id ignores visibility.
package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/markdown"
)

// maxQuery is the longest query, in bytes.
const maxQuery = 4 << 10

// A Hit is a row that a search found.
type Hit struct {
	index.Row
	// Score orders the hits of one search, and means nothing across searches.
	Score float64
	// Snippet is one line from Text, and Highlights are the matches within it.
	Snippet    string
	Highlights []Span
	// Repeats counts the rows with the same command or text that this hit stands for.
	Repeats int
}

// A Span is a range of bytes.
type Span struct{ Start, End int }

// A Result is the answer to a search.
type Result struct {
	Hits []Hit
	// Corrections are the words that matched nothing and were respelled.
	Corrections []Correction
	// Unknown are the words that nothing in the store holds, and that the hits therefore lack.
	Unknown []string
	// GoodHidden counts the rows that would be among the first five hits, if the filter's visibility did not hide them.
	GoodHidden int
	// IsWeak is set when the best hits' turns lack most of the query's rare words.
	IsWeak bool
}

// A Correction is a word as it was typed and as it was searched for.
type Correction struct{ Typed, Used string }

// Search returns the best limit rows for text. If text has no words, it returns the newest rows.
func Search(ctx context.Context, ix *index.Index, text string, filter Filter, limit int) (Result, error) {
	if len(text) > maxQuery {
		return Result{}, fmt.Errorf("the query is %d bytes long, and the limit is 4 KiB", len(text))
	}
	s, e := searcher{ctx: ctx, ix: ix, filter: filter}, parse(text)
	if len(e.terms) == 0 {
		if e.hasSymbols && len(e.excluded) == 0 {
			return Result{}, nil
		}
		return s.newest(e, limit)
	}
	var err error
	if s.names, err = readNames(ctx, ix, givenByUsers); err != nil {
		return Result{}, err
	}
	corrections, err := s.respell(&e)
	if err == nil && len(e.terms) > maxTerms {
		e.terms, err = s.mostDistinctive(e.terms)
	}
	if err != nil {
		return Result{}, err
	}
	found, missed, err := s.ranked(e, limit)
	if err == nil && e.wantsCommand && len(found) > 0 {
		var command *candidate
		command, err = s.workingCommand(e)
		if command != nil {
			command.score, command.coverage = found[0].score, 1
			found = slices.Insert(slices.DeleteFunc(found, func(c *candidate) bool {
				return c.repeatKey() == command.repeatKey()
			}), 0, command)
		}
	}
	found = found[:min(len(found), limit)]
	result := Result{Hits: hits(found, newMatcher(e.ranked())), Corrections: corrections, GoodHidden: missed, IsWeak: isWeak(found, e)}
	if err == nil && len(found) > 0 && len(e.terms) > 1 {
		result.Unknown, err = s.unknown(e, found)
	}
	return result, err
}

// unknown asks the index only about the terms that were seen in no hit.
func (s searcher) unknown(e expression, found []*candidate) (unknown []string, err error) {
	for i, t := range e.terms {
		if slices.ContainsFunc(found, func(c *candidate) bool { return c.held&(1<<i) != 0 }) {
			continue
		}
		if known, err := s.isIndexed(t, s.filter.Project); err != nil {
			return nil, err
		} else if !known {
			unknown = append(unknown, t.text)
		}
	}
	return unknown, nil
}

// A search matches well if one of its first few turns holds this much of the query.
const wellCovered, judgedTurns = 0.4, 3

func isWeak(found []*candidate, e expression) bool {
	isGood := func(c *candidate) bool { return c.coverage >= wellCovered || c.Kind == index.Snapshot }
	return len(found) > 0 && len(e.terms) > 1 && !slices.ContainsFunc(found[:min(len(found), judgedTurns)], isGood)
}

// A searcher holds what every step of one search needs.
type searcher struct {
	ctx    context.Context
	ix     *index.Index
	filter Filter
	names  []name
}

func (s searcher) newest(e expression, limit int) (Result, error) {
	s.filter.notMatching = anyOf(e.excluded)
	rows, err := Newest(s.ctx, s.ix, s.filter, limit)
	found := make([]*candidate, len(rows))
	for i, row := range rows {
		found[i] = &candidate{Row: row}
	}
	return Result{Hits: hits(found, newMatcher(nil))}, err
}

// ranked returns the matching rows best first: at least limit, if there are that many.
func (s searcher) ranked(e expression, limit int) (found []*candidate, missed int, err error) {
	for _, t := range s.filter.tables(true) {
		if len(found) >= limit {
			break
		}
		more, hidden, err := s.widen(t, e, limit)
		if err != nil {
			return nil, 0, err
		}
		if t == observations {
			missed = hidden
		}
		found = append(found, below(found, more)...)
	}
	named, err := s.named(e)
	return withNamed(named, found), missed, err
}

// below keeps the snapshots that add something to the rows found, and ranks them last.
func below(rows, snapshots []*candidate) []*candidate {
	if len(rows) == 0 {
		return snapshots
	}
	snapshots = slices.DeleteFunc(snapshots, func(snapshot *candidate) bool {
		return slices.ContainsFunc(rows, func(row *candidate) bool {
			return row.held&snapshot.held == snapshot.held || row.Session == snapshot.Session
		})
	})
	for i, snapshot := range snapshots {
		snapshot.score = rows[len(rows)-1].score / float64(i+2)
	}
	return snapshots
}

func hits(found []*candidate, m *matcher) []Hit {
	out := make([]Hit, len(found))
	for i, c := range found {
		out[i] = Hit{Row: c.Row, Score: c.score, Repeats: c.repeats + 1}
		out[i].Snippet, out[i].Highlights = m.snippet(c.Text, snippetBytes)
		if c.reason != "" {
			// The reason mostly follows the words that were asked for, so more is shown.
			out[i].Snippet, out[i].Highlights = m.snippet(c.reason, markdown.MaxParagraph)
		}
	}
	return out
}

// Matching returns the rows and snapshots that hold every word of text. Nothing is respelled or ranked.
func Matching(ctx context.Context, ix *index.Index, text string, filter Filter) ([]Hit, error) {
	e := parse(text)
	if len(e.terms) == 0 || len(text) > maxQuery {
		return nil, errors.New("give some words to match, up to 4 KiB of them")
	}
	filter.notMatching = anyOf(e.excluded)
	var found []*candidate
	for _, t := range filter.tables(true) {
		where, matching := filter.clause(t), filter.matching(t, allOf(e.terms))
		where.and("o.id IN (SELECT rowid FROM "+t.fts+" WHERE "+matching.sql+")", matching.args...)
		rows, err := selectRows(ctx, ix, t, where, "ORDER BY o.time")
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			found = append(found, &candidate{Row: row})
		}
	}
	return hits(found, newMatcher(e.terms)), nil
}
