package words

import (
	"slices"
	"strings"
	"unicode"
)

var (
	// reasonCues bring in a cause or a purpose.
	reasonCues = []string{
		"because", " caus", "since ", "so that", ", so ", "otherwise", "instead of", "rather than", "avoid", "prevent", "reason", "the problem", "the issue",
	}
	// reasonHeadings are the words under which a plan or a report tells what it is for.
	reasonHeadings = []string{"problem", "bug", "issue", "cause", "context", "background", "motivation", "rationale", "why"}
)

// GivesReason reports whether English text has a word such as "because", or a line that opens with one such as "Problem".
func GivesReason(text string) bool {
	text = strings.ToLower(text)
	if slices.ContainsFunc(reasonCues, func(cue string) bool { return strings.Contains(text, cue) }) {
		return true
	}
	for line := range strings.Lines(text) {
		line = strings.TrimPrefix(strings.TrimLeft(line, "#*-.0123456789 "), "the ")
		afterWord := strings.TrimLeftFunc(line, unicode.IsLetter)
		if slices.Contains(reasonHeadings, strings.TrimSuffix(line, afterWord)) {
			return true
		}
	}
	return false
}

// usualProse is how much of an ordinary paragraph is outside its code spans.
const usualProse = 0.8

// ProseWeight is 1 for an ordinary paragraph, and less for one that is largely code spans.
// A list of names holds many of a question's words, and explains none of them.
func ProseWeight(paragraph string) float64 {
	prose := 0
	for i, part := range strings.Split(paragraph, "`") {
		if i%2 == 0 {
			prose += len(part)
		}
	}
	return min(float64(prose)/float64(max(len(paragraph), 1))/usualProse, 1)
}
