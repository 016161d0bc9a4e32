package trace

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/text/markdown"
	"github.com/backtrail-dev/backtrail/internal/text/words"
	"github.com/backtrail-dev/backtrail/query"
)

// A Passage is a paragraph of a conversation. ID is its row.
type Passage struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

const (
	// maxPassages is how many an answer has. maxSearched and maxSearchedBytes bound what is read to find them.
	maxPassages, maxSearched, maxSearchedBytes = 3, 200, 128 << 10
	// A paragraph longer than longPassage is taken item by item, and one shorter than shortPassage says too little.
	shortPassage, longPassage = 50, 400
	// A passage must hold leastTerms, and have leastScore and leastShare of the best one's.
	leastTerms, leastScore, leastShare = 3, 3.0, 0.5
	// What was said in the edit's own turn counts for more, and so does a passage that gives a reason.
	ownTurnWeight, reasonWeight = 1.3, 1.5
	// The terms around the lines count for less than their own.
	nearWeight = 0.6
)

// A subject is what some code is about: the terms in it, each with its weight.
type subject map[string]float64

// subjectOf weighs the terms of a file's lines from one number to another, and less so those of their neighbours.
// A term that fills the file, as keywords do, says little about these lines.
func subjectOf(texts []string, from, to int) subject {
	s, terms := subject{}, words.NewTerms()
	for number := max(from-neighbours, 1); number <= min(to+neighbours, len(texts)); number++ {
		weight := nearWeight
		if from <= number && number <= to {
			weight = 1
		}
		for term := range terms.Of(texts[number-1]) {
			s[term] = max(s[term], weight)
		}
	}
	const reach = 300
	// A conversation calls code by the name of its function.
	for term := range terms.Of(heading(texts[max(from-reach, 0):from])) {
		s[term] = max(s[term], nearWeight)
	}
	uses := map[string]int{}
	for _, text := range texts[max(from-reach, 0):min(to+reach, len(texts))] {
		for term := range terms.Of(text) {
			uses[term]++
		}
	}
	for term := range s {
		s[term] /= 1 + math.Log(float64(uses[term]))/2
	}
	return s
}

// heading returns the line that opens what the last of some lines is in. As in git's diffs, that is the last to start with a letter.
func heading(texts []string) string {
	for _, text := range slices.Backward(texts) {
		if first, _ := utf8.DecodeRuneInString(text); unicode.IsLetter(first) {
			return text
		}
	}
	return ""
}

// A candidate is a passage with the subject's terms that it holds.
type candidate struct {
	Passage
	terms []string
	score float64
}

// passagesOn returns what a conversation had said about a subject by the end of an edit's turn, the closest first.
// The reason for a line is often given turns before it is written.
func (t *tracer) passagesOn(s subject, edit index.Row, turn Turn) ([]Passage, error) {
	said := query.Filter{Session: edit.Session, Kinds: spoken, Until: turn.ended.Add(time.Millisecond)}
	rows, err := query.Newest(t.ctx, t.w.Index, said, maxSearched)
	rows = slices.DeleteFunc(rows, func(row index.Row) bool { return row.Rewound && !edit.Rewound })
	var candidates []candidate
	holding, terms, read := map[string]int{}, words.NewTerms(), 0
	for _, row := range rows {
		if read += len(row.Text); read > maxSearchedBytes {
			break
		}
		for _, text := range passagesIn(words.Aloud(row.Text)) {
			c := candidate{Passage: Passage{row.ID, text}, score: worth(text, !row.Time.Before(turn.began))}
			for term := range terms.Of(text) {
				if s[term] > 0 && !slices.Contains(c.terms, term) {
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
			sum += s[term] * math.Log(1+float64(max(len(candidates), 50))/float64(holding[term]+1))
		}
		candidates[i].score *= sum
	}
	return best(candidates), err
}

func passagesIn(text string) (passages []string) {
	for _, paragraph := range markdown.Paragraphs(text) {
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
	if isOwnTurn {
		worth *= ownTurnWeight
	}
	if words.GivesReason(passage) {
		worth *= reasonWeight
	} else if words.OnlyAnnounces(passage) {
		// "Now let me update the parser" has the code's words, and tells nothing that the code does not.
		return 0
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
