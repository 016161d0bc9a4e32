package main

import (
	"slices"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/doctor"
	"github.com/backtrail-dev/backtrail/internal/render"
)

type doctorCmd struct {
	Fix bool `help:"Repair a damaged store, and redact what older rules let through. No row is deleted."`
}

func (doctorCmd) Help() string {
	return "It exits 1 if it finds a problem.\n\nExample:\n\n  backtrail doctor"
}

func (c *doctorCmd) Run(e *env) error {
	findings := doctor.Run(e.ctx, e.config, c.Fix)
	err := printPage(func(p *render.Page) { p.Findings(findings) })
	if err == nil && slices.ContainsFunc(findings, func(f agent.Finding) bool { return f.Level == agent.Problem }) {
		return errReported
	}
	return err
}
