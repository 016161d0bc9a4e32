package main

import (
	"errors"

	"github.com/backtrail-dev/backtrail/internal/forget"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/search"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type forgetCmd struct {
	IDs      []string `arg:"" optional:"" name:"id" help:"Rows to remove."`
	Session  string   `help:"Remove a session." placeholder:"ID"`
	Source   string   `help:"Remove a fetched document or site." placeholder:"URL-OR-PATH"`
	Before   string   `help:"Remove this project's rows from before a time: 90d, 2w or a date." placeholder:"WHEN"`
	Matching string   `help:"Remove this project's rows and titles that hold all of these words." placeholder:"WORDS"`
	Project  bool     `help:"Remove everything of this project."`
	DryRun   bool     `help:"Say what would be removed, and remove nothing."`
	Yes      bool     `short:"y" help:"Do not ask first."`
}

func (forgetCmd) Help() string {
	return "The text is erased from the store's file, and an import does not bring it back.\n\n" +
		"Examples:\n\n  backtrail forget 7k2m9x4q1c8d\n  backtrail forget --before 90d --dry-run\n  backtrail forget --matching '\"project falcon\"'"
}

func (c *forgetCmd) Run(e *env) error {
	return e.withClosing(func(w *workspace.Workspace) error {
		plan, err := forget.PlanForget(e.ctx, w, forget.Request{
			IDs: c.IDs, Session: c.Session, Source: c.Source, Before: c.Before, Matching: c.Matching, Project: c.Project,
		})
		if err == nil {
			err = printPage(func(p *render.Page) { p.Hits(search.HitsOf(plan.Matches), false) })
		}
		switch {
		case err != nil:
			return err
		case plan.IsEmpty():
			say("Nothing matches, so nothing was removed.")
			if c.Yes && !c.DryRun {
				return forget.Forget(e.ctx, w, plan)
			} else if plan.Sent.IsSynced() {
				say("If this store was restored from a backup, run `backtrail sync`, and then this again.")
			}
			return nil
		case c.DryRun:
			say("Would remove %s.", render.Removal(plan))
			return nil
		case !c.Yes && !confirm("Remove "+render.Removal(plan)+" for good?"):
			return errors.New("nothing was removed; answer y, or pass --yes")
		}
		if err := forget.Forget(e.ctx, w, plan); err != nil {
			return err
		}
		say("Removed %s.", render.Removal(plan))
		if plan.Shared > 0 {
			say("Kept %s of pages that were also fetched with another site, or by themselves.", plain.Count(plan.Shared, "row"))
		}
		if plan.Sent.IsSynced() {
			say("If any of it was shared, `backtrail sync` takes it back.")
		}
		return nil
	})
}
