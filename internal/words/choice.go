package words

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/backtrail-dev/backtrail/internal/plain"
)

// optionStart matches the line that opens an option in a reply: "2. …", "**B)** …" or "### Option 2: …".
var optionStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:[#*|-]+ ?)*(?:\pL+ ?#?)??\(?\b([1-9A-Ea-e])(?:\*\*)?(?:[.):]\s|[.):]\*\*|[、：）]| [|—–-] )`)
})

// ordinals name options in words.
var ordinals = map[string]string{"first": "1", "second": "2", "third": "3", "fourth": "4"}

// maxChoice is the longest prompt that is taken for a choice.
const maxChoice = 80

// Chosen returns the options in the agent's reply that the user's next prompt names, or "".
func Chosen(reply, prompt string) string {
	if len(prompt) > maxChoice {
		return ""
	}
	text := plain.Text(reply)
	starts := optionStart().FindAllStringSubmatchIndex(text, -1)
	label := func(i int) string { return strings.ToUpper(text[starts[i][2]:starts[i][3]]) }
	var chosen []string
	for _, name := range namedOptions(prompt) {
		var named []string
		for i, start := range starts {
			end := len(text)
			if i+1 < len(starts) {
				end = starts[i+1][0]
			}
			if label(i) == name && len(starts) > 1 {
				named = append(named, strings.TrimSpace(text[start[0]:end]))
			}
		}
		// A reply may hold several lists. A bare choice means the last, and more words may mean any.
		if len(named) == 1 || len(named) > 1 && len(prompt) <= maxChoice/3 {
			chosen = append(chosen, named[len(named)-1])
		}
	}
	if len(chosen) > 1 {
		for i, option := range chosen {
			chosen[i] = plain.Cut(plain.Line(option), 200)
		}
	}
	return strings.Join(chosen, "\n")
}

func namedOptions(prompt string) (names []string) {
	said := strings.FieldsFunc(prompt, func(r rune) bool { return r > unicode.MaxASCII || strings.ContainsRune(" \n,;:!?()#&+=", r) })
	turnsDown := func(word string) bool {
		return strings.Contains(" skip except not don't ignore without drop ", " "+strings.ToLower(word)+" ")
	}
	isTurnedDown := false
	for i, word := range said {
		word = strings.TrimSuffix(word, ".")
		// In "skip 2 and do 3", and in "don't do 2", the second option is named and not chosen.
		if turnsDown(word) {
			isTurnedDown = true
		} else if i > 0 && !turnsDown(said[i-1]) && strings.Contains(" do use go take fix ", " "+strings.ToLower(word)+" ") {
			isTurnedDown = false
		}
		// "a" is a word as well, unless nothing follows it.
		isArticle := strings.EqualFold(word, "a") && i < len(said)-1 && (word == "a" || i == 0)
		name := cmp.Or(ordinals[word], strings.ToUpper(word))
		isAdverb := word == "first" && (i == 0 || said[i-1] != "the")
		if len(name) == 1 && !isArticle && !isAdverb && !isTurnedDown && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
