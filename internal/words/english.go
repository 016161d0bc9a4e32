package words

import (
	_ "embed"
	"strings"
)

//go:embed english.txt
var english string

// IsEnglish reports whether a dictionary has a word, which must be in small letters. It knows only those of five letters or more.
func IsEnglish(word string) bool {
	return strings.HasPrefix(english, word+"\n") || strings.Contains(english, "\n"+word+"\n")
}
