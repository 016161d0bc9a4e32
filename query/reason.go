package query

import (
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/passage"
)

// A question for a reason is answered by a paragraph of prose. Code, task lists and logs only repeat its words.
const (
	// A row that is not prose keeps this much of its score.
	notProseWeight = 0.5
	// A paragraph with all of the question's words adds this many times the row's score.
	paragraphWeight = 4
	// maxExplained is how many bytes of a row are searched for such a paragraph.
	maxExplained = 16 << 10
)

func isProse(kind index.Kind) bool {
	return !slices.Contains([]index.Kind{index.Edit, index.Read, index.Command, index.Failure, index.Task}, kind)
}

// favourReasons scores each row again by its paragraph that has the largest share of the query.
func favourReasons(found []*candidate) {
	var passages []passage.Passage[int]
	var owners []*candidate
	for _, c := range found {
		if !isProse(c.Kind) {
			c.score *= notProseWeight
			continue
		}
		for _, paragraph := range markdown.Paragraphs(c.Text) {
			passages = append(passages, passage.Passage[int]{Paragraph: paragraph, Terms: c.termsIn(paragraph)})
			owners = append(owners, c)
		}
	}
	best := map[*candidate]float64{}
	for i, share := range passage.Shares(passages) {
		if c := owners[i]; share > best[c] {
			best[c] = share
			c.reason = passages[i].Text
		}
	}
	for c, share := range best {
		c.score *= 1 + paragraphWeight*share*share
	}
}

// termsIn returns the numbers of the query's terms that occur in a paragraph of the row.
func (c *candidate) termsIn(paragraph markdown.Paragraph) (terms []int) {
	for _, o := range c.found {
		isInside := paragraph.Start <= o.Start && o.End <= paragraph.End
		if isInside && o.term < maxTerms && !slices.Contains(terms, o.term) {
			terms = append(terms, o.term)
		}
	}
	return terms
}
