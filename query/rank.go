package query

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

// What each signal is worth is measured in docs/benchmarks.md.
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
	// A session's two best rows lift all of its rows.
	sessionWeight = 0.3
	// A row from a month that the query names counts double.
	monthWeight = 2
	// Recency only breaks near ties.
	recencyWeight = 0.1
	halfLife      = 30 * 24 * time.Hour
	// maxScanned is how much of a row is read for pairs.
	maxScanned = 4 << 10
)

// rank re-scores what bm25 found, sorts it and collapses repeats.
func rank(found []*candidate, e expression) []*candidate {
	m := newMatcher(e.ranked())
	own, byID, best := make(map[int64]float64, len(found)), make(map[int64]*candidate, len(found)), map[string][2]float64{}
	for _, c := range found {
		score := c.bm25 * kindWeight(c.Kind) * math.Pow(float64(min(max(len(c.Text), 1), fullLength)), lengthPower)
		if len(e.terms) > 1 {
			score *= 1 + pairWeight*pairs(m.find(c.Text[:min(len(c.Text), maxScanned)]))
		}
		own[c.id], byID[c.id] = score, c
		two := best[c.thread()]
		best[c.thread()] = [2]float64{max(two[0], score), max(two[1], min(two[0], score))}
	}
	now, top := time.Now(), 0.0
	for _, c := range found {
		two := best[c.thread()]
		c.score = own[c.id] + sessionWeight*(two[0]+two[1])
		for id := c.id - neighbourReach; id <= c.id+neighbourReach; id++ {
			if n := byID[id]; n != nil && n.thread() == c.thread() && n.repeatKey() != c.repeatKey() {
				c.score += neighbourWeight * own[id]
			}
		}
		if e.months&(1<<c.Time.Local().Month()) != 0 {
			c.score *= monthWeight
		}
		c.score *= 1 + recencyWeight*math.Exp2(-max(now.Sub(c.Time), 0).Hours()/halfLife.Hours())
		top = max(top, c.score)
	}
	for _, c := range found {
		if c.holdsAll && len(e.terms) > 1 {
			c.score += top
		}
	}
	slices.SortFunc(found, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), b.Time.Compare(a.Time), cmp.Compare(b.id, a.id))
	})
	return collapse(found)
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

// kindWeight puts a note above any raw activity with the same words, even activity that its neighbours lift.
func kindWeight(kind index.Kind) float64 {
	switch kind {
	case index.Note:
		return 2.5
	case index.Command:
		return 0.6
	case index.Read:
		return 0.5
	default:
		return 1
	}
}

// thread names the run of rows that a row is part of: its session or its document.
func (c *candidate) thread() string { return cmp.Or(c.Session, c.Source, c.ID) }

// repeatKey is the same for runs of one command with one outcome, for one
// session's snapshots, and for rows with the same text.
func (c *candidate) repeatKey() [3]string {
	switch {
	case c.Command != "":
		return [3]string{string(c.Kind), strings.TrimSpace(c.Command), c.Digest}
	case c.Kind == index.Snapshot:
		return [3]string{string(c.Kind), c.Session}
	}
	return [3]string{string(c.Kind), c.Text, c.Source}
}

func collapse(found []*candidate) []*candidate {
	first := map[[3]string]*candidate{}
	return slices.DeleteFunc(found, func(c *candidate) bool {
		key := c.repeatKey()
		if kept := first[key]; kept != nil {
			kept.repeats++
			return true
		}
		first[key] = c
		return false
	})
}
