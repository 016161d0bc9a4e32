package main

import (
	"github.com/backtrail-dev/backtrail/internal/app"
	"github.com/backtrail-dev/backtrail/internal/render"
)

type statsCmd struct {
	JSON bool `name:"json" help:"Print a JSON object."`
}

func (statsCmd) Help() string { return "Example:\n\n  backtrail stats" }

func (c *statsCmd) Run(e *env) error {
	return e.with(func(a *app.App) error {
		stats, err := a.Stats(e.ctx)
		if err != nil {
			return err
		}
		return printResult(c.JSON, stats, func(p *render.Page) { p.Stats(stats) })
	})
}
