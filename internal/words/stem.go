package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	porter "github.com/blevesearch/go-porterstemmer"
	"golang.org/x/text/unicode/norm"
)

// Stem does to a token what the tokenizer does: it folds case and accents, and strips English endings.
func Stem(token string) string {
	token = Fold(token)
	if len(token) < 3 || len(token) > 64 {
		return token
	}
	return string(porter.StemWithoutLowerCasing([]rune(token)))
}

// Fold puts a token in lower case, without the accents of Latin letters.
func Fold(token string) string {
	token = strings.ToLower(token)
	if !strings.ContainsFunc(token, func(r rune) bool { return r >= utf8.RuneSelf && unicode.In(r, unicode.Latin, unicode.Inherited) }) {
		return token
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(token))
}

// IsStopWord reports whether an English word is too common to say what a text is about.
func IsStopWord(word string) bool {
	_, found := slices.BinarySearch(stopWords, strings.ToLower(word))
	return found
}

// stopWords is sorted, for a binary search.
var stopWords = []string{
	"a", "about", "after", "again", "all", "also", "am", "an", "and", "any", "are", "as", "at", "be", "because", "been",
	"before", "being", "both", "but", "by", "can", "can't", "could", "did", "didn't", "do", "does", "doesn't", "doing",
	"don't", "during", "each", "for", "from", "had", "has", "have", "having", "he", "her", "here", "hers", "him", "his",
	"how", "i", "i'm", "i've", "if", "in", "into", "is", "isn't", "it", "its", "just", "let", "me", "might", "more",
	"most", "my", "no", "nor", "not", "of", "on", "once", "only", "or", "other", "our", "own", "same", "she", "should",
	"so", "some", "such", "than", "that", "the", "their", "them", "then", "there", "these", "they", "this", "those", "to",
	"too", "us", "very", "was", "wasn't", "we", "we're", "were", "what", "when", "where", "which", "while", "who", "whom",
	"whose", "why", "will", "with", "won't", "would", "you", "your",
}
