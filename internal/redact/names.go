package redact

import (
	"slices"
	"strings"
	"unicode"
)

// Two rules find the secrets that have no shape of their own, and both start from a word for a secret:
//
//   - a value that is given to a name which ends in that word (value.go);
//   - a random-looking value that stands near it (random.go).

var (
	secretWords = []string{"password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "credential", "auth"}
	// A name ends in a secret word, or in one and then a suffix.
	secretSuffixes = []string{"", "s", "base", "prod", "production", "staging", "dev", "test", "live", "old", "new", "value"}
	// "key" alone is too common in code; it needs one of these in front.
	secretKeyKinds = []string{
		"api", "access", "secret", "private", "account", "signing", "encryption", "master", "license", "auth", "app", "service",
	}
	// "pass" is a word of its own too. Before it, the first of these make it a password, and the others make it none.
	passwordOwners = []string{
		"db", "database", "sql", "pg", "postgres", "redis", "mongo", "mq", "user", "admin", "root", "login", "auth", "account",
		"mail", "smtp", "imap", "ftp", "ssh", "ldap", "bind", "proxy", "http", "api", "key", "store", "cert", "vault",
		"wifi", "vpn", "oracle", "new", "old",
	}
	otherPasses = []string{"first", "second", "third", "last", "final", "next", "single", "multi", "two", "compiler", "render", "boarding"}
)

// A name is an identifier, flag or label that holds a secret word.
type name struct {
	span
	// Its text is stem, word and suffix. The last two are in lower case.
	text, stem, word, suffix string
}

func (n name) isPassword() bool { return strings.HasPrefix(n.word, "p") || n.word == "secret" }

func namedSecrets(text, lower string, present *sieve) (spans []span) {
	for _, word := range secretWords {
		// searched is how far random values have been looked for, which keeps the work linear.
		searched := 0
		for at := present.first(lower, word); at >= 0; at = indexFrom(lower, word, at) {
			n := nameAround(text, lower, span{at, at + len(word)})
			at += len(word)
			if !n.meansSecret() {
				continue
			}
			if slices.Contains(secretSuffixes, strings.Trim(n.suffix, "_-0123456789")) {
				if value, ok := givenValue(text, n); ok && !n.isAnotherPass(text[value.start:value.end]) {
					spans, at = append(spans, value), max(at, value.end)
					continue
				}
			}
			// "tokens" are counted more often than kept, and "auth" is a subject rather than a secret.
			if word != "auth" && (word != "token" || !strings.HasPrefix(n.suffix, "s") && !strings.HasPrefix(n.suffix, "i")) {
				near := span{max(n.end, searched), reachFrom(text, n.end)}
				spans, searched = append(spans, randomValues(text, near)...), max(searched, near.end)
			}
		}
	}
	return spans
}

func nameAround(text, lower string, word span) name {
	isPart := func(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' }
	whole := word
	for whole.end < min(len(text), word.end+30) && isPart(text[whole.end]) {
		whole.end++
	}
	for whole.start > max(0, word.start-80) && isPart(text[whole.start-1]) {
		whole.start--
	}
	n := name{whole, text[whole.start:whole.end], text[whole.start:word.start], lower[word.start:word.end], lower[word.end:whole.end]}
	if n.stem == "" && n.word == "key" && strings.HasSuffix(lower[:word.start], "api ") {
		n.stem = "api"
	}
	return n
}

func (n name) follows(kinds ...string) bool {
	stem := strings.TrimRight(strings.ToLower(n.stem), "_-")
	return slices.ContainsFunc(kinds, func(kind string) bool { return strings.HasSuffix(stem, kind) })
}

// isAnotherPass reports whether plain words stand under a name such as compilerPass. In capitals, such a name is most often a password's.
func (n name) isAnotherPass(value string) bool {
	if n.word != "pass" || strings.Trim(n.stem, "_-") == "" || !isWords(value) || n.follows(passwordOwners...) {
		return false
	}
	return n.text != strings.ToUpper(n.text) || n.follows(otherPasses...)
}

func (n name) meansSecret() bool {
	switch n.word {
	case "key":
		return n.follows(secretKeyKinds...) ||
			strings.HasSuffix(n.text, "_KEY") && !n.follows("public", "primary", "foreign", "cache", "sort", "partition")
	case "pass", "pwd", "auth":
		// Not "bypass", "oauth", "passed" or a test's verdict.
		isCapital := n.text[len(n.text)-len(n.suffix)-len(n.word)] < 'a' && strings.ToUpper(n.text) != n.text
		begins := n.stem == "" || strings.HasSuffix(n.stem, "_") || strings.HasSuffix(n.stem, "-") || isCapital
		return begins && (n.suffix == "" || !unicode.IsLetter(rune(n.suffix[0]))) && n.text != "PASS"
	}
	return true
}
