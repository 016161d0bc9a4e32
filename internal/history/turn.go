package history

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Turn is what was asked and said around a row.
type Turn struct {
	// Request is the turn's own prompt. If that is only a "yes" or an item's number, it is Consent, and Request is the prompt before.
	Request string `json:"request"`
	Consent string `json:"consent,omitempty"`
	// Proposal is the reply that Consent agrees to, or the items of that reply that the prompt names.
	Proposal string `json:"proposal,omitempty"`
	// PreviousReply is the reply before a prompt of a few words, if there is no Proposal.
	PreviousReply string `json:"previous_reply,omitempty"`
	// Earlier is the request before a short one.
	// After a handoff it is the task of the session that was handed over, which EarlierSession then names.
	Earlier        string `json:"earlier_request,omitempty"`
	EarlierSession string `json:"earlier_session,omitempty"`
	// Told is the last thing that the user answered, or typed with a refusal, in the turn before the row.
	Told  string `json:"told,omitempty"`
	Reply string `json:"reply"`

	// began and ended are the times of the first and the last thing said in the turn.
	began, ended time.Time
}

// maxExchanges is how many prompts and replies are read back from a row.
const maxExchanges = 12

// TurnOf returns the turn of a row.
func TurnOf(ctx context.Context, w *workspace.Workspace, row index.Row) (Turn, error) {
	if row.Session == "" {
		return Turn{}, nil
	}
	began, isKnown, err := causeOf(ctx, w, row)
	if err != nil || !isKnown {
		return Turn{began: row.Time, ended: row.Time}, err
	}
	row.Time = began
	rows, err := query.Turn(ctx, w.Index, row, index.Prompt, index.Answer, index.Plan, index.Message, index.Reply)
	if err != nil {
		return Turn{}, fmt.Errorf("read the turn: %w", err)
	}
	t := Turn{began: row.Time, ended: row.Time}
	if len(rows) > 0 {
		t.began, t.ended = rows[0].Time, rows[len(rows)-1].Time
	}
	// A reply from before the row is not about it.
	if reply := conversation.Split(rows).LastTurn().Reply; reply != nil && !reply.Time.Before(row.Time) {
		t.Reply = conversation.WithoutThinking(reply.Text)
	}
	t.Told = textOf(conversation.Last(rows, func(r index.Row) bool { return r.Kind == index.Answer && r.Time.Before(row.Time) }))
	return t, t.addRequest(ctx, w, row)
}

// causeOf returns a time in the turn that led to a row, and whether that turn's prompt can be known.
func causeOf(ctx context.Context, w *workspace.Workspace, row index.Row) (at time.Time, isKnown bool, err error) {
	forgotten, err := w.Index.ForgottenAt(ctx, row.Session, index.Prompt)
	if err != nil || row.Agent == "" && len(forgotten) == 0 {
		return row.Time, true, err
	}
	rows, err := query.Oldest(ctx, w.Index, query.Filter{Session: row.Session, Until: row.Time.Add(time.Millisecond)}, math.MaxInt32)
	if err != nil {
		return at, false, fmt.Errorf("read the session: %w", err)
	}
	for _, turn := range conversation.Split(conversation.ByCause(rows, forgotten)) {
		if !slices.ContainsFunc(turn.Rows, func(r index.Row) bool { return r.ID == row.ID }) {
			continue
		}
		if turn.Prompt != nil && turn.Prompt.ID != conversation.Split(rows).LastTurn().Rows[0].ID {
			return turn.Prompt.Time, !conversation.IsUnknownPrompt(*turn.Prompt), nil
		}
	}
	return row.Time, true, nil
}

func (t *Turn) addRequest(ctx context.Context, w *workspace.Workspace, row index.Row) error {
	lineage, err := w.Index.Lineage(ctx, row.Session)
	if err != nil {
		return err
	}
	// Of the session itself, only what came up to the row counts.
	lineage.Own[0].Until = row.Time.Add(time.Millisecond)
	turns, err := lastExchanges(ctx, w, lineage.Own, row.Rewound)
	if err != nil {
		return err
	}
	request := turns.LastRequest()
	t.Request, t.Consent, t.Earlier = textOf(request.Prompt), textOf(request.Consent), textOf(request.Earlier)
	switch follows := conversation.WithoutThinking(textOf(request.Follows)); {
	case request.Items != "":
		t.Proposal = request.Items
	case request.Consent != nil:
		t.Proposal = follows
	default:
		t.PreviousReply = follows
	}
	if len(lineage.HandedOver) == 0 || len(turns.Requests()) > 1 {
		return nil
	}
	handedOver, err := lastExchanges(ctx, w, lineage.HandedOver, false)
	if err != nil {
		return err
	}
	if task := handedOver.LastRequest().Prompt; task != nil {
		t.Earlier, t.EarlierSession = task.Text, task.Session
	}
	return nil
}

func textOf(row *index.Row) string {
	if row == nil {
		return ""
	}
	return row.Text
}

// lastExchanges returns the last prompts and replies of some sessions, which are newest first, as one conversation.
func lastExchanges(
	ctx context.Context, w *workspace.Workspace, sessions []index.Ancestor, withRewound bool,
) (conversation.Conversation, error) {
	var rows []index.Row
	for _, session := range sessions {
		filter := query.Filter{Session: session.ID, Until: session.Until, Kinds: []index.Kind{index.Prompt, index.Reply}, MainAgent: true}
		newest, err := query.Newest(ctx, w.Index, filter, maxExchanges-len(rows))
		if err != nil {
			return nil, fmt.Errorf("read the earlier prompts: %w", err)
		}
		rows = append(rows, newest...)
		if len(rows) == maxExchanges {
			break
		}
	}
	rows = slices.DeleteFunc(rows, func(row index.Row) bool { return row.Rewound && !withRewound })
	slices.Reverse(rows)
	missing, err := w.Index.MissingPrompts(ctx, sessions)
	if err != nil {
		return nil, fmt.Errorf("look for forgotten prompts: %w", err)
	}
	conversation.MarkGaps(rows, missing)
	return conversation.Split(rows), nil
}
