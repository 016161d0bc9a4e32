package history

import (
	"context"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/words"
	"github.com/backtrail-dev/backtrail/internal/workspace"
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
	// Earlier is the real request before a short one, which seldom stands by itself.
	Earlier string `json:"earlier_request,omitempty"`
	// Told is the last thing that the user answered, or typed with a refusal, in the turn before the row.
	Told string `json:"told,omitempty"`
	// Reply is the agent's last words in the turn.
	Reply string `json:"reply"`

	// began and ended are the times of the first and last things said in the turn.
	began, ended time.Time
}

// spoken are the kinds of row that hold a conversation's words.
var spoken = []index.Kind{index.Prompt, index.Answer, index.Plan, index.Message, index.Reply}

// StandsAlone reports whether a request is long enough to say what it is about. A shorter one leans on what came before.
func StandsAlone(request string) bool { return len(request) > 160 }

// TurnOf returns the turn of a row.
func TurnOf(ctx context.Context, w *workspace.Workspace, row index.Row) (t Turn, err error) {
	if row.Session == "" {
		return t, nil
	}
	own, err := query.Turn(ctx, w.Index, row, spoken...)
	if err != nil {
		return t, err
	}
	t.Reply, t.began, t.ended = snapshot.LastWords(own), row.Time, row.Time
	if len(own) > 0 {
		t.began, t.ended = own[0].Time, own[len(own)-1].Time
	}
	for _, said := range own {
		if said.Kind == index.Answer && said.Time.Before(row.Time) {
			t.Told = said.Text
		}
	}
	earlier, err := exchangesBefore(ctx, w, row)
	earlier = slices.DeleteFunc(earlier, func(r index.Row) bool { return r.Agent != "" || r.Rewound && !row.Rewound })
	for i, prompt := range earlier {
		if prompt.Kind != index.Prompt {
			continue
		}
		proposal, isConsent := consentedTo(prompt, earlier[i+1:])
		switch {
		case isConsent && t.Request == "" && t.Consent == "":
			t.Consent, t.Proposal = prompt.Text, proposal
		case isConsent, prompt.Text == t.Request:
		case t.Request != "":
			t.Earlier = prompt.Text
			return t, err
		case StandsAlone(prompt.Text):
			t.Request = prompt.Text
			return t, err
		default:
			t.Request = prompt.Text
		}
	}
	if t.Request == "" {
		// There is no request but the consent itself.
		t.Request, t.Consent = t.Consent, ""
	}
	return t, err
}

// consentedTo reports whether a prompt only agrees or chooses, and returns what to. before is newest first.
func consentedTo(prompt index.Row, before []index.Row) (proposal string, isConsent bool) {
	if len(before) == 0 {
		return "", words.IsAssent(prompt.Text)
	}
	if before[0].Kind == index.Reply {
		proposal = words.Aloud(before[0].Text)
	}
	if chosen := words.Chosen(proposal, prompt.Text); chosen != "" {
		return chosen, true
	}
	// A session that took over another's work begins with a mere "continue where it left off".
	takesOver := before[0].Session != prompt.Session && words.AsksToGoOn(prompt.Text)
	return proposal, takesOver || words.IsAssent(prompt.Text) || proposal != "" && words.LeansOnReply(prompt.Text)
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
