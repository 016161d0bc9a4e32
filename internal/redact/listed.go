package redact

import (
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
)

const (
	// listReach is how far after the word "key" a listed key may begin, with other fields between them.
	listReach    = 160
	minListedKey = 32
)

// listedKeys finds the keys that a command lists, as JSON, YAML or a table. They are labelled only as key1 or
// primaryKey, which is too little for the other rules, so the value itself must be long and random.
func listedKeys(text, lower string, present *sieve) (spans []span) {
	searched := 0
	for at := present.first(lower, "key"); at >= 0; at = indexFrom(lower, "key", at+1) {
		n := nameAround(text, lower, span{at, at + len("key")})
		suffix := strings.Trim(n.suffix, "_-0123456789")
		if !lists.IsOneOf(suffix, "", "s", "name", "string") || strings.Contains(strings.ToLower(n.stem), "pub") {
			continue
		}
		near := span{max(n.end, searched), min(n.end+listReach, len(text))}
		for _, word := range randomValues(text, near) {
			if isBase64Key(text[word.start:word.end]) {
				spans = append(spans, word)
			}
			near.end = max(near.end, word.end)
		}
		searched = max(searched, near.end)
	}
	return spans
}

func isBase64Key(word string) bool {
	word = strings.TrimRight(word, "=")
	return len(word) >= minListedKey && !strings.ContainsFunc(word, isNotInKeys) && isRandom(word) && strings.ToLower(word) != word
}
