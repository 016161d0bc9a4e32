// Package corrections lists what users said when they refused or interrupted the agent.
// It goes by the clients' own marks, so it works in any language.
package corrections

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Correction is a row in the user's words.
type Correction struct {
	rowjson.Row
	// Words are the row's text, without the name of a refused tool. Refused is that name.
	Words   string `json:"words"`
	Refused string `json:"refused,omitempty"`
	// Doing is the agent's last step in the turn that was stopped, or else that turn's prompt.
	Doing string `json:"doing"`
}

// List returns those of every branch, newest first.
func List(ctx context.Context, w *workspace.Workspace, since, until string, allProjects bool) ([]Correction, error) {
	filter, err := w.ProjectFilter(ctx, allProjects)
	if err != nil {
		return nil, err
	}
	if err := filter.SetPeriod(since, until); err != nil {
		return nil, err
	}
	filter.Kinds, filter.NotRewound, filter.InSession = []index.Kind{index.Prompt, index.Answer}, true, true
	found := []Correction{}
	for row, err := range query.All(ctx, w.Index, filter) {
		if err != nil {
			return nil, fmt.Errorf("read what the user said: %w", err)
		}
		if tool, words := agent.Refusal(row); tool != "" {
			found = append(found, Correction{Row: rowjson.Of(row), Words: words, Refused: tool})
		} else if row.Status == index.AfterInterruption && row.Kind == index.Prompt {
			found = append(found, Correction{Row: rowjson.Of(row), Words: row.Text})
		}
	}
	slices.SortStableFunc(found, func(a, b Correction) int { return b.Time.Compare(a.Time) })
	for i, c := range found {
		if found[i].Doing, err = doing(ctx, w.Index, c.Row.Row); err != nil {
			return nil, fmt.Errorf("read what the agent was doing: %w", err)
		}
	}
	return found, nil
}

const maxDoing = 200

func doing(ctx context.Context, ix *index.Index, said index.Row) (string, error) {
	const lookBack = 20
	before, err := query.Newest(ctx, ix, query.Filter{Session: said.Session, MainAgent: true,
		Until: said.Time.Add(time.Millisecond)}, lookBack)
	for _, row := range before {
		switch {
		case row.ID == said.ID:
		case conversation.IsPrompt(row):
			return plain.Cut("was asked: "+plain.Line(row.Text), maxDoing), nil
		case row.Command != "":
			return plain.Cut("ran "+plain.Line(row.Command), maxDoing), nil
		case row.Kind == index.Edit:
			return "edited " + row.Path, nil
		case row.Kind == index.Read:
			return "read " + row.Path, nil
		case row.Kind == index.Plan:
			heading, _, _ := strings.Cut(row.Text, "\n")
			return plain.Cut("planned: "+strings.TrimLeft(heading, "# "), maxDoing), nil
		case conversation.IsAgentText(row):
			return "said: " + plain.Ending(plain.Line(row.Text), maxDoing), nil
		}
	}
	return "", err
}
