// Package source reads the shape of source code in any language: which function a line is in, and which comment is on it.
// It goes by indentation and a few characters, and parses nothing.
package source

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/words"
)

const (
	// maxFunction is how many lines are searched for the start of a function.
	maxFunction = 300
	// maxComment is how many lines of a comment are read on each side.
	maxComment = 8
	// maxLineBytes is how much of a line is compared.
	maxLineBytes = 500
)

var (
	// In nearly any language, a function's name comes before a bracket.
	functionName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\pL_][\pL\d_]*)\(`) })
	anyName      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL_][\pL\d_]*`) })
)

// Heading returns the first line of the outermost function around the line at an index.
// Outside a function it returns the line itself. A comment belongs to the code below it.
func Heading(lines []string, at int) string {
	first, last := max(at-maxFunction, 0), min(at+maxFunction, len(lines)-1)
	for at < last && !isCode(lines[at]) {
		at++
	}
	heading, depth := lines[at], indentOf(lines[at])
	for _, line := range slices.Backward(lines[first:at]) {
		text := strings.TrimSpace(line)
		// A line that begins with a bracket closes the parameters of a function that starts further up.
		if !isCode(line) || indentOf(line) >= depth || strings.HasPrefix(text, ")") {
			continue
		}
		depth = indentOf(line)
		if functionName().MatchString(text) && !strings.HasPrefix(text, "class ") {
			heading = line
		}
	}
	return heading
}

// Comment returns the comment that the line at an index is in, or that is just above it.
func Comment(lines []string, at int) []string {
	isComment := func(i int) bool {
		return 0 <= i && i < len(lines) && !isCode(lines[i]) && strings.TrimSpace(lines[i]) != ""
	}
	first, end := at, at
	for isComment(first-1) && at-first < maxComment {
		first--
	}
	for isComment(end) && end-at < maxComment {
		end++
	}
	return lines[first:end]
}

// isCode is false for a blank line, and for a comment or a decorator as most languages write them.
func isCode(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && !strings.ContainsAny(line[:1], "/#*@-")
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// Name returns the function's name in a heading, or else its first name.
// It returns "" unless the name has several words, since one word is a poor thing to search for.
func Name(heading string) string {
	names := anyName().FindAllString(heading, -1)
	if function := functionName().FindStringSubmatch(heading); function != nil {
		names = function[1:]
	}
	for _, name := range names {
		if words.IsCompound(name) || strings.Contains(strings.Trim(name, "_"), "_") {
			return name
		}
	}
	return ""
}

// Words are the different words of a line, sorted and in lower case. A name is one word, however many parts it has.
type Words []string

// WordsOf returns the words of a line.
func WordsOf(line string) (all Words) {
	for start, end := range words.Tokens(line[:min(len(line), maxLineBytes)]) {
		all = append(all, words.Fold(line[start:end]))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Similarity returns the share of two lines' letters that are in words that both have, since a long name means more than a keyword.
// It is 0 unless they share two words.
func (w Words) Similarity(other Words) float64 {
	var shared Words
	for _, word := range w {
		if slices.Contains(other, word) {
			shared = append(shared, word)
		}
	}
	if len(shared) < 2 {
		return 0
	}
	return shared.letters() / (w.letters() + other.letters() - shared.letters())
}

func (w Words) letters() float64 { return float64(len(strings.Join(w, ""))) }
