package query

import (
	"cmp"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

func w(name string, v float64) float64 {
	if s := os.Getenv("W_" + name); s != "" {
		v, _ = strconv.ParseFloat(s, 64)
	}
	return v
}

const halfLife = 30 * 24 * time.Hour

// rank re-scores what bm25 found, sorts it and collapses repeats.
func rank(found []*candidate, e expression) []*candidate {
	m := newMatcher(e.terms)
	own, best := map[int64]*candidate{}, map[string]float64{}
	base := map[int64]float64{}
	held := map[int64]uint64{}
	sessHeld := map[string]uint64{}
	pairW, covW, lenW, nW, sW := w("pair", .15), w("cov", 0), w("len", .2), w("n", .3), w("s", 1)
	for _, c := range found {
		ms := m.find(c.Text)
		var set, pairs uint64
		for i, x := range ms {
			set |= 1 << x.term
			if i > 0 && ms[i-1].term != x.term && x.Start-ms[i-1].End <= int(w("gap", 8)) && (w("ord", 1) == 0 || ms[i-1].term == x.term-1) {
				pairs |= 1 << x.term
			}
		}
		held[c.id] = set
		sessHeld[c.thread()] |= set
		b := c.bm25 * (1 + pairW*float64(pop(pairs))) * math.Pow(float64(max(1, pop(set))), covW) * math.Pow(min(float64(len(c.Text)), w("cap", 1000)), lenW)
		base[c.id] = b
		own[c.id] = c
		best[c.thread()] = max(best[c.thread()], b)
	}
	now := time.Now()
	top := 0.0
	for _, c := range found {
		c.score = base[c.id]
		set := held[c.id]
		near := 0.0
		for _, d := range []int64{-2, -1, 1, 2} {
			if n := own[c.id+d]; n != nil && n.thread() == c.thread() {
				k := 1.0
				if d == -2 || d == 2 {
					k = w("far", 1)
				}
				if d > 0 {
					k *= w("after", 1)
				}
				if n.repeatKey() == c.repeatKey() {
					continue
				}
				if w("nmax", 0) > 0 {
					near = max(near, k*base[n.id])
				} else {
					near += k * base[n.id]
				}
				set |= held[n.id]
			}
		}
		c.score += nW*near + sW*best[c.thread()]
		c.score *= math.Pow(float64(max(1, pop(set))), w("ncov", 0)) * math.Pow(float64(max(1, pop(sessHeld[c.thread()]))), w("scov", 0))
		c.score *= (1 + 0.1*math.Exp2(-max(now.Sub(c.Time), 0).Hours()/halfLife.Hours())) * kindWeight(c.Kind)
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

func pop(x uint64) (n int) {
	for ; x > 0; x &= x - 1 {
		n++
	}
	return n
}

func kindWeight(kind index.Kind) float64 {
	switch kind {
	case index.Note:
		return 2
	case index.Read:
		return 0.5
	}
	return w(string(kind), 1)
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
