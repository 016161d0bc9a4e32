package main

import (
	"errors"

	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/search"
	"github.com/backtrail-dev/backtrail/internal/sessionid"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

type showCmd struct {
	IDs    []string `arg:"" name:"id" help:"Ids of rows from search or a guide, or of a session; six characters are enough."`
	Around int      `help:"Also print this many rows before and after." placeholder:"N"`
	JSON   bool     `name:"json" help:"Print a JSON array."`
}

func (showCmd) Help() string {
	return "It also says why this checkout does or does not see each row.\n\nExample:\n\n  backtrail show 7k2m9x4q1c8d --around 3"
}

func (c *showCmd) Run(e *env) error {
	return e.with(func(w *workspace.Workspace) error {
		rows, err := search.Show(e.ctx, w, c.IDs, c.Around)
		if len(c.IDs) == 1 && errors.Is(err, query.ErrNotFound) {
			if sessionErr := (&readCmd{ID: c.IDs[0], JSON: c.JSON}).print(e, w); !errors.Is(sessionErr, sessionid.ErrUnknown) {
				return sessionErr
			}
		}
		if len(rows) == 0 {
			return err
		}
		return errors.Join(printResult(c.JSON, rows, func(p *render.Page) { p.Shown(rows) }), err)
	})
}
