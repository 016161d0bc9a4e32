package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/query"
)

const maxRelated = 2

// related finds what other sessions concluded about the work in hand.
func (g *gatherer) related(s Signals, scope query.Filter) []query.Hit {
	scope.ExceptSession = s.Session
	scope.Kinds = []index.Kind{index.Note, index.Answer, index.Reply, index.Message, index.Doc}
	var hits []query.Hit
	for _, topic := range s.topics() {
		found, err := query.Related(g.ctx, g.ix, topic, scope, 4*maxRelated)
		hits, g.err = append(hits, found...), errors.Join(g.err, err)
	}
	// What the guide shows anyway is left out, and each other session gets one line.
	taken := map[string]bool{}
	for _, row := range slices.Concat(s.Rows, s.HandedOver, s.Notes, slices.Concat(s.Recent...)) {
		taken[cmp.Or(row.Session, row.ID)] = true
	}
	hits = slices.DeleteFunc(hits, func(hit query.Hit) bool {
		from := cmp.Or(hit.Session, hit.Source, hit.ID)
		// A subagent reports what it read, and a short message only announces a call.
		isConclusion := hit.Agent == "" && (hit.Kind != index.Message || len(hit.Text) >= minFinding)
		if taken[from] || hit.Pinned || hit.Rewound || !isConclusion {
			return true
		}
		taken[from] = true
		return false
	})
	return first(hits, maxRelated)
}

// topics say what the session is about: its request and its last failure.
// For a briefing, the branch and the last session stand in.
func (s Signals) topics() []string {
	rows := s.Rows
	var parts []string
	if len(rows) == 0 {
		parts = append(parts, strings.NewReplacer("/", " ", "-", " ").Replace(s.Tree.Branch))
		if len(s.Recent) > 0 {
			rows = s.Recent[0]
		}
	}
	if request := conversation.Split(rows).LastRequest().Prompt; request != nil {
		parts = append(parts, plain.Cut(request.Text, 300))
	}
	for _, failure := range first(stillFailing(readRuns(rows, nil)), 1) {
		if !failure.IsIncidental() {
			parts = append(parts, strings.Join(excerpt.Explain(failure.Output(), 2), "\n"))
		}
	}
	return parts
}

func (w *writer) relatedHistory() section {
	out := section{title: "Related history, from other sessions", share: 15}
	for i, hit := range w.Related {
		facts := plain.Age(hit.Time, w.Now) + " " + code(string(hit.Kind), 12) + by(hit.Row)
		if w.Changed != nil && w.Changed(hit.Row) {
			facts += ", file changed since"
		}
		if fate := w.Fates[hit.ID].Text; fate != "" {
			facts += ", " + code(fate, 140)
		}
		out.add(i, fmt.Sprintf("%s: %s (%s)", facts, code(hit.Snippet, 250), span(hit.ID)))
	}
	return out
}
