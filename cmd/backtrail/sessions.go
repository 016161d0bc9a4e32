package main

import (
	"os"

	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/session"
	"github.com/backtrail-dev/backtrail/internal/web"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type listCmd struct {
	JSON        bool   `name:"json" help:"Print a JSON array."`
	AllProjects bool   `help:"List every project's sessions."`
	Since       string `help:"Only those active from this time on: 3d, 2w, yesterday or a date." placeholder:"WHEN"`
	Branch      string `help:"Only those with rows on this branch." placeholder:"NAME" predictor:"branch"`
	Limit       *int   `help:"The most sessions to list; 0 for all (default: 20, or all with --json)." placeholder:"N"`
}

func (listCmd) Help() string { return "Example:\n\n  backtrail session list --since 1w" }

func (c *listCmd) Run(e *env) error {
	request := session.ListRequest{Since: c.Since, Branch: c.Branch, AllProjects: c.AllProjects}
	if c.Limit != nil {
		request.Limit = *c.Limit
	} else if !c.JSON {
		request.Limit = usualSessions
	}
	return e.with(func(w *workspace.Workspace) error {
		sessions, more, err := session.List(e.ctx, w, request)
		if err != nil {
			return err
		}
		err = printResult(c.JSON, sessions, func(p *render.Page) { p.Sessions(sessions, c.AllProjects) })
		if len(sessions) == 0 && !c.JSON {
			warn("no such sessions here; `backtrail import` brings in past ones")
		} else if more > 0 && c.Limit == nil {
			warn("%s left out; --limit 0 lists all", plain.Count(more, "older session"))
		}
		return err
	})
}

type readCmd struct {
	ID       string `arg:"" help:"The session, or the beginning of its id."`
	Full     bool   `help:"Unfold the tool calls. With --html, include their output."`
	HTML     bool   `name:"html" help:"Print one web page that can be shared." xor:"format"`
	Markdown bool   `help:"Print markdown." xor:"format"`
	JSON     bool   `name:"json" help:"Print a JSON object." xor:"format"`
}

func (readCmd) Help() string {
	return "Examples:\n\n  backtrail session show fe1ffae3\n  backtrail session show fe1ffae3 --html > session.html"
}

func (c *readCmd) Run(e *env) error {
	return e.with(func(w *workspace.Workspace) error { return c.print(e, w) })
}

func (c *readCmd) print(e *env, w *workspace.Workspace) error {
	conversation, err := session.Read(e.ctx, w, c.ID)
	if err != nil {
		return err
	}
	if c.HTML {
		return web.Export(e.ctx, os.Stdout, w, conversation, c.Full)
	}
	return printResult(c.JSON, conversation, func(p *render.Page) {
		if c.Markdown {
			p.ConversationMarkdown(conversation, c.Full)
		} else {
			p.Conversation(conversation, c.Full)
		}
	})
}
