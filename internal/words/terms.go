package words

import "iter"

// Terms finds the words by which code and prose can be compared. It remembers each token's, since stemming is slow.
type Terms map[string][]string

// NewTerms returns one that has seen nothing.
func NewTerms() Terms { return Terms{} }

// Of yields the stem of each significant word. A camelCase name gives itself as well as its pieces.
func (known Terms) Of(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, end := range Tokens(text) {
			token := text[start:end]
			terms, isKnown := known[token]
			if !isKnown {
				terms = termsOf(token)
				known[token] = terms
			}
			for _, term := range terms {
				if !yield(term) {
					return
				}
			}
		}
	}
}

func termsOf(token string) (terms []string) {
	if IsCompound(token) {
		terms = append(terms, Fold(token))
	}
	for from, to := range Pieces(token) {
		if piece := token[from:to]; len(piece) > 1 && !IsStopWord(piece) {
			terms = append(terms, Stem(piece))
		}
	}
	return terms
}
