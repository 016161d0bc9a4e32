package markdown

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/plain"
)

// Prose makes one line of some markdown, to be read at a glance.
func Prose(recorded string) string {
	lines := strings.Split(Outline(recorded), "\n")
	for i, line := range lines[:len(lines)-1] {
		// A table's rows would run together.
		if strings.Contains(line, " · ") {
			lines[i] += ";"
		}
	}
	return plain.Line(strings.Join(lines, "\n"))
}

// Outline returns the lines of all [Paragraphs]. If there is only code, it returns that.
func Outline(recorded string) string {
	return cmp.Or(strings.Join(Paragraphs(recorded), "\n"), plain.Line(recorded))
}

// Paragraphs returns what some markdown says, without its code blocks and marks. A heading or a lead-in stays
// with what follows it. Within a paragraph, each item of a list and each row of a table has a line,
// which is indented if the item is within another.
func Paragraphs(recorded string) (paragraphs []string) {
	var current string
	inCode := false
	for line := range strings.Lines(plain.Text(recorded)) {
		text := strings.TrimSpace(line)
		isFence := strings.HasPrefix(text, "```")
		inCode = inCode != isFence
		switch {
		case isFence && strings.HasSuffix(current, ":"):
			// This led into the code, and must not seem to lead into what comes next.
			current += " [code]"
		case isFence, inCode, text != "" && strings.Trim(text, "|-: ") == "":
		case text == "" || isHeading(text):
			if current != "" && !strings.HasSuffix(current, ":") {
				paragraphs, current = append(paragraphs, current), ""
			}
			current = extend(current, " ", unmarked(text))
		case isItem(text) && line[0] == ' ':
			current = extend(current, "\n  ", unmarked(text))
		case isItem(text):
			current = extend(current, "\n", unmarked(text))
		default:
			current = extend(current, " ", unmarked(text))
		}
	}
	if current != "" {
		paragraphs = append(paragraphs, current)
	}
	return paragraphs
}

func extend(text, separator, more string) string {
	if text == "" || more == "" {
		return text + more
	}
	return text + separator + more
}

func isHeading(line string) bool {
	return strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
}

// isItem holds for a list's item and a table's row.
func isItem(line string) bool {
	marker, _, _ := strings.Cut(line, " ")
	afterNumber := strings.TrimLeft(marker, "0123456789")
	return line[0] == '|' || marker == "-" || marker == "*" || marker == "+" || afterNumber != marker && (afterNumber == "." || afterNumber == ")")
}

// unmarked returns a line without the marks of a heading, of a table's row and of bold text, and without a summary's lead.
func unmarked(line string) string {
	if strings.Contains(line, "**") {
		line = bold().ReplaceAllString(line, "$1$2")
	}
	switch {
	case isHeading(line):
		line = strings.TrimRight(strings.TrimLeft(line, "#"), ":") + ":"
	case strings.HasPrefix(line, "|"):
		line = strings.ReplaceAll(strings.Trim(line, "|"), " | ", " · ")
	}
	line = strings.Join(strings.Fields(line), " ")
	if strings.HasSuffix(line, ":") {
		return summaryLead().ReplaceAllString(line, "")
	}
	return line
}

// summaryLead matches the words with which agents open a summary, and which say nothing else.
var summaryLead = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:(?:^| )(?:here's|here is|let me)[\w ]{1,24}summar[\w ]*|^summary(?: of(?: the| all)? changes)?|^changes made):$`)
})

// bold leaves alone the stars of code, as in a ** b or src/**/*.go.
var bold = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[\s(])\*\*([^\s*/][^*\n]*)\*\*`) })
