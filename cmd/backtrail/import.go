package main

import (
	"os"
	"runtime/debug"

	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type importCmd struct {
	Paths      []string `arg:"" optional:"" name:"path" help:"Files and folders, or - for stdin (default: the transcripts of ${clients})."`
	IncludeOff bool     `help:"Also bring in what was said while recording was off."`
}

func (importCmd) Help() string {
	return `It reads agents' transcripts, JSON Lines with at least a "text" field, and the databases of claude-mem, contextcrawler and rtk. It is safe to repeat.

Examples:

  backtrail import
  backtrail import history.jsonl`
}

func (c *importCmd) Run(e *env) error {
	// Little stays alive, so the usual setting would collect all the time.
	debug.SetGCPercent(300)
	return e.withClosing(func(w *workspace.Workspace) error {
		summary, err := importer.Import(e.ctx, w, importer.Options{
			Paths: c.Paths, Stdin: os.Stdin, IncludeOff: c.IncludeOff, Progress: progress("read"),
		})
		for _, problem := range summary.Problems {
			warn("skipped %s", problem)
		}
		// What came in before a failure is still reported.
		if err != nil && summary.Added == 0 {
			return err
		}
		if err := printPage(func(p *render.Page) { p.Imported(summary) }); err != nil {
			return err
		}
		if err == nil && summary.Failed {
			return errReported
		}
		return err
	})
}
