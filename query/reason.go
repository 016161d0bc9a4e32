package query

import (
	"math"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/words"
)

// A question for a reason is answered by a paragraph of prose. Code, lists of tasks and logs only repeat its words.
const (
	// A row that is not prose keeps this much of its score.
	notProseWeight = 0.5
	// A paragraph with all of the question's words and a reason adds this many times the row's score.
	explainingWeight = 4
	// One that counts for less than this share of them is not about the question.
	leastShare = 0.15
	// maxExplained is how much of a row is read for it.
	maxExplained = 16 << 10
	// One without a word such as "because" counts for this much, and for this much of that if it only announces a step.
	plainParagraph, announcement = 0.5, 0.5
	// reasonBytes is how much of such a paragraph is shown. A longer one holds words by chance, and counts for less.
	reasonBytes = 400
	// longLead is the length at which what stands before a block of code is more than its caption.
	longLead = 120
)

func isProse(kind index.Kind) bool {
	return !slices.Contains([]index.Kind{index.Edit, index.Read, index.Command, index.Failure, index.Task}, kind)
}

// favourReasons scores rows again by their paragraph that holds most of the query.
func favourReasons(found []*candidate) {
	weights := termWeights(found)
	for _, c := range found {
		if !isProse(c.Kind) {
			c.score *= notProseWeight
		} else if paragraph, share := c.closestParagraph(weights); share >= leastShare {
			c.reason = paragraph
			c.score *= 1 + explainingWeight*share*share
		}
	}
}

func (c *candidate) closestParagraph(weights [maxTerms]float64) (best Span, most float64) {
	for _, paragraph := range proseParagraphs(c.Text) {
		share := c.weightWithin(paragraph, weights) / math.Sqrt(max(float64(paragraph.End-paragraph.Start)/reasonBytes, 1))
		if share > most {
			share *= explanatory(c.Text[paragraph.Start:paragraph.End])
		}
		if share > most {
			best, most = paragraph, share
		}
	}
	return best, most
}

// explanatory says how much a paragraph reads as an explanation, up to 1.
func explanatory(paragraph string) float64 {
	weight := words.ProseWeight(paragraph)
	switch {
	case words.GivesReason(paragraph):
		return weight
	case words.OnlyAnnounces(paragraph):
		return weight * plainParagraph * announcement
	}
	return weight * plainParagraph
}

// termWeights gives each term its share of the query: the larger, the fewer of the rows hold it.
func termWeights(found []*candidate) (weights [maxTerms]float64) {
	total := 0.0
	for term := range weights {
		holding := 0
		for _, c := range found {
			holding += int(c.held >> term & 1)
		}
		if holding > 0 {
			weights[term] = math.Log(1 + float64(len(found))/float64(holding))
			total += weights[term]
		}
	}
	for term, weight := range weights {
		if weight > 0 {
			weights[term] /= total
		}
	}
	return weights
}

// weightWithin adds up the terms that stand in a part of the row, each once.
func (c *candidate) weightWithin(part Span, weights [maxTerms]float64) (sum float64) {
	for _, o := range c.found {
		if part.Start <= o.Start && o.End <= part.End && o.term < maxTerms {
			sum, weights[o.term] = sum+weights[o.term], 0
		}
	}
	return sum
}

// proseParagraphs returns where the paragraphs are, outside code blocks. A heading or a lead-in is part of the next.
func proseParagraphs(text string) (paragraphs []Span) {
	at, start, inCode, leadsOn := 0, 0, false, false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		isFence := strings.HasPrefix(trimmed, "```")
		if isFence || inCode || trimmed == "" && !leadsOn {
			// What only leads into code says nothing without it.
			if at > start && (!leadsOn || at-start > longLead) {
				paragraphs = append(paragraphs, Span{start, at})
			}
			start = at + len(line)
		}
		if trimmed != "" {
			leadsOn = strings.HasPrefix(trimmed, "#") || strings.HasSuffix(strings.TrimRight(trimmed, "*"), ":")
		}
		at, inCode = at+len(line), inCode != isFence
	}
	if at > start {
		paragraphs = append(paragraphs, Span{start, at})
	}
	return paragraphs
}
