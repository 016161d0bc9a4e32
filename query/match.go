package query

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/words"
)

// A spelling is one sequence of tokens that a term can match.
type spelling struct {
	tokens []string
	prefix bool
}

func tokensOf(text string) (tokens []string) {
	for start, end := range words.Tokens(text) {
		tokens = append(tokens, strings.ToLower(text[start:end]))
	}
	return tokens
}

// spellings returns the term as typed, split into its pieces, and joined into one word.
func (t term) spellings() []spelling {
	typed, split := tokensOf(t.text), tokensOf(words.Split(t.text))
	if words.NeedsSplit(t.text) {
		return []spelling{{split, t.prefix}}
	}
	all := []spelling{{typed, t.prefix}}
	if t.asTyped {
		return all
	}
	if len(split) > len(typed) {
		all = append(all, spelling{split, t.prefix})
	}
	isName := !strings.ContainsFunc(t.text, func(r rune) bool { return !words.IsLetter(r) && r != '_' && r != '-' })
	if len(typed) > 1 && isName && strings.Trim(t.text, "0123456789_-") != "" {
		all = append(all, spelling{[]string{strings.Join(typed, "")}, t.prefix})
	}
	if number := strings.TrimPrefix(strings.ToLower(t.text), "v"); strings.Contains(number, ".") &&
		strings.Trim(number, "0123456789.") == "" {
		// A version is written with and without its v.
		all = []spelling{{tokensOf(number), t.prefix}, {tokensOf("v" + number), t.prefix}}
	} else if looksLikeCommitID(t.text) {
		// A short commit id finds the long one.
		all[0].prefix = true
	}
	if last := len(typed) - 1; t.prefix && last >= 0 {
		for _, word := range completions(typed[last]) {
			all = append(all, spelling{tokens: append(slices.Clone(typed[:last]), word)})
		}
	}
	return all
}

var endings = []string{
	"ing", "ed", "er", "ion", "ation", "ization", "ment", "ement", "ness", "able", "ible", "ance", "ence", "ent", "ant",
	"ive", "ity", "ize", "ous", "ful", "al", "ical", "ism", "ies", "ate", "ator", "ency", "ancy", "ly",
}

// completions returns words that begin with prefix but whose stem does not, as
// "migrati" reaches past the stem of "migration". The index holds only stems.
func completions(prefix string) (completed []string) {
	stems := []string{}
	for _, ending := range endings {
		for typed := 0; typed < len(ending) && len(prefix)-typed >= 3; typed++ {
			if !strings.HasSuffix(prefix, ending[:typed]) {
				continue
			}
			word := prefix + ending[typed:]
			if s := words.Stem(word); !strings.HasPrefix(s, words.Stem(prefix)) && !slices.Contains(stems, s) {
				stems, completed = append(stems, s), append(completed, word)
			}
		}
	}
	return completed
}

// match is the only code that writes FTS5 syntax. Tokens hold nothing but
// letters and digits and are quoted, so no text can act as an operator.
func (t term) match() string {
	var phrases []string
	for _, s := range t.spellings() {
		phrase := `"` + strings.Join(s.tokens, " ") + `"`
		if s.prefix {
			phrase += "*"
		}
		phrases = append(phrases, phrase)
	}
	return group(phrases, " OR ")
}

func group(parts []string, operator string) string {
	if len(parts) > 1 {
		return "(" + strings.Join(parts, operator) + ")"
	}
	return strings.Join(parts, "")
}

func joined(terms []term, operator string) string {
	parts := make([]string, len(terms))
	for i, t := range terms {
		parts[i] = t.match()
	}
	return group(parts, operator)
}

func anyOf(terms []term) string { return joined(terms, " OR ") }
func allOf(terms []term) string { return joined(terms, " AND ") }

// ranked returns the terms and, in a query of several, the words inside its
// names: "drop staleSession" is also about a row that says "stale sessions".
func (e expression) ranked() []term {
	all := slices.Clone(e.terms)
	for _, t := range e.terms {
		pieces := tokensOf(words.Split(t.text))
		if len(e.terms) < 2 || len(pieces) < 2 || t.required || e.isExact || words.NeedsSplit(t.text) {
			continue
		}
		for _, piece := range pieces {
			if inner := (term{text: piece}); len(piece) > 2 && len(all) < maxTerms && !inner.isStopWord() && !slices.Contains(all, inner) {
				all = append(all, inner)
			}
		}
	}
	return all
}

// match selects the rows that have every phrase, any term, and nothing that is excluded.
func (e expression) match() string {
	match := anyOf(e.ranked())
	if required := lists.Keep(e.terms, func(t term) bool { return t.required }); len(required) > 0 {
		match = group([]string{allOf(required), match}, " AND ")
	}
	if len(e.excluded) > 0 {
		match += " NOT " + anyOf(e.excluded)
	}
	return match
}

func looksLikeCommitID(text string) bool {
	const digits, letters = "0123456789", "abcdef"
	isHex := strings.Trim(text, digits+letters) == ""
	return len(text) >= 7 && isHex && strings.ContainsAny(text, digits) && strings.ContainsAny(text, letters)
}
