package main

import (
	"github.com/backtrail-dev/backtrail/internal/app/recall"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/render"
)

type statsCmd struct {
	JSON bool `name:"json" help:"Print a JSON object."`
}

func (statsCmd) Help() string { return "Example:\n\n  backtrail stats" }

func (c *statsCmd) Run(e *env) error {
	return e.with(func(w *workspace.Workspace) error {
		stats, err := recall.Measure(e.ctx, w)
		if err != nil {
			return err
		}
		return printResult(c.JSON, stats, func(p *render.Page) { p.Stats(stats) })
	})
}
