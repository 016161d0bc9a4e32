// Package words cuts text the way the FTS5 tokenizer does, and makes the cuts
// that the tokenizer would miss. Rows and queries are split by the same code.
package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The tokenizer drops + and #, but keeps private-use characters as letters.
const (
	plusPlus = '\uE000'
	sharp    = '\uE001'
)

// IsLetter reports whether the tokenizer keeps r inside a token.
func IsLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.In(r, unicode.L, unicode.N, unicode.Mn, unicode.Co)
}

// IsCJK reports whether r belongs to a script in which words are not set apart by spaces alone.
func IsCJK(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

// Tokens yields the byte range of each run of letters and digits.
func Tokens(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		start := -1
		for i, r := range text {
			switch letter := IsLetter(r); {
			case letter && start < 0:
				start = i
			case !letter && start >= 0:
				if !yield(start, i) {
					return
				}
				start = -1
			}
		}
		if start >= 0 {
			yield(start, len(text))
		}
	}
}

// Pieces yields the byte range of each piece of a token: the words of a
// camelCase name, and each CJK character.
func Pieces(token string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		start, previous := 0, rune(0)
		for i, r := range token {
			if i > 0 && startsPiece(previous, r, token[i:]) {
				if !yield(start, i) {
					return
				}
				start = i
			}
			previous = r
		}
		yield(start, len(token))
	}
}

func startsPiece(previous, r rune, rest string) bool {
	if IsCJK(previous) || IsCJK(r) {
		return !unicode.Is(unicode.Mn, r)
	}
	if !unicode.IsUpper(r) {
		return false
	}
	if !unicode.IsUpper(previous) {
		return true
	}
	// HTTPServer splits before Server, but the s of IDs is only a plural.
	rest = rest[utf8.RuneLen(r):]
	next, size := utf8.DecodeRuneInString(rest)
	after, _ := utf8.DecodeRuneInString(rest[size:])
	return unicode.IsLower(next) && (next != 's' || unicode.IsLower(after))
}

// IsCompound reports whether a token has more than one piece.
func IsCompound(token string) bool {
	if token[0] < utf8.RuneSelf && !strings.ContainsFunc(token[1:],
		func(r rune) bool { return r >= utf8.RuneSelf || 'A' <= r && r <= 'Z' }) {
		return false
	}
	for _, end := range Pieces(token) {
		return end < len(token)
	}
	return false
}

// LanguageSuffix returns the "++" or "#" that makes the token at text[start:end]
// a name such as C++ or F#, or "".
func LanguageSuffix(text string, start, end int) string {
	if end == len(text) || text[end] != '+' && text[end] != '#' {
		return ""
	}
	for from := range Pieces(text[start:end]) {
		if name := text[start+from : end]; len(name) == 1 {
			switch {
			case strings.Contains("CcGg", name) && strings.HasPrefix(text[end:], "++"):
				return "++"
			case strings.Contains("CcFf", name) && text[end] == '#':
				return "#"
			}
		}
	}
	return ""
}

// NeedsSplit reports whether text holds CJK or a name such as C++.
func NeedsSplit(text string) bool {
	if strings.ContainsFunc(text, IsCJK) {
		return true
	}
	if strings.Contains(text, "++") || strings.Contains(text, "#") {
		for start, end := range Tokens(text) {
			if LanguageSuffix(text, start, end) != "" {
				return true
			}
		}
	}
	return false
}

// Split puts a space between the pieces of each token, and a letter of its own
// after the C of C++ or C#. It only adds characters.
func Split(text string) string {
	var out strings.Builder
	done := 0
	for start, end := range Tokens(text) {
		out.WriteString(text[done:start])
		for from, to := range Pieces(text[start:end]) {
			if from > 0 {
				out.WriteByte(' ')
			}
			out.WriteString(text[start+from : start+to])
		}
		switch LanguageSuffix(text, start, end) {
		case "++":
			out.WriteRune(plusPlus)
		case "#":
			out.WriteRune(sharp)
		}
		done = end
	}
	return out.String() + text[done:]
}
