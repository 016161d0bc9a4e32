package query

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/text/plain"
	"github.com/backtrail-dev/backtrail/internal/text/words"
)

const (
	relatedWordsTried = 32
	relatedWordsUsed  = 10
	relatedCandidates = 80
	// A word that this many rows hold says nothing about what two of them share.
	relatedCommon = 400
)

// everyday words turn up in any work on any code.
const everyday = " add added again bug change changes check code continue error errors expected fail failed failing fails " +
	"failure file files fix fixed get go good got implement issue know like line look looks make need new now ok okay one " +
	"please run see still sure test tests thanks think try update use using want way work works yes "

// Related returns up to limit rows that are about the same thing as text,
// which is prose and not a query. It returns nothing rather than a weak match:
// a row must hold several of the rarer words close together.
func Related(ctx context.Context, ix *index.Index, text string, filter Filter, limit int) ([]Hit, error) {
	s := searcher{ctx, ix, filter}
	var terms []term
	counts := map[term]int{}
	for word := range strings.FieldsSeq(plain.Text(text)) {
		for _, t := range termsOf(word) {
			t.prefix, t.asTyped = false, true
			if _, tried := counts[t]; tried || len(counts) == relatedWordsTried || !t.isTelling() {
				continue
			}
			n, err := s.count(t, relatedCommon)
			if err != nil {
				return nil, err
			}
			counts[t] = n
			if n > 0 && n < relatedCommon && !slices.ContainsFunc(terms, t.sameStem) {
				terms = append(terms, t)
			}
		}
	}
	terms = rarest(terms, counts, relatedWordsUsed)
	if len(terms) == 0 {
		return nil, nil
	}
	found, err := s.widen(observations, expression{terms: terms, isExact: true}, limit)
	m, needed := newMatcher(terms), 2
	if len(terms) > 8 {
		needed = 3
	}
	var strong []*candidate
	for _, c := range found {
		together, held := densest(m.find(c.Text), snippetBytes-snippetLead)
		evidence := len(held)
		if pairs(together) >= 2 {
			// The words stand as they do in text, or there are several close pairs.
			evidence++
		}
		for i := range held {
			if terms[i].isName() {
				evidence++
			}
		}
		if evidence >= needed {
			strong = append(strong, c)
			if len(strong) == limit {
				break
			}
		}
	}
	return hits(strong, m), err
}

func (t term) isTelling() bool {
	return len(t.text) >= 3 && len(t.text) <= 80 && strings.ContainsFunc(t.text, unicode.IsLetter) &&
		!t.isStopWord() && !inList(everyday, t.text)
}

func (t term) sameStem(other term) bool { return stem(t.text) == stem(other.text) }

// isName reports whether a term is an identifier or a file name, which counts for two words.
func (t term) isName() bool {
	return len(t.text) >= 6 && !strings.ContainsFunc(t.text, words.IsCJK) && (strings.ContainsAny(t.text, "._") || words.IsCompound(t.text))
}
