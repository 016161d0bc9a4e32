package trace

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/text/words"
	"github.com/backtrail-dev/backtrail/query"
	"github.com/backtrail-dev/backtrail/snapshot"
)

// A Turn is what was asked and said around a row.
type Turn struct {
	// Request is the last real one. If the turn itself began with a bare "yes" or a choice,
	// that is Consent, and Proposal is what the agent had offered.
	Request  string `json:"request"`
	Consent  string `json:"consent,omitempty"`
	Proposal string `json:"proposal,omitempty"`
	// Reply is the agent's last words in the turn.
	Reply string `json:"reply"`

	// said is all that was said in the turn, and what led to it.
	said []string
}

// TurnOf returns the turn of a row.
func TurnOf(ctx context.Context, w *workspace.Workspace, row index.Row) (t Turn, err error) {
	if row.Session == "" {
		return t, nil
	}
	own, err := query.Turn(ctx, w.Index, row, index.Prompt, index.Answer, index.Plan, index.Message, index.Reply)
	if err != nil {
		return t, err
	}
	for _, said := range own {
		t.said = append(t.said, said.Text)
		if said.Agent == "" && (said.Kind == index.Reply || said.Kind == index.Message) {
			t.Reply = said.Text
		}
	}
	earlier, err := exchangesBefore(ctx, w, row)
	earlier = slices.DeleteFunc(earlier, func(r index.Row) bool { return r.Agent != "" || r.Rewound && !row.Rewound })
	for i, prompt := range earlier {
		if prompt.Kind != index.Prompt {
			continue
		}
		offer := ""
		if i+1 < len(earlier) && earlier[i+1].Kind == index.Reply {
			offer = earlier[i+1].Text
		}
		chosen := words.Chosen(offer, prompt.Text)
		if t.Request == "" {
			t.said = append(t.said, offer)
		}
		// A session that took over another's work begins with a mere "continue where it left off".
		takesOver := i+1 < len(earlier) && earlier[i+1].Session != prompt.Session && words.AsksToGoOn(prompt.Text)
		if !words.IsAssent(prompt.Text) && !takesOver && chosen == "" && (offer == "" || !words.LeansOnReply(prompt.Text)) {
			t.Request = prompt.Text
			return t, err
		}
		if t.Consent == "" {
			t.Request, t.Consent, t.Proposal = prompt.Text, prompt.Text, cmp.Or(chosen, offer)
		}
	}
	// There is no request but the consent itself.
	t.Consent = ""
	return t, err
}

// exchangesBefore returns the last prompts and replies up to a row, newest first, also from the sessions that its own continues.
func exchangesBefore(ctx context.Context, w *workspace.Workspace, row index.Row) (earlier []index.Row, err error) {
	const reach = 12
	before := query.Filter{Session: row.Session, Kinds: []index.Kind{index.Prompt, index.Reply}, Until: row.Time.Add(time.Millisecond)}
	for range reach {
		rows, err := query.Newest(ctx, w.Index, before, reach-len(earlier))
		earlier = append(earlier, rows...)
		if err != nil || len(earlier) == reach {
			return earlier, err
		}
		about, err := w.Index.Session(ctx, before.Session)
		if err != nil || about.Parent == "" {
			return earlier, err
		}
		before.Session, before.Until = about.Parent, about.ForkedAt
	}
	return earlier, nil
}

// about returns the passage of the turn that has most to say of some code, or "" if none names enough of it.
func (t Turn) about(code string) (best string) {
	wanted := map[string]bool{}
	for start, end := range words.Tokens(code) {
		wanted[code[start:end]] = end-start >= 4
	}
	most := 2.9
	for _, text := range t.said {
		for passage := range words.Passages(text) {
			score, seen := 0.0, map[string]bool{}
			for start, end := range words.Tokens(passage) {
				token := passage[start:end]
				if !wanted[token] || seen[token] {
					continue
				}
				seen[token] = true
				score += 0.5
				if words.IsCompound(token) {
					score += 2.5
				}
			}
			// A few words only announce a call, and a very long passage names much by chance.
			if len(passage) >= 80 && score > most*max(1, float64(len(passage))/600) {
				most, best = score, passage
			}
		}
	}
	return best
}

// openingPrompts is how many are read to find a real request.
const openingPrompts = 5

// Title returns the user's or the client's name for a session, else its first real request.
func Title(ctx context.Context, w *workspace.Workspace, session string) (string, error) {
	about, err := w.Index.Session(ctx, session)
	var first []index.Row
	if err == nil && about.Title == "" {
		first, err = query.Oldest(ctx, w.Index, query.Filter{Session: session, Kinds: []index.Kind{index.Prompt}}, openingPrompts)
	}
	return snapshot.Title(about, first), err
}
