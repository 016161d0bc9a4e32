package redact

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// reach is how far after a word for a secret a value may begin.
	reach     = 60
	minRandom = 12
)

// reachFrom returns where the search after a name ends: within its line, or the next one if a colon leads there.
func reachFrom(text string, from int) int {
	end := min(from+reach, len(text))
	line, next, isCut := strings.Cut(text[from:end], "\n")
	if !isCut {
		return end
	}
	end = from + len(line)
	if trimmed := strings.TrimRight(line, " \r*"); strings.HasSuffix(trimmed, ":") || strings.HasSuffix(trimmed, "=") {
		next, _, _ = strings.Cut(next, "\n")
		end += 1 + len(next)
	}
	return end
}

func endsValue(c byte) bool { return c <= ' ' || strings.IndexByte("\"'`,;\\|<>", c) >= 0 }

// randomValues returns the words that begin within a span and have a random-looking part.
func randomValues(text string, within span) (spans []span) {
	for at := within.start; at < within.end; at++ {
		if endsValue(text[at]) || text[at] == '=' || text[at] == ':' {
			continue
		}
		word := span{at, at}
		for word.end < min(len(text), at+maxValue) && !endsValue(text[word.end]) {
			word.end++
		}
		at = word.end
		label, value, hasLabel := strings.Cut(text[word.start:word.end], "=")
		if hasLabel && hasRandomPart(value) && !hasRandomPart(label) && !isLocator(label) {
			word.start += len(label) + 1
		}
		if value := text[word.start:word.end]; !isLocator(value) && hasRandomPart(value) {
			spans = append(spans, word)
		}
	}
	return spans
}

func hasRandomPart(text string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(text, isNotInKeys), isRandom)
}

func isNotInKeys(r rune) bool {
	return r > unicode.MaxASCII || !isAlphanumeric(byte(r)) && !strings.ContainsRune("+/_-", r)
}

var idPrefixes = []string{"h1:", "sha1-", "sha256", "sha512", "toolu_", "msg_", "req_", "call_"}

// isLocator recognises paths, addresses, checksums and the ids of calls, which look random and hide nothing.
func isLocator(value string) bool {
	isPath := strings.HasPrefix(value, "/") && strings.Count(value, "/") > 2
	isID := slices.ContainsFunc(idPrefixes, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
	return strings.Contains(value, "://") || isPath || isID
}

// isRandom reports whether text changes between capitals, small letters and digits more often than any name does.
// Hexadecimal is left out, since commit ids and UUIDs are everywhere.
func isRandom(text string) bool {
	if len(text) < minRandom || strings.Trim(text, "0123456789abcdef-") == "" {
		return false
	}
	changes, hasDigit, hasCapital := 0, false, false
	for i := 1; i < len(text); i++ {
		before, now := classOf(text[i-1]), classOf(text[i])
		hasDigit, hasCapital = hasDigit || now == '0', hasCapital || now == 'A'
		// A capital and then small letters are one word.
		if before != now && before != 0 && now != 0 && (before != 'A' || now != 'a') {
			changes++
		}
	}
	if !hasCapital && strings.ContainsAny(text, "-_/") {
		// A name with a short hash in it, such as a branch's or a container's.
		return false
	}
	return hasDigit && 10*changes >= 3*len(text) || len(text) >= 20 && 3*changes >= len(text)
}

func classOf(c byte) byte {
	switch {
	case 'a' <= c && c <= 'z':
		return 'a'
	case 'A' <= c && c <= 'Z':
		return 'A'
	case '0' <= c && c <= '9':
		return '0'
	}
	return 0
}
