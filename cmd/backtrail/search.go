package main

import (
	"runtime/debug"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/search"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type searchCmd struct {
	Words       []string `arg:"" optional:"" name:"word" help:"What to look for. With no words, the newest rows."`
	JSON        bool     `name:"json" help:"Print a JSON array."`
	Limit       int      `default:"10" help:"The most hits to print."`
	Kind        []string `help:"Only these kinds: prompt, answer, reply, message, command, failure, edit, read, task, plan, summary, note, doc, snapshot." predictor:"kind"`
	Since       string   `help:"Only from this time on: 3d, 2w, yesterday or a date." placeholder:"WHEN"`
	Until       string   `help:"Only up to this time; a date includes that day." placeholder:"WHEN"`
	Session     string   `help:"Only this session, wherever it ran." placeholder:"ID"`
	File        string   `help:"Only this file's edits, each with the request behind it." placeholder:"PATH"`
	Branch      string   `help:"Only rows recorded on this branch, merged or not." placeholder:"NAME" predictor:"branch"`
	Client      string   `help:"Only what this agent recorded: ${agents}." placeholder:"NAME" predictor:"client"`
	Author      string   `help:"Only rows from elsewhere whose author has this in their name." placeholder:"NAME"`
	Project     string   `help:"Another project: its name or id, or a folder to search as that checkout would." placeholder:"NAME"`
	AllBranches bool     `help:"Include work that has not reached this branch."`
	AllProjects bool     `help:"Include every project, on all its branches."`
}

func (searchCmd) Help() string {
	return `Ask in a few words or a whole question, or give a commit id. "A phrase" must match, -word excludes, and word* is a prefix. Put -- before words that begin with two dashes.

Examples:

  backtrail search why did we drop the cache
  backtrail search '"connection refused"' -redis --since 2w
  backtrail search --file src/cart.py`
}

func (c *searchCmd) Run(e *env) error {
	// The process ends before its garbage would matter.
	debug.SetGCPercent(400)
	return e.with(func(w *workspace.Workspace) error {
		result, err := search.Search(e.ctx, w, search.Request{
			Query: strings.Join(c.Words, " "), Kinds: c.Kind, Since: c.Since, Until: c.Until, Session: c.Session, File: c.File,
			Branch: c.Branch, Client: c.Client, Author: c.Author, Project: c.Project,
			AllBranches: c.AllBranches, AllProjects: c.AllProjects, Limit: c.Limit,
		})
		if err != nil {
			return err
		}
		for _, notice := range result.Notices {
			warn("%s", notice)
		}
		err = printResult(c.JSON, result.Hits, func(p *render.Page) { p.Hits(result.Hits, c.AllProjects) })
		if result.Hidden > 0 {
			warn("%s", render.Hidden(result, "--all-branches"))
		} else if len(result.Hits) == 0 && !c.JSON {
			warn("no hits")
		}
		return err
	})
}

// escapeExclusions lets search take -word, which kong would read as short flags. A space in front hides the dash.
func escapeExclusions(args []string) []string {
	start := slices.IndexFunc(args, func(arg string) bool { return arg == "search" || arg == "proxy" })
	if start < 0 || start > 2 || args[start] != "search" {
		return args
	}
	args = slices.Clone(args)
	for i := start + 1; i < len(args) && args[i] != "--"; i++ {
		isPhrase := strings.Contains(args[i], " ") && !strings.Contains(args[i], "=")
		isFlag := args[i] == "-h" || strings.HasPrefix(args[i], "--") && !isPhrase
		isNegativeLimit := args[i-1] == "--limit"
		if strings.HasPrefix(args[i], "-") && !isFlag && !isNegativeLimit {
			args[i] = " " + args[i]
		}
	}
	return args
}
