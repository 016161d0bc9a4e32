package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/backtrail-dev/backtrail/internal/app"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/snapshot"
)

type sessionCmd struct {
	List     listCmd     `cmd:"" help:"List this project's sessions."`
	Resume   resumeCmd   `cmd:"" help:"Print a session's guide."`
	Snapshot snapshotCmd `cmd:"" help:"Store a session's guide as it stands."`
}

func (sessionCmd) Help() string { return "Example:\n\n  backtrail session list" }

// inSession does work for the session of the hook payload on stdin, or else for the one that a person names.
func (e *env) inSession(name string, work func(a *app.App, session string, isHook bool) error) error {
	asHook := func(a *app.App, session string) error { return work(a, session, true) }
	if !isTerminal(os.Stdin) && app.SessionHook(e.ctx, e.config, os.Stdin, asHook) {
		return nil
	}
	return e.with(func(a *app.App) error {
		session, err := a.Aim(e.ctx, name)
		if err != nil {
			return err
		}
		return work(a, session, false)
	})
}

type resumeCmd struct {
	IfSnapshot bool   `help:"Print nothing unless the session has a snapshot."`
	Session    string `help:"The session, or the beginning of its id (default: this worktree's latest)." placeholder:"ID"`
	Budget     int    `help:"The most UTF-16 units to print, 300 to 9500 (default: 6000, or 2000 for a briefing)." placeholder:"N"`
}

func (resumeCmd) Help() string {
	return "A session with no history gets a briefing on earlier work.\n\nExample:\n\n  backtrail session resume --budget 2500"
}

func (c *resumeCmd) Validate() error {
	if c.Budget != 0 && (c.Budget < snapshot.MinBudget || c.Budget > snapshot.MaxBudget) {
		return fmt.Errorf("--budget must be between %d and %d", snapshot.MinBudget, snapshot.MaxBudget)
	}
	return nil
}

func (c *resumeCmd) Run(e *env) error {
	return e.inSession(c.Session, func(a *app.App, session string, isHook bool) error {
		guide, err := a.Guide(e.ctx, app.GuideRequest{Session: session, Budget: c.Budget, IfSnapshot: c.IfSnapshot})
		if !isHook && !c.IfSnapshot && err == nil && (c.Session != "" || isTerminal(os.Stderr)) && !a.HasSession(e.ctx, session) {
			warn("that session has no rows; `backtrail session list` shows those that do")
		}
		if guide == "" {
			return err
		}
		if err != nil && !isHook {
			warn("the guide may be incomplete: %v", err)
			err = nil
		}
		_, writeErr := io.WriteString(hookOutput{}, guide)
		return errors.Join(err, writeErr)
	})
}

type snapshotCmd struct {
	Session string `help:"The session, or the beginning of its id (default: this worktree's latest)." placeholder:"ID"`
}

func (snapshotCmd) Help() string {
	return "Claude Code runs this before a compaction.\n\nExample:\n\n  backtrail session snapshot"
}

func (c *snapshotCmd) Run(e *env) error {
	return e.inSession(c.Session, func(a *app.App, session string, isHook bool) error {
		if session == "" {
			warn("this worktree has no session to store; see `backtrail session list`")
			return nil
		}
		id, err := a.Snapshot(e.ctx, session)
		if err == nil && !isHook {
			// The client would pass stdout on to its summariser.
			warn("stored snapshot %s of session %s", id, session)
		}
		return err
	})
}

type listCmd struct {
	JSON        bool `name:"json" help:"Print a JSON array."`
	AllProjects bool `help:"List every project's sessions."`
	Limit       int  `help:"The most sessions to list (default: all)." placeholder:"N"`
}

func (listCmd) Help() string { return "Example:\n\n  backtrail session list --limit 5" }

func (c *listCmd) Run(e *env) error {
	return e.with(func(a *app.App) error {
		sessions, err := a.Sessions(e.ctx, c.AllProjects, c.Limit)
		if err != nil {
			return err
		}
		if len(sessions) == 0 && !c.JSON {
			warn("no sessions here yet; `backtrail import` brings in past ones")
		}
		return printResult(c.JSON, sessions, func(p *render.Page) { p.Sessions(sessions, c.AllProjects) })
	})
}
