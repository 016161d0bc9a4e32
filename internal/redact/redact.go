// Package redact removes secrets from text before it is stored. It works by
// rules, and docs/privacy.md lists what they find and what they can miss.
package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/excerpt"
)

const (
	redacted = "[redacted]"
	// maxScanned bounds the work of the line rules. Far less than this is stored.
	maxScanned = 256 << 10
)

// Text replaces the secrets in text.
func Text(text string) string {
	if len(text) < len("pwd=x") {
		return text
	}
	text = excerpt.Clip(Passages(text), maxScanned)
	seen := withoutEscapes(text)
	lower := lowerASCII(seen)
	var spans []span
	present := sieveOf(lower)
	for i := range secretRules {
		spans = append(spans, secretRules[i].find(seen, lower, present)...)
	}
	return replaceSpans(text, slices.Concat(spans, namedSecrets(seen, lower, present), listedKeys(seen, lower, present)))
}

// withoutEscapes turns colour codes and escaped line breaks into as many spaces, since
// they part words though they end in a letter. The rules read this, and every offset holds.
func withoutEscapes(text string) string {
	if !strings.ContainsAny(text, "\\\x1b") {
		return text
	}
	seen := []byte(text)
	for at := 0; at < len(text); at++ {
		if text[at] == '\\' || text[at] == '\x1b' {
			copy(seen[at:], strings.Repeat(" ", escapeLength(text[at:])))
		}
	}
	return string(seen)
}

func escapeLength(text string) int {
	for _, opening := range []string{"\x1b[", `\u001b[`, `\x1b[`, `\033[`, `\e[`} {
		if rest, ok := strings.CutPrefix(text, opening); ok {
			rest = rest[:min(len(rest), 32)]
			return len(opening) + min(len(rest)-len(strings.TrimLeft(rest, "0123456789;"))+1, len(rest))
		}
	}
	if len(text) > 1 && text[0] == '\\' && strings.Contains("nrt", text[1:2]) {
		return 2
	}
	return 0
}

// Passages removes the secrets that run over several lines: private keys
// and <private> passages. Call it on a text before cutting it into rows, since
// a row with only the middle of one would not be recognised.
func Passages(text string) string { return redactBlocks(text, lowerASCII(text)) }

// Before returns the part of text that comes before its first redaction, and whether there is one.
func Before(text string) (string, bool) {
	before, _, found := strings.Cut(text, redacted)
	return before, found
}

type span struct{ start, end int }

func replaceSpans(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for i, s := range spans {
		if i == 0 || s.start > done {
			out.WriteString(text[done:s.start])
			out.WriteString(redacted)
		}
		done = max(done, s.end)
	}
	return out.String() + text[done:]
}

// lowerASCII keeps every byte offset, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c | 0x20
		}
	}
	return string(lower)
}

// redactBlocks removes <private> passages and private keys. A passage that
// never closes runs to the end of the text.
func redactBlocks(text, lower string) string {
	var spans []span
	for at := 0; ; {
		start := indexFrom(lower, "<private>", at)
		if start < 0 {
			break
		}
		at = endOfPrivate(lower, start)
		spans = append(spans, span{start, at})
	}
	for at := 0; ; {
		start := indexFrom(lower, "-----begin ", at)
		if start < 0 {
			break
		}
		at = start + len("-----begin ")
		label, _, _ := strings.Cut(lower[at:min(at+48, len(lower))], "-")
		if !strings.Contains(label, "private key") {
			continue
		}
		closing := "-----end " + label + "-----"
		if end := indexFrom(lower, closing, at); end >= 0 {
			at = end + len(closing)
		} else {
			at = endOfCutKey(lower, at+len(label))
		}
		spans = append(spans, span{start, at})
	}
	return replaceSpans(text, spans)
}

// endOfCutKey finds where a key without its last line ends: at the first word that is neither base64 nor a header.
func endOfCutKey(lower string, at int) int {
	for word := range strings.FieldsSeq(lower[at:]) {
		isHeader := strings.HasSuffix(word, ":") || strings.Contains(word, ",") && strings.HasSuffix(lower[:at], ":")
		if !isHeader && strings.TrimLeft(word, `abcdefghijklmnopqrstuvwxyz0123456789+/=\-"',`) != "" {
			break
		}
		at = indexFrom(lower, word, at) + len(word)
	}
	return at
}

func endOfPrivate(lower string, start int) int {
	for at, depth := start, 0; ; {
		next := indexFrom(lower, "private>", at)
		if next < 0 {
			return len(lower)
		}
		at = next + len("private>")
		if strings.HasSuffix(lower[:next], "<") {
			depth++
		} else if strings.HasSuffix(lower[:next], "</") {
			depth--
			if depth == 0 {
				return at
			}
		}
	}
}

func indexFrom(text, part string, from int) int {
	i := strings.Index(text[from:], part)
	if i < 0 {
		return -1
	}
	return from + i
}

// A secretRule finds one shape of secret within a line.
type secretRule struct {
	name string
	// The pattern is compiled and run only on lines in which a keyword starts a word.
	keywords []string
	// The pattern's first group is the secret; without a group, the whole match is.
	pattern string
	// unless, if set, recognises a match that is harmless.
	unless func(string) bool

	once     sync.Once
	compiled *regexp.Regexp
}

func (r *secretRule) find(text, lower string, present *sieve) (spans []span) {
	for _, keyword := range r.keywords {
		for at := present.first(lower, keyword); at >= 0; at = indexFrom(lower, keyword, at) {
			if at > 0 && isAlphanumeric(keyword[0]) && isAlphanumeric(lower[at-1]) {
				at++
				continue
			}
			start := strings.LastIndexByte(text[:at], '\n') + 1
			at = endOfLine(text, at)
			r.once.Do(func() { r.compiled = regexp.MustCompile(r.pattern) })
			for _, m := range r.compiled.FindAllStringSubmatchIndex(text[start:at], -1) {
				secret := span{start + m[len(m)-2], start + m[len(m)-1]}
				if value := text[secret.start:secret.end]; !isPlaceholder(value) && (r.unless == nil || !r.unless(value)) {
					spans = append(spans, secret)
				}
			}
		}
	}
	return spans
}

// endOfLine reads on past a line that ends in a backslash.
func endOfLine(text string, at int) int {
	for {
		at = indexFrom(text, "\n", at)
		if at < 0 {
			return len(text)
		} else if text[at-1] != '\\' {
			return at
		}
		at++
	}
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }
