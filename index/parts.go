package index

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/backtrail-dev/backtrail/internal/words"
)

// partsGap is a letter that is no word, so a phrase cannot run from one identifier into the next.
const partsGap = " \u01C1 "

// parts returns the spellings that the tokenizer would not find in text. They
// go in a column of their own, so the stored text stays exactly as it was.
//
// A line with CJK, decomposed letters or a name such as C++ is repeated whole, so that a phrase
// can still run across it. Elsewhere each identifier is split once.
func parts(text string) string {
	var out strings.Builder
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		if composed := norm.NFC.String(line); composed != line || words.NeedsSplit(line) {
			out.WriteString(words.Split(composed))
			continue
		}
		for start, end := range words.Tokens(line) {
			token := line[start:end]
			if words.IsCompound(token) && !seen[token] {
				seen[token] = true
				out.WriteString(words.Split(token))
				out.WriteString(partsGap)
			}
		}
	}
	return out.String()
}
