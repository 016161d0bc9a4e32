// Package plain makes recorded text safe and short enough to show.
package plain

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/docker/go-units"
)

// Text removes terminal escape sequences and every control character but
// newline and tab. A carriage return becomes a newline.
func Text(text string) string {
	if !strings.ContainsFunc(text, isControl) {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	var out strings.Builder
	skip := 0
	for i, r := range text {
		switch {
		case i < skip:
		case r == '\x1b':
			skip = i + escapeLength(text[i:])
		case r == '\r':
			out.WriteByte('\n')
		case !isControl(r):
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isControl(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || r > 0x2000 && unicode.Is(unicode.Bidi_Control, r))
}

// escapeLength measures the colour, cursor or title sequence at the start of text.
func escapeLength(text string) int {
	text = text[:min(len(text), 512)]
	switch {
	case strings.HasPrefix(text, "\x1b["):
		if end := strings.IndexFunc(text[2:], func(r rune) bool { return r < ' ' || r > '?' }); end >= 0 &&
			text[2+end] >= '@' && text[2+end] <= '~' {
			return end + 3
		}
	case strings.HasPrefix(text, "\x1b]"):
		if end := strings.IndexAny(text[2:], "\a\x1b\n"); end >= 0 && text[2+end] != '\n' {
			return end + 2
		}
	case strings.HasPrefix(text, "\x1b\\"):
		return 2
	}
	return 1
}

// Line returns text as one line, with each run of white space as one space.
func Line(text string) string { return strings.Join(strings.Fields(Text(text)), " ") }

// Units counts UTF-16 code units, the measure in which the client limits a hook's output.
func Units(text string) int {
	count := 0
	for _, r := range text {
		count += utf16.RuneLen(r)
	}
	return count
}

// Cut returns text within limit UTF-16 units, ending in an ellipsis if it was longer.
func Cut(text string, limit int) string {
	count, end := 0, 0
	for i, r := range text {
		if count < limit {
			end = i
		}
		count += utf16.RuneLen(r)
		if count > limit {
			return strings.TrimRight(text[:end], " \n") + "…"
		}
	}
	return text
}

// Age says how long before now something happened, as in "3d ago".
func Age(then, now time.Time) string {
	const day = 24 * time.Hour
	switch age := now.Sub(then); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%dm ago", age/time.Minute)
	case age < day:
		return fmt.Sprintf("%dh ago", age/time.Hour)
	case age < 60*day:
		return fmt.Sprintf("%dd ago", age/day)
	case age < 730*day:
		return fmt.Sprintf("%dmo ago", age/(30*day))
	default:
		return fmt.Sprintf("%dy ago", age/(365*day))
	}
}

// Count returns a number with its noun, as in "1 row" and "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Size returns a number of bytes for reading, as in "1.5 MB".
func Size(bytes int64) string {
	format := "%.1f %s"
	if bytes < 1e6 {
		format = "%.0f %s"
	}
	return units.CustomSize(format, float64(bytes), 1000, []string{"B", "kB", "MB", "GB"})
}

// Ends shortens text to its beginning and its end, where people and agents put what they want.
func Ends(text string, limit int) string {
	if Units(text) <= limit {
		return text
	}
	head := Cut(text, limit*2/3)
	return head + " " + Ending(text, limit-Units(head)-1)
}

// Ending returns at most limit units from the end of text, from the start of a word if there is one.
func Ending(text string, limit int) string {
	letters := []rune(text)
	start := len(letters)
	for ; start > 0 && limit >= utf16.RuneLen(letters[start-1]); start-- {
		limit -= utf16.RuneLen(letters[start-1])
	}
	tail := string(letters[start:])
	if space := strings.IndexAny(tail, " \n"); start > 0 && 0 <= space && space < len(tail)/2 {
		return tail[space+1:]
	}
	return tail
}
