package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/passage"
	"github.com/backtrail-dev/backtrail/internal/source"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
	"github.com/backtrail-dev/backtrail/internal/words"
	"github.com/backtrail-dev/backtrail/query"
)

// A Passage is a paragraph of a conversation. ID is its row.
type Passage struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// ByUser is set if it is from an answer or a short prompt.
	ByUser bool `json:"by_user,omitempty"`
	// FromReview is set if it is from a comment on a pull request, which the agent read.
	FromReview bool `json:"from_review,omitempty"`
}

const (
	maxPassages = 3
	// These bound what is read to find them.
	maxRowsSearched, maxBytesSearched, maxCommandsSearched = 200, 128 << 10, 40
	// minTerms is how many of the code's words a passage must contain. Fewer may be chance.
	minTerms = 3
	// maxTyped is the longest prompt that counts as typed. A longer one is mostly pasted, or a plan that the agent wrote.
	maxTyped = 800
)

// A termSet has the stems of the words in some code.
type termSet map[string]bool

func termsOf(code []string) termSet {
	terms := termSet{}
	for term := range words.NewTerms().Of(strings.Join(code, "\n")) {
		terms[term] = true
	}
	return terms
}

// termsAround returns the terms of a range of lines, of its neighbours, of its function's first line and of its comment.
func termsAround(texts []string, wanted blame.Range) termSet {
	first := wanted.First - 1
	around := texts[max(first-blame.Neighbours, 0):min(wanted.Last+blame.Neighbours, len(texts))]
	return termsOf(slices.Concat(around, source.Comment(texts, first), []string{source.Heading(texts, first)}))
}

// termsOfEdit returns the terms of the first lines that an edit added.
func termsOfEdit(edit *blame.Edit) termSet {
	const maxLines = 20
	var added []string
	for text := range strings.Lines(edit.Written()) {
		if hash, isRecognisable := lines.OfLine(edit.Path, text); isRecognisable && edit.Added.Has(hash) && len(added) < maxLines {
			added = append(added, text)
		}
	}
	return termsOf(added)
}

// addPassages gives an answer up to limit paragraphs from its session so far, since a reason is often given turns before the edit.
func (x explainer) addPassages(ctx context.Context, answer *Answer, terms termSet, limit int) error {
	if len(terms) < minTerms {
		return nil
	}
	edit := answer.edit.Row
	reviews, err := x.reviewsBefore(ctx, edit)
	if err != nil {
		return err
	}
	said, err := query.Newest(ctx, x.w.Index, query.Filter{
		Session: edit.Session,
		Kinds:   []index.Kind{index.Prompt, index.Answer, index.Plan, index.Message, index.Reply},
		Until:   answer.searchedUntil.Add(time.Millisecond),
	}, maxRowsSearched)
	if err != nil {
		return fmt.Errorf("read the conversation: %w", err)
	}
	said = slices.DeleteFunc(said, func(row index.Row) bool { return row.Rewound && !edit.Rewound })
	answer.Passages = bestPassages(slices.Concat(reviews, said), terms, limit)
	return nil
}

// reviewsBefore returns the commands with which a session read review comments, each with only the comments as its text.
// A user who says "address the comments" gives no reason, and the reviewer did.
func (x explainer) reviewsBefore(ctx context.Context, edit index.Row) (reviews []index.Row, err error) {
	filter := query.Filter{Session: edit.Session, Kinds: []index.Kind{index.Command}, Until: edit.Time.Add(time.Millisecond)}
	commands, err := query.Newest(ctx, x.w.Index, filter, maxCommandsSearched)
	if err != nil {
		return nil, fmt.Errorf("read the session's commands: %w", err)
	}
	for _, row := range commands {
		if comments := toolchain.ReviewComments(row.Command, row.Output()); len(comments) > 0 {
			row.Text = strings.Join(comments, "\n\n")
			reviews = append(reviews, row)
		}
	}
	return reviews, nil
}

// bestPassages returns up to limit paragraphs of rows, the closest to the terms first.
func bestPassages(rows []index.Row, terms termSet, limit int) (best []Passage) {
	candidates, passages := paragraphsOf(rows, terms)
	shares := passage.Shares(candidates)
	var ranked []int
	for i, candidate := range candidates {
		if len(candidate.Terms) >= minTerms && shares[i] > 0 {
			ranked = append(ranked, i)
		}
	}
	// Rows are newest first. Of two equals the older wins, since a reason is given when a thing first comes up.
	slices.SortFunc(ranked, func(a, b int) int { return cmp.Or(cmp.Compare(shares[b], shares[a]), b-a) })
	// An agent says a thing as a plan, as it works and in its reply. The same terms mean the same thing.
	seen := map[string]bool{}
	for _, i := range ranked {
		if 2*shares[i] < shares[ranked[0]] {
			// Beside the best passage, this one is noise.
			break
		}
		key := strings.Join(slices.Sorted(slices.Values(candidates[i].Terms)), " ")
		if len(best) < limit && !seen[key] {
			best = append(best, passages[i])
		}
		seen[key] = true
	}
	return best
}

// paragraphsOf returns each paragraph of rows twice: as the ranker takes it, and as an answer shows it.
func paragraphsOf(rows []index.Row, terms termSet) (candidates []passage.Passage[string], passages []Passage) {
	stems := words.NewTerms()
	bytesRead := 0
	for _, row := range rows {
		bytesRead += len(row.Text)
		if bytesRead > maxBytesSearched {
			break
		}
		isTyped := row.Kind == index.Answer || conversation.IsPrompt(row) && len(row.Text) <= maxTyped
		for _, paragraph := range markdown.Paragraphs(proseOf(row)) {
			// A message that ends in a colon leads into the tool call after it.
			paragraph.IsCaption = paragraph.IsCaption || strings.HasSuffix(paragraph.Text, ":")
			candidate := passage.Passage[string]{Paragraph: paragraph}
			for term := range stems.Of(paragraph.Text) {
				if terms[term] && !slices.Contains(candidate.Terms, term) {
					candidate.Terms = append(candidate.Terms, term)
				}
			}
			candidates = append(candidates, candidate)
			passages = append(passages, Passage{ID: row.ID, Text: paragraph.Text, ByUser: isTyped, FromReview: row.Kind == index.Command})
		}
	}
	return candidates, passages
}

// proseOf drops the end of a row whose middle was cut out, since a code fence may have been cut with it.
func proseOf(row index.Row) string {
	text := conversation.WithoutThinking(row.Text)
	if strings.Contains(text, "```") {
		return excerpt.BeforeCut(text)
	}
	return text
}
