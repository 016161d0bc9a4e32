package main

import (
	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type whyCmd struct {
	Target string `arg:"" help:"FILE:LINE, FILE:LINE-LINE, a file, a folder or a commit."`
	JSON   bool   `name:"json" help:"Print a JSON array, best first."`
}

func (whyCmd) Help() string {
	return "It goes by the lines themselves, so it works after a squash, a rebase or a rename, and on what is not committed yet.\n\n" +
		"Examples:\n\n  backtrail why src/cart.py:42\n  backtrail why src/cart.py\n  backtrail why src\n  backtrail why HEAD~3"
}

func (c *whyCmd) Run(e *env) error {
	return e.with(func(w *workspace.Workspace) error {
		explanation, err := history.Why(e.ctx, w, c.Target)
		if err != nil {
			return err
		}
		if explanation.Notice != "" {
			warn("%s", explanation.Notice)
		}
		return printResult(c.JSON, explanation.Answers, func(p *render.Page) { p.Why(explanation) })
	})
}
