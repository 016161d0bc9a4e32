package doctor

import (
	"cmp"
	"context"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// secrets looks for rows that today's rules would redact, and with fix redacts them down to the file's bytes.
func (c *checkup) secrets(ctx context.Context, w *workspace.Workspace, fix bool) {
	exposed, err := findExposed(ctx, w)
	if err == nil && fix && len(exposed) > 0 {
		err = redactAgain(ctx, w, exposed)
	}
	switch count := plain.Count(len(exposed), "row"); {
	case err != nil:
		c.Add(agent.Problem, "secrets", err.Error(), cmp.Or(workspace.Hint(err), "run `backtrail doctor --fix`"))
	case len(exposed) == 0:
		c.Add(agent.OK, "secrets", "no row holds what today's rules redact", "")
	case fix:
		c.Add(agent.OK, "secrets", "redacted "+count+", and rewrote the file", "")
	default:
		c.Add(agent.Warning, "secrets", "today's rules and secrets would redact "+count+", such as "+exposed[0].ID, "run `backtrail doctor --fix`")
	}
}

func findExposed(ctx context.Context, w *workspace.Workspace) (exposed []index.Row, err error) {
	secrets := w.Secrets()
	for row, err := range query.All(ctx, w.Index, query.Filter{Kinds: index.Kinds()}) {
		if err != nil {
			return nil, err
		}
		if clean := secrets.Hide(row); clean.Text != row.Text || clean.Source != row.Source {
			exposed = append(exposed, row)
		}
	}
	return exposed, nil
}

func redactAgain(ctx context.Context, w *workspace.Workspace, exposed []index.Row) error {
	var erasure workspace.Erasure
	quoted := workspace.NewQuoted()
	for _, row := range exposed {
		quoted.Add(row)
		if row.Kind == index.Snapshot {
			erasure.Blank = append(erasure.Blank, row.ID)
		}
	}
	if err := quoted.Fill(ctx, w, &erasure); err != nil {
		return err
	}
	erasure.Reclean = workspace.IDsOf(exposed)
	return w.Erase(ctx, erasure)
}
