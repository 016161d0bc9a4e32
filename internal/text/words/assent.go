package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const assents = " y yes yeah yep yup ya no nope n ok okay k sure please pls go ahead on do it that this continue proceed " +
	"carry keep going resume sounds looks good great fine right lgtm thanks thank you let's lets option both all a b c d " +
	"with the first second third last one again try retry sorry and now then done for up ship fix commit push run apply them "

// IsAssent reports whether a prompt, such as "yes" or "go ahead", means nothing without the one before it.
func IsAssent(prompt string) bool {
	if len(prompt) > 60 {
		return false
	}
	if utf8.RuneCountInString(prompt) <= 4 {
		return true
	}
	said := strings.FieldsFunc(strings.ToLower(prompt), func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
	return !slices.ContainsFunc(said, func(word string) bool { return !strings.Contains(assents, " "+word+" ") })
}
