package main

import (
	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type logCmd struct {
	Range       string `arg:"" optional:"" help:"Only the work behind these commits, as in main..HEAD." predictor:"branch"`
	Since       string `help:"Only from this time on: 3d, 2w, yesterday or a date." placeholder:"WHEN"`
	Until       string `help:"Only up to this time; a date includes that day." placeholder:"WHEN"`
	Branch      string `help:"Only work on this branch, merged or not." placeholder:"NAME" predictor:"branch"`
	File        string `help:"Only sessions that edited this file, or any in this folder." placeholder:"PATH"`
	AllBranches bool   `help:"Include work that has not reached this branch."`
	AllProjects bool   `help:"Include every project, on all its branches."`
	Markdown    bool   `help:"Print markdown, for a pull request." xor:"format"`
	JSON        bool   `name:"json" help:"Print a JSON array of sessions." xor:"format"`
}

func (logCmd) Help() string {
	return "Examples:\n\n  backtrail log --since 1w --all-branches\n  backtrail log main..HEAD --markdown"
}

// usualSessions is how many a list has unless it is asked for more.
const usualSessions = 20

func (c *logCmd) Run(e *env) error {
	request := history.LogRequest{
		Range: c.Range, Since: c.Since, Until: c.Until, Branch: c.Branch, File: c.File, AllBranches: c.AllBranches,
		AllProjects: c.AllProjects,
	}
	if c.Range+c.Since+c.Branch == "" && !c.JSON {
		request.Limit = usualSessions
	}
	return e.with(func(w *workspace.Workspace) error {
		sessions, next, err := history.Log(e.ctx, w, request)
		if err != nil {
			return err
		}
		err = printResult(c.JSON, sessions, func(p *render.Page) {
			if c.Markdown {
				p.LogMarkdown(sessions)
			} else {
				p.Log(sessions, c.AllProjects)
			}
		})
		if next != "" {
			warn("older sessions are left out; go further back with --since")
		} else if len(sessions) == 0 && !c.JSON {
			warn("no work is recorded for that; %s", c.wider())
		} else if err == nil {
			err = c.warnOfOmissions(e, w, request, sessions)
		}
		return err
	})
}

// warnOfOmissions says what a log leaves out, since it reads as all that was done.
func (c *logCmd) warnOfOmissions(e *env, w *workspace.Workspace, request history.LogRequest, listed []history.LogEntry) error {
	if c.JSON {
		return nil
	}
	// A few commits by hand are usual, and not worth a word.
	if unlisted, all := history.CountUnlisted(e.ctx, w, request, listed); unlisted >= 5 {
		warn("left out: %d of %d commits, which none of these sessions is known to have written", unlisted, all)
	}
	if c.Since == "" || c.Range+c.Branch+c.File != "" || c.AllProjects || c.AllBranches {
		return nil
	}
	unseen, err := history.CountHidden(e.ctx, w, c.Since, c.Until)
	if unseen > 0 {
		warn("left out: %s on other branches; add --all-branches", plain.Count(unseen, "session"))
	}
	return err
}

// wider says how to see more.
func (c *logCmd) wider() string {
	switch {
	case c.Since+c.Until+c.Range+c.Branch+c.File != "":
		return "`backtrail log --all-branches` lists the latest"
	case !c.AllBranches && !c.AllProjects:
		return "--all-branches includes what has not merged, and `backtrail import` brings in past sessions"
	}
	return "`backtrail import` brings in past sessions"
}
