package lines

import (
	"strings"
	"unicode"
)

// minWrapped is the fewest letters and digits of a line that a formatter may have broken up. Fewer can be part of any other line.
const minWrapped = 20

// Texts are some files, in which lines are found wherever a formatter has put the line breaks.
type Texts struct {
	lines    Set
	squeezed map[string]string
}

// NewTexts takes the files' contents by their paths.
func NewTexts(files map[string][]byte) Texts {
	t := Texts{squeezed: map[string]string{}}
	for path, text := range files {
		t.lines = append(t.lines, OfEdit(path, "", string(text))...)
		t.squeezed[path] = lettersAndDigits(string(text))
	}
	t.lines = t.lines.Sorted()
	return t
}

// Find returns those of the lines that an edit added to a file which the file has. written is the edit's text.
func (t Texts) Find(added Set, path, written string) Set {
	found := added.Filter(t.lines.Has)
	if len(found) == len(added) || t.squeezed[path] == "" {
		return found
	}
	for text := range strings.Lines(written) {
		line, _ := OfLine(path, text)
		if !added.Has(line) || t.lines.Has(line) {
			continue
		}
		if squeezed := lettersAndDigits(text); len(squeezed) >= minWrapped && strings.Contains(t.squeezed[path], squeezed) {
			found = append(found, line)
		}
	}
	return found.Sorted()
}

func lettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}
