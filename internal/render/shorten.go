package render

import (
	"strings"

	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/words"
)

// glance returns the start of an agent's report on one line, from where it says more than that all is well.
func glance(report string, limit int) string {
	// Code and marks are dropped, so more is read than is shown.
	return plain.Cut(words.WithoutAllClear(markdown.Prose(plain.Cut(report, 16*limit))), limit)
}

// request returns a prompt as it was typed, with any code in it. One that hands over a document is laid out as that.
func request(prompt string) string {
	if words.Gist(prompt) != prompt {
		return markdown.Outline(prompt)
	}
	return plain.Line(prompt)
}

// asked gives a request the most room. A plan begins with its reasons, and a person often says what is wanted after pasting something.
func asked(prompt string, limit int) string {
	if words.Gist(prompt) != prompt {
		return shorten(request(prompt), limit*2)
	}
	return ends(request(prompt), limit*2)
}

// aside returns a lesser request on one line, in half the room.
func aside(prompt string, limit int) string { return shorten(plain.Line(request(prompt)), limit/2) }

// ends leaves out the middle of a long text. An offer begins with what is offered, and ends by asking.
func ends(text string, limit int) string {
	if plain.Units(text) <= limit*4/3 {
		return text
	}
	return strings.TrimSuffix(shorten(text, limit*2/3), " …") + "\n…" + plain.Ending(text, limit/3)
}

// shorten cuts a text to about limit, and where it can at the end of a line or a sentence.
func shorten(text string, limit int) string {
	most := plain.Cut(text, limit*4/3)
	if most == text {
		return text
	}
	for _, end := range []string{"\n", ". ", " "} {
		if at := strings.LastIndex(most, end); at > len(most)/2 {
			return strings.TrimSpace(most[:at+1]) + " …"
		}
	}
	return most
}
