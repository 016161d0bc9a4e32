package redact

import (
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Known holds the values in a project's files of secrets. They live only in memory.
type Known []string

// Hide replaces each of the values, wherever it stands.
func (k Known) Hide(text string) string {
	var spans []span
	for _, value := range k {
		// A short word is a secret only on its own, and not as part of a longer one.
		needsEdges := len(value) < minRandom && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
		for at := indexFrom(text, value, 0); at >= 0; at = indexFrom(text, value, at+1) {
			if found := (span{at, at + len(value)}); !needsEdges || standsAlone(text, found) {
				spans = append(spans, found)
			}
		}
	}
	return replaceSpans(text, spans)
}

func standsAlone(text string, word span) bool {
	before := withoutEscapes(text[max(0, word.start-16):word.start])
	return (before == "" || !isAlphanumeric(before[len(before)-1])) && (word.end == len(text) || !isAlphanumeric(text[word.end]))
}

// ValuesIn returns the secrets in the text of such a file, in the spellings that programs print them in.
// It leaves out settings such as true, 8080 or localhost, which would blot out ordinary text.
func ValuesIn(path, text string) (known Known) {
	var plain []string
	for _, s := range settingsIn(path, text) {
		secrets, rest := s.secrets(), s.value
		for _, secret := range slices.Compact(slices.Clone(secrets)) {
			rest = strings.Replace(rest, secret, " ", 1)
		}
		if s.name != "" && filepath.Base(path) != ".netrc" {
			plain = append(plain, s.name, rest)
		}
		known = append(known, secrets...)
	}
	known = known.WithoutWords(plain...)
	for _, value := range known {
		quoted := strconv.Quote(value)
		known = append(known, url.QueryEscape(value), quoted[1:len(quoted)-1])
	}
	slices.Sort(known)
	return slices.Compact(known)
}

// WithoutWords leaves out the values that are a plain word of some texts.
// A password that is also the name of the user, the database or the project is a default for development.
func (k Known) WithoutWords(texts ...string) Known {
	words := strings.FieldsFunc(strings.ToLower(strings.Join(texts, " ")), isNotInWords)
	return slices.DeleteFunc(k, func(value string) bool {
		return isWords(value) && (slices.Contains(words, strings.ToLower(value)) || slices.Contains(texts, value))
	})
}

const (
	// A shorter value would be found all over ordinary text.
	minKnown = 6
	// From this length, a value that is no path, address or sentence counts under any name.
	longKnown = 20
)

// defaults stand under secret names in many a project, and hide nothing.
var defaults = []string{
	"localhost", "password", "secret", "postgres", "changeme", "example", "default", "development", "production", "staging",
	"testing", "enabled", "disabled", "required", "optional", "bearer", "private", "public",
}

func (s setting) secrets() (secrets []string) {
	value := s.value
	if strings.Contains(value, `\n`) && strings.Contains(value, "-----") {
		// A private key, on one line.
		return slices.DeleteFunc(strings.Split(value, `\n`), func(line string) bool { return !isRandom(line) })
	}
	if strings.Contains(value, "://") || strings.Contains(value, ";") && strings.Contains(value, "=") {
		for _, part := range partsOfAddress(value) {
			secrets = append(secrets, part.secrets()...)
		}
		if len(secrets) > 0 || strings.Contains(value, "://") {
			return secrets
		}
	}
	isPath := strings.HasPrefix(value, "./") || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "/") && !isRandom(value)
	if len(value) < minKnown || isPath || isPlaceholder(value) || isVersion(value) || slices.Contains(defaults, strings.ToLower(value)) {
		return nil
	}
	if s.endsIn(plainSettings...) && !hasRandomPart(value) {
		return nil
	}
	isLong := len(value) >= longKnown && !strings.ContainsAny(value, " /.@,")
	isMixed := slices.ContainsFunc(strings.FieldsFunc(value, isNotInWords), mixesLettersAndDigits)
	if s.hasSecretName() || isLong || isMixed || hasRandomPart(value) {
		return []string{value}
	}
	return nil
}

// plainSettings end the names of what says how a program runs, and opens nothing.
var plainSettings = []string{
	"model", "name", "host", "region", "version", "bucket", "queue", "image", "driver", "hasher", "algorithm", "mode", "level",
}

func (s setting) endsIn(words ...string) bool {
	name := strings.TrimRight(strings.ToLower(s.name), "_-0123456789")
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(name, word) || strings.HasSuffix(name, word+"s") })
}

// hasSecretName is false for TOKEN_TTL and PASSWORD_FILE, which only say something about a secret.
func (s setting) hasSecretName() bool {
	if s.endsIn(secretWords...) || s.endsIn("salt", "dsn", "pw", "pin", "seed", "phrase", "mnemonic") {
		return true
	}
	name := strings.ToLower(s.name)
	return strings.Contains(name, "passw") && !strings.ContainsAny(s.value, "./") || strings.Contains(name, "secret") && !isWords(s.value)
}

func isNotInWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func mixesLettersAndDigits(word string) bool {
	return len(word) >= 8 && strings.ContainsAny(word, "0123456789") && strings.ContainsFunc(word, unicode.IsLetter)
}

func isWords(value string) bool {
	return strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz-_ ") == "" && !isRandom(value)
}
