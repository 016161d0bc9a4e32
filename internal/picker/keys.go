package picker

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// An outcome is what the user has decided so far.
type outcome int

const (
	undecided outcome = iota
	chosen
	cancelled
)

// A state is what the keys change.
type state struct {
	words string
	// place is that of the selected session. It may be out of range until the list is drawn.
	place   int
	outcome outcome
	// isPasting is set between the marks that a terminal puts around pasted text, which holds no keys.
	isPasting bool
}

const (
	escape               = "\x1b"
	pasteStart, pasteEnd = escape + "[200~", escape + "[201~"
	page                 = 10
)

var escapeSequence = regexp.MustCompile(`^\x1b(\[[0-?]*[ -/]*[@-~]|O.|[^\x1b\[O])`)

// nextKey returns the first key in some input, or "" if only part of it has come.
func nextKey(input string) string {
	if key := escapeSequence.FindString(input); key != "" {
		return key
	}
	if strings.HasPrefix(input, escape+"[") || input == escape+"O" || !utf8.FullRuneInString(input) {
		return ""
	}
	_, size := utf8.DecodeRuneInString(input)
	return input[:size]
}

func (s *state) press(key string) {
	letter, _ := utf8.DecodeRuneInString(key)
	switch {
	case key == pasteStart || key == pasteEnd:
		s.isPasting = key == pasteStart
	case !unicode.IsControl(letter) && letter != utf8.RuneError:
		s.setWords(s.words + key)
	case !s.isPasting:
		s.control(key)
	case unicode.IsSpace(letter):
		s.setWords(s.words + " ")
	}
}

// control follows the keys of readline and fzf.
func (s *state) control(key string) {
	switch key {
	case "\r", "\n":
		s.outcome = chosen
	case escape, ctrl('C'), ctrl('D'), ctrl('G'):
		s.outcome = cancelled
	case escape + "[A", escape + "OA", ctrl('P'):
		s.place--
	case escape + "[B", escape + "OB", ctrl('N'):
		s.place++
	case escape + "[5~":
		s.place -= page
	case escape + "[6~":
		s.place += page
	case "\x7f", ctrl('H'):
		s.setWords(withoutLastLetter(s.words))
	case ctrl('W'):
		s.setWords(s.words[:strings.LastIndex(strings.TrimRight(s.words, " "), " ")+1])
	case ctrl('U'):
		s.setWords("")
	}
	s.place = max(s.place, 0)
}

func ctrl(letter rune) string { return string(letter - 'A' + 1) }

func (s *state) setWords(words string) { s.words, s.place = words, 0 }

func withoutLastLetter(text string) string {
	last := 0
	for letters := uniseg.NewGraphemes(text); letters.Next(); {
		last, _ = letters.Positions()
	}
	return text[:last]
}

// query takes a word that is still being typed for the beginning of one.
func (s *state) query() string {
	if last, _ := utf8.DecodeLastRuneInString(s.words); unicode.IsLetter(last) || unicode.IsDigit(last) {
		return s.words + "*"
	}
	return s.words
}
