package query

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/words"
)

// maxTerms bounds a query's cost, which grows with each term.
const maxTerms = 32

// A term is one word or phrase of a query.
type term struct {
	text             string
	required, prefix bool
	// asTyped leaves out the other spellings, which are slow to count when their pieces are common.
	asTyped bool
}

// An expression is a parsed query.
type expression struct {
	terms, excluded []term
	// hasSymbols is set when the query is more than white space.
	hasSymbols bool
	// isExact keeps names whole.
	isExact bool
	// wantsCommand is set when the query asks how to run something.
	wantsCommand bool
	// wantsReason is set when it asks why.
	wantsReason bool
}

// parse never fails: whatever is not an operator is an ordinary word.
func parse(text string) (e expression) {
	text = strings.NewReplacer("“", `"`, "”", `"`, "’", "'", "\x00", " ").Replace(norm.NFC.String(strings.ToValidUTF8(text, " ")))
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		e.hasSymbols = true
		body, negated := strings.CutPrefix(text, "-")
		if phrase, rest, closed := cutPhrase(body); closed {
			text = rest
			if hasLetters(phrase) {
				e.add(negated, term{text: phrase, required: true})
			}
			continue
		}
		end := strings.IndexFunc(text, unicode.IsSpace)
		if end < 0 {
			end = len(text)
		}
		word := text[:end]
		text = text[end:]
		if negated && strings.IndexFunc(word, unicode.IsLetter) == 1 {
			e.add(true, term{text: strings.TrimRight(word[1:], "*"), prefix: strings.HasSuffix(word, "*")})
			continue
		}
		for _, t := range termsOf(word) {
			e.add(false, t)
		}
	}
	has := func(choices ...string) bool {
		return slices.ContainsFunc(e.terms, func(t term) bool { return t.isOneOf(choices...) })
	}
	e.wantsCommand = has("how", "command") && has("run", "runs", "build", "start", "launch", "deploy", "install", "lint", "test")
	e.wantsReason = has("why")
	if significant := lists.Without(e.terms, term.isStopWord); len(significant) > 0 {
		e.terms = significant
	}
	return e
}

func cutPhrase(text string) (phrase, rest string, closed bool) {
	if inside, opened := strings.CutPrefix(text, `"`); opened {
		return strings.Cut(inside, `"`)
	}
	return "", "", false
}

func (e *expression) add(excluded bool, t term) {
	list := &e.terms
	if excluded {
		list = &e.excluded
	}
	if !slices.Contains(*list, t) {
		*list = append(*list, t)
	}
}

func hasLetters(text string) bool { return strings.ContainsFunc(text, words.IsLetter) }

// joiners hold a path, a version, an address or a name together as one term.
const joiners = `._-/\@:+#'*`

// termsOf cuts what stood between two spaces into terms.
func termsOf(word string) (terms []term) {
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return !words.IsLetter(r) && !strings.ContainsRune(joiners, r) }) {
		prefix := strings.HasSuffix(part, "*") && !strings.HasPrefix(part, "*")
		part = strings.TrimLeft(strings.TrimRight(part, `._-/\@:'*`), joiners)
		for _, text := range scriptRuns(strings.TrimSuffix(part, "'s")) {
			if file, line, ok := strings.Cut(text, ":"); ok && strings.Contains(file, ".") && strings.Trim(line, "0123456789:") == "" {
				// A pasted error still finds its file after the line has moved.
				terms = append(terms, term{text: file})
			}
			if hasLetters(text) {
				terms = append(terms, term{text: text, prefix: prefix && strings.HasSuffix(part, text)})
			}
		}
	}
	return terms
}

// scriptRuns splits Latin text from the CJK that it touches.
// CJK has no spaces between words, so a long run becomes overlapping pairs of characters.
func scriptRuns(text string) (runs []string) {
	for text != "" {
		start := strings.IndexFunc(text, words.IsCJK)
		if start < 0 {
			return append(runs, text)
		}
		end := len(text)
		if length := strings.IndexFunc(text[start:], func(r rune) bool { return !words.IsCJK(r) }); length >= 0 {
			end = start + length
		}
		runs = append(runs, text[:start])
		characters := strings.Fields(words.Split(text[start:end]))
		for i := range max(len(characters)-1, 1) {
			runs = append(runs, strings.Join(characters[i:min(i+2, len(characters))], ""))
		}
		text = text[end:]
	}
	return runs
}

func (t term) isStopWord() bool {
	return !t.required && !t.prefix && words.IsStopWord(t.text)
}

func (t term) isOneOf(choices ...string) bool {
	return slices.Contains(choices, strings.ToLower(t.text))
}
