// Package passage scores paragraphs by how much of a question's words they contain.
// Search uses it for a question that asks why, and the why command for the words of some code.
package passage

import (
	"math"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/markdown"
)

// A Passage is a paragraph, with the question's terms that it contains. No term is listed twice.
type Passage[Term comparable] struct {
	markdown.Paragraph
	Terms []Term
}

// Shares returns for each passage its share of the question, from 0 to 1.
// A term counts for more the fewer passages contain it, and not at all if none does.
func Shares[Term comparable](passages []Passage[Term]) []float64 {
	containing := map[Term]int{}
	var terms []Term
	for _, passage := range passages {
		for _, term := range passage.Terms {
			if containing[term] == 0 {
				terms = append(terms, term)
			}
			containing[term]++
		}
	}
	weightOf := func(some []Term) (sum float64) {
		for _, term := range some {
			sum += math.Log(1 + float64(len(passages))/float64(containing[term]))
		}
		return sum
	}
	whole := weightOf(terms)
	shares := make([]float64, len(passages))
	for i, passage := range passages {
		if len(passage.Terms) > 0 && !passage.IsCaption {
			shares[i] = weightOf(passage.Terms) / whole * lengthWeight(passage.Text) * proseWeight(passage.Text)
		}
	}
	return shares
}

// lengthWeight lowers a long paragraph, which contains many words by chance.
func lengthWeight(text string) float64 {
	return 1 / math.Sqrt(max(float64(len(text))/markdown.MaxParagraph, 1))
}

// usualProse is the share of an ordinary paragraph that is outside its code spans.
const usualProse = 0.8

// proseWeight lowers a list of names, which contains many of a question's words and explains none.
func proseWeight(text string) float64 {
	prose := 0
	for i, part := range strings.Split(text, "`") {
		if i%2 == 0 {
			prose += len(part)
		}
	}
	return min(float64(prose)/float64(max(len(text), 1))/usualProse, 1)
}
