// Package excerpt picks out what matters in long text: the lines that explain
// a failure, and the head and tail of everything else.
package excerpt

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const maxLine = 300

// Clip returns text within limit bytes. It keeps the head, the tail and the
// error lines between them, and marks each cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const markers = 2 * len("\n[… 1234567890 bytes cut …]\n")
	room := max(limit-markers, 0)
	errors := errorLines(text[len(head(text, room/4)):len(text)-len(tail(text, room/4))], room/2)
	room -= len(errors)
	start, end := head(text, room/2), tail(text, room/2)
	// The head and tail have grown into the room that the error lines left.
	middle := text[len(start) : len(text)-len(end)]
	errors = errorLines(middle, len(errors))
	cut := fmt.Sprintf("\n[… %d bytes cut …]\n", len(middle)-len(errors))
	if errors != "" {
		cut += errors + "[…]\n"
	}
	return strings.TrimSuffix(start, "\n") + cut + end
}

// head returns at most size bytes, ending at a line or a word if one ends nearby.
func head(text string, size int) string {
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	for _, separator := range "\n " {
		if end := strings.LastIndexByte(text[:size], byte(separator)); end >= 0 && size-end < maxLine {
			return text[:end+1]
		}
	}
	return text[:size]
}

func tail(text string, size int) string {
	start := len(text) - size
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	for _, separator := range "\n " {
		if skip := strings.IndexByte(text[start:], byte(separator)); skip >= 0 && skip < min(maxLine, size/2) {
			return text[start+skip+1:]
		}
	}
	return text[start:]
}

// errorLines returns the most significant lines of text that fit in size bytes, in their order.
func errorLines(text string, size int) string {
	var out strings.Builder
	for _, line := range choose(classify(text), size, size) {
		out.WriteString(line.text + "\n")
	}
	return out.String()
}

func shorten(line string) string {
	if len(line) <= maxLine {
		return line
	}
	return strings.TrimSpace(strings.ToValidUTF8(line[:maxLine-len("…")], "")) + "…"
}

// BeforeCut returns a text up to where its middle was left out, or all of it.
func BeforeCut(text string) string {
	head, _, isCut := strings.Cut(text, " bytes cut …]\n")
	if at := strings.LastIndex(head, "\n[… "); isCut && at >= 0 {
		return head[:at]
	}
	return text
}
