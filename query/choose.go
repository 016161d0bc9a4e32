package query

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
)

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

const (
	// A line of this length that two edits share is a copy, and not a coincidence.
	minCopied = 40
	// perPage is how many of ten hits one session gets, while others match at least half as well.
	perPage, page = 6, 10
)

// collapse leaves one of each set of repeats and near copies among ranked rows.
func collapse(found []*candidate, e expression, limit int) (chosen []*candidate) {
	m, first := newMatcher(e.ranked()), map[[3]string]*candidate{}
	for _, c := range found {
		keys := [][3]string{c.repeatKey()}
		if c.Kind == index.Edit && len(chosen) < limit+page && first[keys[0]] == nil {
			if line := m.bestLine(c.Text); len(line) >= minCopied {
				keys = append(keys, [3]string{"line", line})
			}
		}
		if kept := cmp.Or(first[keys[0]], first[keys[len(keys)-1]]); kept != nil {
			kept.repeats++
			continue
		}
		for _, key := range keys {
			first[key] = c
		}
		chosen = append(chosen, c)
	}
	return chosen
}

// spread keeps one session from filling the first page.
func spread(chosen []*candidate) []*candidate {
	taken := map[string]int{}
	for i := range min(len(chosen), page) {
		if taken[chosen[i].thread()] >= perPage {
			at := slices.IndexFunc(chosen[i:], func(c *candidate) bool { return taken[c.thread()] < perPage })
			if at > 0 && 2*chosen[i+at].score >= chosen[i].score {
				other := chosen[i+at]
				copy(chosen[i+1:], chosen[i:i+at])
				// The scores stay in order.
				chosen[i], other.score = other, chosen[i+1].score
			}
		}
		taken[chosen[i].thread()]++
	}
	return chosen
}

// workingCommand returns the passing command whose own line holds the most of the query, or nil if none holds half.
func (s searcher) workingCommand(e expression) (*candidate, error) {
	if len(s.filter.Kinds) > 0 && !slices.Contains(s.filter.Kinds, index.Command) {
		return nil, nil
	}
	if subject := lists.Without(e.terms, func(t term) bool { return t.isOneOf("run", "runs", "command") }); len(subject) > 0 {
		e.terms = subject
	}
	s.filter.Kinds = []index.Kind{index.Command}
	found, _, err := s.candidates(observations, e, 5*minCandidates, false)
	m, times := newMatcher(e.terms), map[string]int{}
	var best *candidate
	for _, c := range found {
		_, held := densest(m.find(c.Command), len(c.Command))
		if c.ExitCode == nil || *c.ExitCode != 0 || 2*bits.OnesCount64(held) <= len(e.terms)-1 || held == 0 {
			continue
		}
		run := toolchain.NewRun(c.Command)
		if run.IsReadOnly {
			continue
		}
		// What was run most often, and is shortest, is the usual way.
		times[run.Key()]++
		c.score = float64(bits.OnesCount64(held))*1000 + float64(times[run.Key()]) - float64(len(c.Command))/100
		if best == nil || c.score > best.score {
			best = c
		}
	}
	return best, err
}
