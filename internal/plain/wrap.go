package plain

import (
	"strings"
	"unicode/utf8"
)

// Wrap breaks a line at spaces, to fit a width above zero. What the reader may want to copy stays whole:
// a long word, a command in backticks, and a line that is indented.
func Wrap(line string, width int) string {
	if width <= 0 || strings.HasPrefix(line, " ") {
		return line
	}
	var wrapped strings.Builder
	column := 0
	for i, piece := range pieces(line) {
		size := utf8.RuneCountInString(piece)
		switch {
		case i == 0:
		case column+1+size > width:
			wrapped.WriteByte('\n')
			column = 0
		default:
			wrapped.WriteByte(' ')
			column++
		}
		wrapped.WriteString(piece)
		column += size
	}
	return wrapped.String()
}

// pieces splits a line at the spaces outside backticks.
func pieces(line string) (found []string) {
	for word := range strings.SplitSeq(line, " ") {
		if last := len(found) - 1; last >= 0 && strings.Count(found[last], "`")%2 == 1 {
			found[last] += " " + word
		} else {
			found = append(found, word)
		}
	}
	return found
}
