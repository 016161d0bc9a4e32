package query

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/backtrail-dev/backtrail/internal/words"
)

// A matcher finds where a query's terms stand in a row's own text. FTS5 cannot
// say: it matched the split spellings in another column.
type matcher struct {
	patterns []pattern
	// initials are the bytes that a pattern's token can begin with; most tokens need no stemming.
	initials [256]bool
	stems    map[string]string
	// whole and pieces are reused from one text to the next.
	whole, pieces []unit
}

// A pattern is a spelling with its tokens stemmed.
type pattern struct {
	spelling
	term int
}

// An occurrence is one place where a term stands.
type occurrence struct {
	Span
	term int
}

func newMatcher(terms []term) *matcher {
	m := &matcher{stems: map[string]string{}}
	for i, t := range terms {
		for _, s := range t.spellings() {
			for j, token := range s.tokens {
				s.tokens[j] = words.Stem(token)
				if s.tokens[j] != "" {
					m.initials[s.tokens[j][0]] = true
				}
			}
			m.patterns = append(m.patterns, pattern{s, i})
		}
	}
	return m
}

// A unit is a token, or a piece of one, with its stem if any pattern could want it.
type unit struct {
	Span
	stem string
}

func (m *matcher) unit(text string, start, end int) unit {
	token := text[start:end]
	if c := token[0]; c < utf8.RuneSelf && !m.initials[c|0x20] {
		return unit{Span: Span{start, end}}
	}
	s, known := m.stems[token]
	if !known {
		s = words.Stem(token)
		m.stems[token] = s
	}
	return unit{Span{start, end}, s}
}

// find returns the occurrences of the terms in text, in order.
func (m *matcher) find(text string) (found []occurrence) {
	if len(m.patterns) == 0 {
		return nil
	}
	whole, pieces, hasCompound := m.whole[:0], m.pieces[:0], false
	for start, end := range words.Tokens(text) {
		whole = append(whole, m.unit(text, start, end))
		if !words.IsCompound(text[start:end]) {
			pieces = append(pieces, whole[len(whole)-1])
		} else {
			hasCompound = true
			for from, to := range words.Pieces(text[start:end]) {
				pieces = append(pieces, m.unit(text, start+from, start+to))
			}
		}
		if suffix := words.LanguageSuffix(text, start, end); suffix != "" {
			hasCompound = true
			last := &pieces[len(pieces)-1]
			last.End += len(suffix)
			last.stem = tokensOf(words.Split(text[last.Start:last.End]))[0]
		}
	}
	found = m.scan(nil, whole)
	if hasCompound {
		found = m.scan(found, pieces)
	}
	m.whole, m.pieces = whole, pieces
	slices.SortFunc(found, func(a, b occurrence) int {
		if a.Start != b.Start {
			return a.Start - b.Start
		}
		return (b.End-a.End)*maxTerms + a.term - b.term
	})
	return slices.Compact(found)
}

func (m *matcher) scan(found []occurrence, units []unit) []occurrence {
	for i, u := range units {
		if u.stem == "" {
			continue
		}
		for j := range m.patterns {
			if p := &m.patterns[j]; p.matches(units[i:]) {
				found = append(found, occurrence{Span{u.Start, units[i+len(p.tokens)-1].End}, p.term})
			}
		}
	}
	return found
}

func (p *pattern) matches(units []unit) bool {
	if len(units) < len(p.tokens) || len(p.tokens) == 0 {
		return false
	}
	for i, token := range p.tokens {
		if units[i].stem != token && (!p.prefix || i < len(p.tokens)-1 || !strings.HasPrefix(units[i].stem, token)) {
			return false
		}
	}
	return true
}
