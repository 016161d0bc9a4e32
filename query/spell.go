package query

import (
	"cmp"
	"database/sql"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/backtrail-dev/backtrail/internal/words"
)

const (
	// Shorter words are all one slip away from some other word.
	minRespelled = 5
	// maxRespelled bounds the reading of the vocabulary, which is slow.
	maxRespelled = 3
)

// respell replaces words that match nothing in the whole store. A word that
// only a hidden row holds is spelled right, so it stays.
func (s searcher) respell(e *expression) (corrections []Correction, err error) {
	tries := 0
	for i, t := range e.terms {
		isPath := strings.Contains(t.text, "/") && path.Ext(t.text) != ""
		if t.required || t.prefix || tries == maxRespelled || !isPath && !isRespellable(t.text) {
			continue
		}
		if known, err := s.isIndexed(t, ""); err != nil {
			return nil, err
		} else if known {
			continue
		}
		tries++
		// Rows hold paths relative to the worktree, and a pasted path may be longer.
		used := path.Base(t.text)
		if !isPath {
			used, err = s.closest(words.Fold(t.text))
			if err != nil {
				return nil, err
			}
		} else if known, _ := s.isIndexed(term{text: used}, ""); !known {
			used = ""
		}
		if hasLetters(used) {
			e.terms[i].text, corrections = used, append(corrections, Correction{t.text, used})
		}
	}
	return corrections, nil
}

// isRespellable leaves alone a real word, which only happens to be missing from the store.
func isRespellable(word string) bool {
	return utf8.RuneCountInString(word) >= minRespelled && len(word) <= 64 &&
		!strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) || words.IsCJK(r) }) &&
		!words.IsEnglish(words.Fold(word))
}

// isIndexed looks in one project, or for "" in all.
func (s searcher) isIndexed(t term, project string) (found bool, err error) {
	if m := newMatcher([]term{t}); slices.ContainsFunc(s.names, func(n name) bool { return len(m.find(n.title)) > 0 }) {
		return true, nil
	}
	rows, guides := Filter{Project: project}.matching(observations, t.match()), Filter{Project: project}.matching(snapshots, t.match())
	err = each(s.ctx, s.ix, "SELECT EXISTS (SELECT 1 FROM observations_fts WHERE "+rows.sql+") OR EXISTS (SELECT 1 FROM snapshots_fts WHERE "+guides.sql+")",
		slices.Concat(rows.args, guides.args), func(rows *sql.Rows) error { return rows.Scan(&found) })
	return found, err
}

// closest returns the word of a selected row that is nearest to typed, or "".
func (s searcher) closest(typed string) (string, error) {
	allowed := 1
	if utf8.RuneCountInString(typed) >= 9 {
		allowed = 2
	}
	stems, isKnown := s.filter.Spellings[typed]
	if !isKnown {
		var err error
		if stems, err = s.nearStems(typed, allowed); err != nil {
			return "", err
		}
	}
	if s.filter.Spellings != nil {
		s.filter.Spellings[typed] = stems
	}
	best, bestDistance := "", allowed+1
	for _, near := range stems[:min(len(stems), 8)] {
		spellings, err := s.wordsWithStem(near)
		if err != nil {
			return "", err
		}
		for _, word := range spellings {
			n := editDistance(typed, word)
			if stem := words.Stem(typed); utf8.RuneCountInString(stem) >= minRespelled {
				n = min(n, editDistance(stem, near))
			}
			if n < bestDistance && !differAtOneEnd(typed, word) {
				best, bestDistance = word, n
			}
		}
	}
	return best, nil
}

// differAtOneEnd reports whether only the first or the last letter is another. That is how names differ, such as jsonb and jsonl.
func differAtOneEnd(typed, word string) bool {
	a, b := []rune(typed), []rune(word)
	return len(a) == len(b) && (slices.Equal(a[1:], b[1:]) || slices.Equal(a[:len(a)-1], b[:len(b)-1]))
}

