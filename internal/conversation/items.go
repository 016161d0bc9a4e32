package conversation

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/backtrail-dev/backtrail/internal/plain"
)

// itemStart matches the line that opens a labelled item, such as "2. …", "**B)** …" or "### Option 2: …". Its group is the label.
var itemStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:[#*|-]+ ?)*(?:\pL+ ?#?)??\(?\b([1-9A-Ea-e])(?:\*\*)?(?:[.):]\s|[.):]\*\*|[、：）]| [|—–-] )`)
})

// maxItemInList is the length to which each item is cut when a prompt names several.
const maxItemInList = 200

// namedItems returns the items of a reply whose labels are in a prompt, or "".
// It does not say what the prompt wants of them: "skip 2" names an item as "do 2" does.
func namedItems(reply, prompt string) string {
	labels := labelsIn(prompt)
	if len(labels) == 0 {
		return ""
	}
	items := itemsIn(plain.Text(WithoutThinking(reply)))
	var named []string
	for _, label := range labels {
		// In a reply with several lists, a bare label means the last one, and more words may mean any.
		if found := items[label]; len(found) == 1 || len(found) > 1 && isBareLabel(prompt) {
			named = append(named, found[len(found)-1])
		}
	}
	if len(named) > 1 {
		for i, item := range named {
			named[i] = plain.Cut(plain.Line(item), maxItemInList)
		}
	}
	return strings.Join(named, "\n")
}

// itemsIn returns a reply's items by their labels, in upper case. One item alone is no list.
func itemsIn(reply string) map[string][]string {
	starts := itemStart().FindAllStringSubmatchIndex(reply, -1)
	if len(starts) < 2 {
		return nil
	}
	items := map[string][]string{}
	for i, start := range starts {
		end := len(reply)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		label := strings.ToUpper(reply[start[2]:start[3]])
		items[label] = append(items[label], strings.TrimSpace(reply[start[0]:end]))
	}
	return items
}

// labelsIn returns the words of a prompt that are one digit or one letter, in upper case.
func labelsIn(prompt string) (labels []string) {
	words := strings.FieldsFunc(prompt, isLabelBoundary)
	for i, word := range words {
		word = strings.TrimSuffix(word, ".")
		// In many languages "a" and "e" are words too, so a letter counts only as the last word or as a capital after the first.
		isWord := i < len(words)-1 && (i == 0 || word == strings.ToLower(word)) && strings.ContainsFunc(word, unicode.IsLetter)
		label := strings.ToUpper(word)
		if len(label) == 1 && !isWord && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// isLabelBoundary counts a Chinese or Japanese character as one, since those scripts put no space around a number.
func isLabelBoundary(r rune) bool {
	isWide := r > unicode.MaxASCII && !unicode.In(r, unicode.Latin, unicode.Mn)
	return isWide || unicode.IsSpace(r) || strings.ContainsRune(",;:!?()#&+=", r)
}

// isBareLabel reports whether a prompt is only a label, such as "2", "(b)" or "option 2".
func isBareLabel(prompt string) bool {
	label := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(prompt)), "option")
	return len(strings.Trim(label, " #().!")) == 1
}
