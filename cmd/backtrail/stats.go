package main

import (
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/stats"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type statsCmd struct {
	JSON bool `name:"json" help:"Print a JSON object."`
}

func (statsCmd) Help() string { return "Example:\n\n  backtrail stats" }

func (c *statsCmd) Run(e *env) error {
	return e.with(func(w *workspace.Workspace) error {
		stats, err := stats.Measure(e.ctx, w)
		if err != nil {
			return err
		}
		return printResult(c.JSON, stats, func(p *render.Page) { p.Stats(stats) })
	})
}