// nearStems returns the indexed stems that typed could be a misspelling of, likeliest first.
// The index holds stems, so each is compared with the beginning of typed.
func (s searcher) nearStems(typed string, allowed int) ([]string, error) {
	_, err := s.ix.DB().ExecContext(s.ctx, "CREATE VIRTUAL TABLE IF NOT EXISTS temp.vocabulary USING fts5vocab(main, observations_fts, row)")
	if err != nil {
		return nil, err
	}
	type near struct {
		stem       string
		cost, rows int
	}
	var found []near
	letters, typedStem := []rune(typed), words.Stem(typed)
	for _, r := range rangesNear(typed) {
		err := each(s.ctx, s.ix, "SELECT term, doc FROM temp.vocabulary WHERE term >= ? AND term <= ?", []any{r[0], r[1]},
			func(rows *sql.Rows) error {
				var n near
				err := rows.Scan(&n.stem, &n.rows)
				length := utf8.RuneCountInString(n.stem)
				if length < 3 || length > len(letters)+allowed || length < len(letters)-7 {
					return err
				}
				n.cost = editDistance(typedStem, n.stem)
				for end := max(length-1, 1); end <= min(length+1, len(letters)); end++ {
					n.cost = min(n.cost, editDistance(string(letters[:end]), n.stem))
				}
				if n.cost <= allowed {
					n.cost = 2*n.cost + max(0, len(letters)-length)
					found = append(found, n)
				}
				return err
			})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(found, func(a, b near) int { return cmp.Or(a.cost-b.cost, b.rows-a.rows, cmp.Compare(a.stem, b.stem)) })
	stems := make([]string, len(found))
	for i, n := range found {
		stems[i] = n.stem
	}
	return slices.Compact(stems), nil
}

// rangesNear returns the parts of the vocabulary that a word's right spelling can be in. Reading a term costs as much as counting its rows.
func rangesNear(typed string) (ranges [][2]string) {
	letters := []rune(typed)
	beginning := func(start ...rune) { ranges = append(ranges, [2]string{string(start), string(start) + "\U0010FFFF"}) }
	// The first letter is trusted, unless it was swapped with the second, added, or left out.
	beginning(letters[1], letters[0])
	beginning(letters[1], letters[2])
	for other := 'a'; other <= 'z'; other++ {
		guess := words.Stem(string(other) + typed)
		ranges = append(ranges, [2]string{guess, guess})
	}
	if letters[0] > unicode.MaxASCII {
		beginning(letters[0])
		return ranges
	}
	// The second letter is right, or added, or else wrong or left out.
	beginning(letters[0], letters[1])
	beginning(letters[0], letters[2])
	for other := 'a'; other <= 'z'; other++ {
		if other != letters[1] && other != letters[2] {
			beginning(letters[0], other, letters[2])
			beginning(letters[0], other, letters[1])
		}
	}
	return ranges
}

// wordsWithStem returns real words behind a stem, from selected rows only, so that nothing hidden shows.
func (s searcher) wordsWithStem(wanted string) (found []string, err error) {
	// A stem is stemmed again on its way into MATCH; with an ending it comes out whole.
	matching := s.filter.matching(observations, anyOf([]term{{text: wanted}, {text: wanted + "e"}, {text: wanted + "ment"}}))
	where := s.filter.clause(observations)
	err = each(s.ctx, s.ix, "SELECT o.text FROM observations_fts CROSS JOIN observations o ON o.id = observations_fts.rowid WHERE "+
		matching.sql+" AND "+where.sql+" LIMIT 10", slices.Concat(matching.args, where.args), func(rows *sql.Rows) error {
		var text string
		err := rows.Scan(&text)
		for _, token := range slices.Concat(tokensOf(text), tokensOf(words.Split(text))) {
			token = words.Fold(token)
			if strings.HasPrefix(token, wanted[:1]) && words.Stem(token) == wanted && !slices.Contains(found, token) {
				found = append(found, token)
			}
		}
		return err
	})
	return found, err
}

// editDistance counts the letters to add, drop, change or swap to turn one word into the other.
func editDistance(from, to string) int {
	a, b := []rune(from), []rune(to)
	twoBack, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := 1; i <= len(a); i++ {
		current[0] = i
		for j := 1; j <= len(b); j++ {
			current[j] = min(previous[j], current[j-1], previous[j-1]) + 1
			if a[i-1] == b[j-1] {
				current[j] = previous[j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				current[j] = min(current[j], twoBack[j-2]+1)
			}
		}
		twoBack, previous, current = previous, current, twoBack
	}
	return previous[len(b)]
}
