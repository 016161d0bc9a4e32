package history

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
	"github.com/backtrail-dev/backtrail/internal/words"
	"github.com/backtrail-dev/backtrail/query"
)

// A Passage is a paragraph of a conversation. ID is its row.
type Passage struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// ByUser is set if it is from something short that the user typed.
	ByUser bool `json:"by_user,omitempty"`
	// FromReview is set if it is from a comment on a pull request, which the agent read.
	FromReview bool `json:"from_review,omitempty"`
}

const (
	// maxPassages is how many an answer has. maxSearched and maxSearchedBytes bound what is read to find them.
	maxPassages, maxSearched, maxSearchedBytes = 3, 200, 128 << 10
	// maxCommands is how many are looked through for review comments.
	maxCommands = 40
	// A paragraph longer than longPassage is taken item by item, and one shorter than shortPassage says too little.
	shortPassage, longPassage = 50, 400
	// A passage must hold leastTerms, and have leastScore and leastShare of the best one's.
	leastTerms, leastScore, leastShare = 3, 3.0, 0.5
	// What was said in the edit's own turn counts for more, and so does a passage that gives a reason.
	ownTurnWeight, reasonWeight = 1.3, 1.5
	// So do the user's own words in other turns, which the agent then repeats at more length.
	typedWeight = 1.6
)

// A candidate is a passage with the subject's terms that it holds.
type candidate struct {
	Passage
	terms []string
	score float64
}

// passagesOn returns what a conversation had said about a subject by the end of an edit's turn, the closest first.
// The reason for a line is often given turns before it is written.
func (t *tracer) passagesOn(s *subject, edit index.Row, turn Turn) ([]Passage, error) {
	rows, err := t.saidUntil(edit, turn.ended)
	reviews, reviewErr := t.reviewsBefore(edit)
	return best(s.candidatesIn(slices.Concat(reviews, rows), turn.began)), cmp.Or(err, reviewErr)
}

// reviewsBefore returns the commands with which a session read review comments, each with only those as its text.
// A user who says "address the comments" gives no reason, and the reviewer did.
func (t *tracer) reviewsBefore(edit index.Row) (reviews []index.Row, err error) {
	ran := query.Filter{Session: edit.Session, Kinds: []index.Kind{index.Command}, Until: edit.Time.Add(time.Millisecond)}
	rows, err := query.Newest(t.ctx, t.w.Index, ran, maxCommands)
	for _, row := range rows {
		if comments := toolchain.ReviewComments(row.Command, row.Output()); len(comments) > 0 {
			row.Text = strings.Join(comments, "\n\n")
			reviews = append(reviews, row)
		}
	}
	return reviews, err
}

// saidUntil returns the last things that were said in an edit's session by some time, newest first.
func (t *tracer) saidUntil(edit index.Row, until time.Time) ([]index.Row, error) {
	said := query.Filter{Session: edit.Session, Kinds: spoken, Until: until.Add(time.Millisecond)}
	rows, err := query.Newest(t.ctx, t.w.Index, said, maxSearched)
	return slices.DeleteFunc(rows, func(row index.Row) bool { return row.Rewound && !edit.Rewound }), err
}

// candidatesIn scores the passages of some rows. began is when the turn that wrote the subject did, if they reach into it.
func (s *subject) candidatesIn(rows []index.Row, began time.Time) (candidates []candidate) {
	holding, terms, read := map[string]int{}, words.NewTerms(), 0
	for _, row := range rows {
		if read += len(row.Text); read > maxSearchedBytes {
			break
		}
		isOwnTurn := !began.IsZero() && !row.Time.Before(began)
		for _, text := range passagesIn(row.Text) {
			passage := Passage{ID: row.ID, Text: text, ByUser: isTyped(row), FromReview: row.Kind == index.Command}
			c := candidate{Passage: passage, score: worth(text, isOwnTurn)}
			if c.ByUser && !isOwnTurn {
				c.score *= typedWeight
			}
			for term := range terms.Of(text) {
				if s.weights[term] > 0 && !slices.Contains(c.terms, term) {
					c.terms = append(c.terms, term)
					holding[term]++
				}
			}
			candidates = append(candidates, c)
		}
	}
	for i, c := range candidates {
		sum := 0.0
		for _, term := range c.terms {
			// The fewer passages hold a term, the more it tells. A short conversation is too small a sample for that.
			sum += s.weights[term] * math.Log(1+float64(max(len(candidates), 50))/float64(holding[term]+1))
		}
		candidates[i].score *= sum
	}
	return candidates
}

// isTyped reports whether a row is the user's own words. A long prompt is mostly pasted, or a plan that the agent wrote.
func isTyped(row index.Row) bool {
	return row.Kind == index.Answer || row.Kind == index.Prompt && row.Agent == "" && len(row.Text) <= 2*longPassage
}

func passagesIn(text string) (passages []string) {
	if strings.Contains(text, "```") {
		// Past a cut there is no telling code from prose.
		text = excerpt.BeforeCut(text)
	}
	for _, paragraph := range markdown.Paragraphs(words.Aloud(text)) {
		for i, line := range strings.Split(paragraph, "\n") {
			last := len(passages) - 1
			isSubItem := strings.HasPrefix(line, " ")
			if i > 0 && (len(paragraph) <= longPassage || isSubItem && len(passages[last])+len(line) <= longPassage) {
				passages[last] += "\n" + line
			} else {
				passages = append(passages, strings.TrimSpace(line))
			}
		}
	}
	return slices.DeleteFunc(passages, func(passage string) bool { return len(passage) < shortPassage })
}

// worth is what a passage counts for, whatever the subject. A long one holds many terms by chance.
func worth(passage string, isOwnTurn bool) float64 {
	worth := 1 / math.Sqrt(max(float64(len(passage))/(longPassage/2), 1))
	worth *= words.ProseWeight(passage)
	if isOwnTurn {
		worth *= ownTurnWeight
	}
	// "Now let me update the parser" has the code's words, and tells nothing that the code does not.
	// Nor does a reason for looking at something, or a sentence that leads into a block of code.
	lead, isLeadIn := strings.CutSuffix(passage, "[code]")
	switch {
	case words.OnlyAnnounces(lead) && (isLeadIn || words.OnlyLooks(lead) || !words.GivesReason(lead)):
		return 0
	case words.GivesReason(passage):
		return worth * reasonWeight
	}
	return worth
}

func best(candidates []candidate) (passages []Passage) {
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return len(c.terms) < leastTerms || c.score < leastScore })
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	told := map[string]bool{}
	for _, c := range candidates {
		if len(passages) == maxPassages || c.score < leastShare*candidates[0].score {
			break
		}
		// Agents say a thing as a plan, as they do it and in their summary. The same terms mean that it is told already.
		slices.Sort(c.terms)
		if key := strings.Join(c.terms, " "); !told[key] {
			passages, told[key] = append(passages, c.Passage), true
		}
	}
	return passages
}
