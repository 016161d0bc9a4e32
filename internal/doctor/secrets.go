package doctor

import (
	"cmp"
	"context"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/erase"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/secrets"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// checkSecrets looks for rows that today's rules would redact, and with fix redacts them down to the file's bytes.
func (c *checkup) checkSecrets(ctx context.Context, w *workspace.Workspace) {
	exposed, err := findExposed(ctx, w)
	if err == nil && c.fix && len(exposed) > 0 {
		err = redactAgain(ctx, w, exposed)
	}
	switch count := plain.Count(len(exposed), "row"); {
	case err != nil:
		c.Add(agent.Problem, "secrets", err.Error(), cmp.Or(workspace.Hint(err), "run `backtrail doctor --fix`"))
	case len(exposed) == 0:
		c.Add(agent.OK, "secrets", "no row holds what today's rules redact", "")
	case c.fix:
		c.Add(agent.OK, "secrets", "redacted "+count+", and rewrote the file", "")
	default:
		c.Add(agent.Warning, "secrets", "today's rules and secrets would redact "+count+", such as "+exposed[0].ID,
			"run `backtrail doctor --fix`")
	}
}

func findExposed(ctx context.Context, w *workspace.Workspace) (exposed []index.Row, err error) {
	finder := secrets.NewFinder(w.Store)
	for row, err := range query.All(ctx, w.Index, query.Filter{Kinds: index.Kinds()}) {
		if err != nil {
			return nil, err
		}
		if clean := finder.Hide(row); clean.Text != row.Text || clean.Source != row.Source {
			exposed = append(exposed, row)
		}
	}
	return exposed, nil
}

func redactAgain(ctx context.Context, w *workspace.Workspace, exposed []index.Row) error {
	var plan erase.Plan
	quotes := erase.NewQuotes()
	for _, row := range exposed {
		quotes.Add(row)
		if row.Kind == index.Snapshot {
			plan.Blank = append(plan.Blank, row.ID)
		}
	}
	if err := quotes.AddTo(ctx, w.Index, &plan); err != nil {
		return err
	}
	plan.Reclean = index.IDs(exposed)
	return erase.Run(ctx, w, plan)
}
