package render

import (
	"slices"
	"strings"
	"unicode"
)

// allClearWords have no negation and no name among them, so a sentence made of them alone only says that all is well.
// They shorten what is shown, and decide no fact.
var allClearWords = []string{
	"all", "and", "are", "been", "both", "build", "builds", "catch", "changes", "checks", "clean", "clear", "complete",
	"completed", "did", "done", "everything", "excellent", "formatting", "good", "great", "green", "have", "here's", "i",
	"implementation", "including", "integration", "is", "lint", "linter", "linting", "made", "now", "of", "pass",
	"passed", "passes", "passing", "perfect", "summary", "tasks", "tests", "the", "unit", "verified", "was", "what",
	"work",
}

// WithoutAllClear returns an agent's report without an opening such as "Done. All 12 tests pass.", unless that is all of it.
func WithoutAllClear(report string) string {
	rest := strings.TrimSpace(report)
	for {
		sentence, after := firstSentence(rest)
		if !isAllClear(sentence) {
			return rest
		}
		if after == "" {
			return report
		}
		rest = after
	}
}

func isAllClear(sentence string) bool {
	said := strings.FieldsFunc(strings.ToLower(sentence), func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
	// "3/5 tests pass" is news, and "all 5 tests pass" is not.
	if strings.ContainsFunc(sentence, unicode.IsDigit) && !slices.Contains(said, "all") {
		return false
	}
	return len(said) > 0 && !slices.ContainsFunc(said, func(word string) bool { return !slices.Contains(allClearWords, word) })
}

// firstSentence cuts a text at its first line end, or the first mark that closes a sentence.
func firstSentence(text string) (sentence, after string) {
	for i, r := range text {
		if r == '\n' || strings.ContainsRune(".!:", r) && strings.HasPrefix(text[i+1:], " ") {
			return text[:i], strings.TrimSpace(text[i+1:])
		}
	}
	return text, ""
}
