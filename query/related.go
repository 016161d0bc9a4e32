package query

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/words"
)

const (
	relatedWordsTried = 32
	relatedWordsUsed  = 10
	relatedCandidates = 80
	// A word that this many rows hold says nothing about what two of them share.
	relatedCommon = 400
	relatedRare   = 25
)

// everyday words turn up in any work on any code.
var everyday = []string{
	"add", "added", "again", "bug", "change", "changes", "check", "code", "continue", "error", "errors", "expected",
	"fail", "failed", "failing", "fails", "failure", "file", "files", "fix", "fixed", "get", "go", "good", "got",
	"implement", "issue", "know", "like", "line", "look", "looks", "make", "need", "new", "now", "ok", "okay", "one",
	"please", "run", "see", "still", "sure", "test", "tests", "thanks", "think", "try", "update", "use", "using", "want",
	"way", "work", "works", "yes",
}

// Related returns up to limit rows that are about the same thing as text,
// which is prose and not a query. It returns nothing rather than a weak match:
// one passage of a row's own prose must hold half of the rarer words.
func Related(ctx context.Context, ix *index.Index, text string, filter Filter, limit int) ([]Hit, error) {
	s := searcher{ctx: ctx, ix: ix, filter: filter}
	terms, counts, err := s.tellingTerms(text)
	if len(terms) == 0 || err != nil {
		return nil, err
	}
	found, _, err := s.widen(observations, expression{terms: terms, isExact: true}, limit)
	m := newMatcher(terms)
	var strong []Hit
	for _, c := range found {
		for _, paragraph := range markdown.Paragraphs(c.Text) {
			if len(strong) < limit && !paragraph.IsCaption && isAbout(m.find(paragraph.Text), terms, counts) {
				hit := Hit{Row: c.Row, Score: c.score, Repeats: c.repeats + 1}
				hit.Snippet, hit.Highlights = m.snippet(paragraph.Text, snippetBytes)
				strong = append(strong, hit)
				break
			}
		}
	}
	return strong, err
}

// tellingTerms returns the rarest of a text's words that the store has, and how many rows hold each.
func (s searcher) tellingTerms(text string) (terms []term, counts map[term]int, err error) {
	counts = map[term]int{}
	for word := range strings.FieldsSeq(plain.Text(text)) {
		for _, t := range termsOf(word) {
			t.prefix, t.asTyped = false, true
			if _, tried := counts[t]; tried || len(counts) == relatedWordsTried || !t.isDistinctive() {
				continue
			}
			counts[t], err = s.count(t, relatedCommon)
			if err != nil {
				return nil, nil, err
			}
			if counts[t] > 0 && counts[t] < relatedCommon && !slices.ContainsFunc(terms, t.sameStem) {
				terms = append(terms, t)
			}
		}
	}
	return rarest(terms, counts, relatedWordsUsed), counts, nil
}

func isAbout(found []occurrence, terms []term, counts map[term]int) bool {
	together, near := densest(found, snippetBytes-snippetLead)
	var held []term
	for i, t := range terms {
		if near&(1<<i) != 0 {
			held = append(held, t)
		}
	}
	// Words that many rows share, such as "merge conflict", name a routine and not a subject.
	names, isSpecific := 0, len(held) >= 5
	for _, t := range held {
		isSpecific = isSpecific || counts[t] <= relatedRare
		if t.isName() {
			names++
		}
	}
	evidence := len(held) + names
	if pairs(together) >= 2 {
		// The words stand as they do in the text, or there are several close pairs.
		evidence++
	}
	return (isSpecific || names > 0) && (evidence >= 3 || names == len(terms)) && 2*(len(held)+names) >= len(terms)
}

func (t term) isDistinctive() bool {
	return len(t.text) >= 3 && len(t.text) <= 80 && strings.ContainsFunc(t.text, unicode.IsLetter) &&
		!t.isStopWord() && !t.isOneOf(everyday...)
}

func (t term) sameStem(other term) bool { return words.Stem(t.text) == words.Stem(other.text) }

// isName reports whether a term is an identifier or a file name, which counts for two words.
func (t term) isName() bool {
	return len(t.text) >= 6 && !strings.ContainsFunc(t.text, words.IsCJK) && (strings.ContainsAny(t.text, "._") || words.IsCompound(t.text))
}
