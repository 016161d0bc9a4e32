package redact

import (
	"slices"
	"strings"
)

// WithoutMentions respells each <private> tag that a document only speaks of, as ‹private›, so that it hides nothing.
// That is a tag that stands alone in backticks, and one that never closes. In a text that its user may
// have typed, the second kind must also be in code, since its closing tag may only have been forgotten.
func WithoutMentions(text string, isTyped bool) string {
	const opening, closing = "<private>", "</private>"
	lower := lowerASCII(text)
	var mentions, open []span
	isInCode := map[span]bool{}
	backticks, done := 0, 0
	for at := indexFrom(lower, "private>", 0); at >= 0; at = indexFrom(lower, "private>", at+1) {
		tag := span{end: at + len("private>")}
		isOpening := strings.HasSuffix(lower[:tag.end], opening)
		if !isOpening && !strings.HasSuffix(lower[:tag.end], closing) {
			continue
		}
		tag.start = strings.LastIndexByte(lower[:at], '<')
		// Both a span and a fence open with an odd number of them.
		backticks, done = backticks+strings.Count(lower[done:at], "`"), at
		switch {
		case strings.HasSuffix(lower[:tag.start], "`") && strings.HasPrefix(lower[tag.end:], "`") && backticks%2 == 1:
			mentions = append(mentions, tag)
		case isOpening:
			open, isInCode[tag] = append(open, tag), backticks%2 == 1
		case len(open) > 0:
			open = open[:len(open)-1]
		}
	}
	mentions = append(mentions, slices.DeleteFunc(open, func(tag span) bool { return isTyped && !isInCode[tag] })...)
	slices.SortFunc(mentions, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	done = 0
	for _, tag := range mentions {
		out.WriteString(text[done:tag.start] + "‹" + text[tag.start+1:tag.end-1] + "›")
		done = tag.end
	}
	return out.String() + text[done:]
}

// HasPrivate reports whether a text has a <private> passage.
func HasPrivate(text string) bool { return strings.Contains(lowerASCII(text), "<private>") }
