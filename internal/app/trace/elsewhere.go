package trace

import (
	"regexp"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/text/words"
	"github.com/backtrail-dev/backtrail/query"
)

// A Mention is a passage that names some code, from a turn that did not write it.
type Mention struct {
	Passage
	Name string
	Time time.Time
	// IsOlder is set if all the lines were written after it, so that it may speak of code that they replaced.
	IsOlder bool
}

const (
	// maxNaming is how many of the rows that hold the name are read.
	maxNaming = 30
	// No edit ties a mention to the lines, so it needs a higher score than a passage, and some of their own terms.
	leastMentionScore, leastOwnTerms = 2 * leastScore, 2
)

// mentionOf returns the closest thing to a subject that was said outside the conversations already read, or nil.
// A review or a question often brings out a reason that nobody gave when the code was written.
func (t *tracer) mentionOf(s *subject, asked []Line, read []Answer) (*Mention, error) {
	if s.name == "" || len(asked) == 0 || len(s.own) < leastOwnTerms {
		return nil, nil
	}
	rows, err := query.Naming(t.ctx, t.w.Index, s.name, query.Filter{Project: t.p.ID, Visibility: t.visibility(), Kinds: spoken}, maxNaming)
	rows = slices.DeleteFunc(rows, func(row index.Row) bool {
		return row.Rewound || slices.ContainsFunc(read, func(a Answer) bool { return a.Session == row.Session && !row.Time.After(a.ended) })
	})
	wholeName := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(s.name) + `(\W|$)`)
	candidates := slices.DeleteFunc(s.candidatesIn(rows, time.Time{}), func(c candidate) bool {
		isClose := c.score >= leastMentionScore && s.countOwn(c.terms) >= leastOwnTerms && wholeName.MatchString(c.Text)
		// A question may be the very one that an agent is now trying to answer.
		return !isClose || words.IsQuestion(c.Text)
	})
	passages := best(candidates)
	if len(passages) == 0 {
		return nil, err
	}
	at := slices.IndexFunc(rows, func(row index.Row) bool { return row.ID == passages[0].ID })
	said := rows[at].Time
	oldest := slices.MinFunc(asked, func(a, b Line) int { return a.written().Compare(b.written()) })
	return &Mention{passages[0], s.name, said, said.Before(oldest.written())}, err
}
