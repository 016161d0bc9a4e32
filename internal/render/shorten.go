package render

import (
	"strings"

	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// opening returns the start of an agent's reply on one line, from where it says more than that all is well.
func opening(reply string, limit int) string {
	// Code and markup are dropped, so more is read than is shown.
	return plain.Cut(WithoutAllClear(markdown.Prose(plain.Cut(reply, 16*limit))), limit)
}

// closing returns the end of an agent's reply on one line. That is where it asks or offers something.
func closing(reply string, limit int) string {
	line := markdown.Prose(reply)
	if plain.Units(line) <= limit {
		return line
	}
	return "…" + plain.Ending(line, limit)
}

// isDocument reports whether a prompt hands over a document, such as a plan.
func isDocument(prompt string) bool { return conversation.Headline(prompt) != prompt }

// fullRequest gives a request twice the room of other quotations. A document begins with its reasons,
// and a person often says what is wanted after pasting something.
func fullRequest(prompt string, limit int) string {
	if isDocument(prompt) {
		return shorten(markdown.Outline(prompt), limit*2)
	}
	return bothEnds(plain.Line(prompt), limit*2)
}

// briefRequest returns a request on one line, in half the room.
func briefRequest(prompt string, limit int) string {
	if isDocument(prompt) {
		prompt = markdown.Outline(prompt)
	}
	return shorten(plain.Line(prompt), limit/2)
}

// bothEnds leaves out the middle of a long text. An offer begins with what is offered, and ends by asking.
func bothEnds(text string, limit int) string {
	if plain.Units(text) <= limit*4/3 {
		return text
	}
	return strings.TrimSuffix(shorten(text, limit*2/3), " …") + "\n…" + plain.Ending(text, limit/3)
}

// shorten cuts a text to about limit, and where it can at the end of a line or a sentence.
func shorten(text string, limit int) string {
	cut := plain.Cut(text, limit*4/3)
	if cut == text {
		return text
	}
	for _, end := range []string{"\n", ". ", " "} {
		if at := strings.LastIndex(cut, end); at > len(cut)/2 {
			return strings.TrimSpace(cut[:at+1]) + " …"
		}
	}
	return cut
}
