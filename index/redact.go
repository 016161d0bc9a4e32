package index

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

const (
	redacted = "[redacted]"
	withheld = "[withheld: the command reads a file of secrets]"
	// maxScanned bounds the work of the line rules. Far less than this is stored.
	maxScanned = 256 << 10
)

// redact replaces the secrets in text.
func redact(text string) string {
	if len(text) < len("pwd=x") {
		return text
	}
	lower := lowerASCII(text)
	if cut := redactBlocks(text, lower); len(cut) > maxScanned || cut != text {
		text = excerpt.Clip(cut, maxScanned)
		lower = lowerASCII(text)
	}
	var spans []span
	for i := range secretRules {
		spans = append(spans, secretRules[i].find(text, lower)...)
	}
	return replaceSpans(text, append(spans, assignedSecrets(text, lower)...))
}

// RedactPassages removes the secrets that run over several lines: private keys
// and <private> passages. Call it on a text before cutting it into rows, since
// a row with only the middle of one would not be recognised.
func RedactPassages(text string) string { return redactBlocks(text, lowerASCII(text)) }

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

// redactBlocks removes <private> passages and private keys. One that never
// closes runs to the end of the text.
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
		if at = indexFrom(lower, closing, at); at < 0 {
			at = len(lower)
		} else {
			at += len(closing)
		}
		spans = append(spans, span{start, at})
	}
	return replaceSpans(text, spans)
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
			if depth--; depth == 0 {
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

	once     sync.Once
	compiled *regexp.Regexp
}

func (r *secretRule) find(text, lower string) (spans []span) {
	for _, keyword := range r.keywords {
		for at := indexFrom(lower, keyword, 0); at >= 0; at = indexFrom(lower, keyword, at) {
			if at > 0 && isAlphanumeric(keyword[0]) && isAlphanumeric(lower[at-1]) {
				at++
				continue
			}
			start := strings.LastIndexByte(text[:at], '\n') + 1
			if at = indexFrom(text, "\n", at); at < 0 {
				at = len(text)
			}
			r.once.Do(func() { r.compiled = regexp.MustCompile(r.pattern) })
			for _, m := range r.compiled.FindAllStringSubmatchIndex(text[start:at], -1) {
				secret := span{start + m[len(m)-2], start + m[len(m)-1]}
				if !isPlaceholder(text[secret.start:secret.end]) {
					spans = append(spans, secret)
				}
			}
		}
	}
	return spans
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

// IsSecretFile reports whether a path names a file whose content is never
// stored, such as .env or a private key.
func IsSecretFile(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	extension := filepath.Ext(name)
	switch {
	case slices.Contains([]string{".example", ".sample", ".template", ".dist", ".pub"}, extension):
		return false
	case strings.HasPrefix(name, ".env."), slices.Contains(secretExtensions, extension):
		return true
	}
	return slices.ContainsFunc(secretFiles, func(file string) bool {
		return strings.HasSuffix("/"+strings.ToLower(filepath.ToSlash(path)), "/"+file)
	})
}

// printsSecretFile reports whether a command line may print a file of secrets.
func printsSecretFile(command string) bool {
	names := func(word string) bool {
		// git show names a file as REVISION:PATH, and a glob may end one.
		return IsSecretFile(strings.TrimRight(word[strings.LastIndexByte(word, ':')+1:], "*"))
	}
	fields := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n'\";|&<>()`", r) })
	if !slices.ContainsFunc(fields, names) {
		return false
	}
	return slices.ContainsFunc(shell.Parse(command), func(call shell.Call) bool {
		return slices.Contains(filePrinters, call.Program()) &&
			(slices.ContainsFunc(call.Args, names) || slices.ContainsFunc(call.Reads, names))
	})
}
