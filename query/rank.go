package query

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

// A row's score is its bm25, and then these. docs/benchmarks.md says how they were chosen.
const (
	// Each pair of query words that stand together in the row adds pairWeight.
	pairWeight = 0.1
	pairGap    = 30
	inOrderGap = 12
	// bm25 favours very short rows, so length counts for a little, up to fullLength.
	lengthPower = 0.2
	fullLength  = 300
	// The answer is often next to the row that repeats the question's words.
	neighbourWeight = 0.3
	neighbourReach  = 2
	// A session's best rows lift all of its rows.
	sessionWeight = 0.3
	sessionRows   = 2
	// Two or three words are a name for something, and a row in which they all stand together comes first.
	maxNamingTerms = 3
	namingWeight   = 2
	// Recency only breaks near ties.
	recencyWeight = 0.1
	halfLife      = 30 * 24 * time.Hour
	// maxScanned is how much of a row is read for the places of its words.
	maxScanned = 4 << 10
)

// evidence is where in a row the query's words stand.
type evidence struct {
	found []occurrence
	pairs float64
	// held has a bit for each term, and together counts the most that one passage has.
	held     uint64
	together int
	// reason is the paragraph that comes closest to a question for one.
	reason string
}

func (c *candidate) weighEvidence(m *matcher, scanned int) {
	found := m.find(c.Text[:min(len(c.Text), scanned)])
	_, near := densest(found, snippetBytes-snippetLead)
	c.evidence = evidence{found: found, pairs: pairs(found), held: heldIn(found), together: bits.OnesCount64(near)}
}

func heldIn(found []occurrence) (held uint64) {
	for _, o := range found {
		held |= 1 << o.term
	}
	return held
}

// rank scores what bm25 found, and sorts it.
func rank(found []*candidate, e expression) []*candidate {
	m := newMatcher(e.ranked())
	own, byID, byThread := make(map[int64]float64, len(found)), make(map[int64]*candidate, len(found)), map[string][]float64{}
	for _, c := range found {
		own[c.id], byID[c.id] = c.ownScore(e, m), c
		byThread[c.thread()] = append(byThread[c.thread()], own[c.id])
	}
	lift := map[string]float64{}
	for thread, scores := range byThread {
		slices.Sort(scores)
		for _, score := range scores[max(len(scores)-sessionRows, 0):] {
			lift[thread] += sessionWeight * score
		}
	}
	now := time.Now()
	for _, c := range found {
		c.score = own[c.id] + lift[c.thread()]
		for id := c.id - neighbourReach; id <= c.id+neighbourReach; id++ {
			if n := byID[id]; n != nil && n.thread() == c.thread() && n.repeatKey() != c.repeatKey() {
				c.score += neighbourWeight * own[id]
			}
		}
		c.score *= 1 + recencyWeight*math.Exp2(-max(now.Sub(c.Time), 0).Hours()/halfLife.Hours())
	}
	if e.wantsReason {
		favourReasons(found)
	}
	slices.SortFunc(found, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), b.Time.Compare(a.Time), cmp.Compare(b.id, a.id))
	})
	return found
}

// ownScore is what a row earns without the rows around it.
func (c *candidate) ownScore(e expression, m *matcher) float64 {
	score := c.bm25 * kindWeight(c.Kind) * math.Pow(float64(min(max(len(c.Text), 1), fullLength)), lengthPower)
	if len(e.terms) < 2 {
		return score
	}
	scanned := maxScanned
	if e.wantsReason && isProse(c.Kind) {
		scanned = maxExplained
	}
	c.weighEvidence(m, scanned)
	score *= 1 + pairWeight*c.pairs
	all := uint64(1)<<len(e.terms) - 1
	if len(e.terms) <= maxNamingTerms && c.held&all == all && c.together >= len(e.terms) {
		score *= namingWeight
	}
	return score
}

// kindWeight puts a note above any raw activity with the same words, even activity that its neighbours lift.
func kindWeight(kind index.Kind) float64 {
	switch kind {
	case index.Note:
		return 2.5
	case index.Command:
		return 0.6
	case index.Read:
		return 0.5
	}
	return 1
}

// pairs counts the terms that closely follow another term, and again those that do so in the query's order.
func pairs(found []occurrence) float64 {
	var near, inOrder uint64
	for i := 1; i < len(found); i++ {
		previous, next := found[i-1], found[i]
		if gap := next.Start - previous.End; previous.term != next.term && gap <= pairGap {
			near |= 1 << next.term
			if previous.term == next.term-1 && gap <= inOrderGap {
				inOrder |= 1 << next.term
			}
		}
	}
	return float64(bits.OnesCount64(near) + bits.OnesCount64(inOrder))
}

// thread names the run of rows that a row is part of: its session or its document.
func (c *candidate) thread() string { return cmp.Or(c.Session, c.Source, c.ID) }
