package main

import (
	"github.com/backtrail-dev/backtrail/internal/corrections"
	"github.com/backtrail-dev/backtrail/internal/pullrequest"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/usage"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// maxListed bounds a list that no flag has narrowed.
const maxListed = 50

type prCmd struct {
	Target   string `arg:"" optional:"" help:"A pull request's number, a branch or a range (default: this branch against the trunk)." predictor:"branch"`
	Markdown bool   `help:"Print a description that may be published." xor:"format"`
	JSON     bool   `name:"json" help:"Print a JSON object." xor:"format"`
}

func (prCmd) Help() string {
	return "Examples:\n\n  backtrail pr 255\n  backtrail pr --markdown | gh pr create --title 'Round once' --body-file -"
}

func (c *prCmd) Run(e *env) error {
	return e.with(func(w *workspace.Workspace) error {
		report, err := pullrequest.Read(e.ctx, w, c.Target, c.Markdown)
		if err != nil {
			return err
		}
		return printResult(c.JSON, report, func(p *render.Page) {
			if c.Markdown {
				p.PullRequestMarkdown(report)
			} else {
				p.PullRequest(report)
			}
		})
	})
}

type usageCmd struct {
	By          string `help:"Group by: ${enum}." enum:"day,session,model,client,branch,pr,status" default:"day"`
	Since       string `help:"Only from this time on: 3d, 2w, yesterday or a date." placeholder:"WHEN"`
	Until       string `help:"Only up to this time." placeholder:"WHEN"`
	AllProjects bool   `help:"Count every project's."`
	JSON        bool   `name:"json" help:"Print a JSON array."`
}

func (usageCmd) Help() string { return "Example:\n\n  backtrail usage --by status --since 4w" }

func (c *usageCmd) Run(e *env) error {
	return e.with(func(w *workspace.Workspace) error {
		report, err := usage.Measure(e.ctx, w, usage.Request{By: c.By, Since: c.Since, Until: c.Until, AllProjects: c.AllProjects})
		if err != nil {
			return err
		}
		if len(report.Groups) == 0 && !c.JSON {
			warn("no tokens are recorded here; `backtrail import` reads them from past sessions")
			return nil
		}
		if more := len(report.Groups) - maxListed; more > 0 && !c.JSON && c.Since == "" {
			defer warn("the total includes %d more; see them with --since or --json", more)
			if c.By == "day" {
				report.Groups = report.Groups[more:]
			}
			report.Groups = report.Groups[:maxListed]
		}
		return printResult(c.JSON, report.Groups, func(p *render.Page) { p.Usage(report) })
	})
}

type correctionsCmd struct {
	Since       string `help:"Only from this time on: 3d, 2w, yesterday or a date." placeholder:"WHEN"`
	AllProjects bool   `help:"List every project's."`
	JSON        bool   `name:"json" help:"Print a JSON array."`
}

func (correctionsCmd) Help() string { return "Example:\n\n  backtrail corrections --since 4w" }

func (c *correctionsCmd) Run(e *env) error {
	return e.with(func(w *workspace.Workspace) error {
		found, err := corrections.List(e.ctx, w, c.Since, "", c.AllProjects)
		if err != nil {
			return err
		}
		if len(found) == 0 && !c.JSON {
			warn("no refusal or interruption with words is recorded here")
		}
		if more := len(found) - maxListed; more > 0 && !c.JSON && c.Since == "" {
			defer warn("%d older ones are left out; see them with --since or --json", more)
			found = found[:maxListed]
		}
		return printResult(c.JSON, found, func(p *render.Page) { p.Corrections(found) })
	})
}
