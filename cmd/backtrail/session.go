package main

import (
	"fmt"
	"os"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/guide"
	"github.com/backtrail-dev/backtrail/internal/hook"
	"github.com/backtrail-dev/backtrail/internal/session"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/snapshot"
)

type sessionCmd struct {
	List     listCmd     `cmd:"" help:"List this project's sessions."`
	Show     readCmd     `cmd:"" help:"Print a conversation as it went."`
	Resume   resumeCmd   `cmd:"" help:"Print a session's guide."`
	Snapshot snapshotCmd `cmd:"" help:"Store a session's guide as it stands."`
}

func (sessionCmd) Help() string { return "Example:\n\n  backtrail session list" }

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
	request := guide.Request{Budget: c.Budget, IfSnapshot: c.IfSnapshot}
	if e.runAsHook(hook.Line{Wants: agent.Wants{Guide: true}, Guide: request}) {
		return nil
	}
	return e.inSession(c.Session, func(w *workspace.Workspace, session string) error {
		request.Session = session
		text, err := guide.Render(e.ctx, w, request)
		if err == nil && !c.IfSnapshot && (c.Session != "" || isTerminal(os.Stderr)) && !w.Index.HasSession(e.ctx, session) {
			warn("that session has no rows; `backtrail session list` shows those that do")
		}
		if text == "" {
			return err
		}
		if err != nil {
			warn("the guide may be incomplete: %v", err)
		}
		_, err = os.Stdout.WriteString(text)
		return err
	})
}

// runAsHook serves the hook payload on stdin, and reports whether there was one.
func (e *env) runAsHook(line hook.Line) bool {
	return !isTerminal(os.Stdin) && hook.Run(e.ctx, e.config, line, os.Stdin, hookOutput{})
}

// inSession does work for the session that a person names, in that session's worktree.
func (e *env) inSession(name string, work func(w *workspace.Workspace, session string) error) error {
	return e.with(func(w *workspace.Workspace) error {
		w, session, err := session.Find(e.ctx, w, name)
		if err != nil {
			return err
		}
		return work(w, session)
	})
}

type snapshotCmd struct {
	Session string `help:"The session, or the beginning of its id (default: this worktree's latest)." placeholder:"ID"`
}

func (snapshotCmd) Help() string {
	return "The agent runs this before a compaction.\n\nExample:\n\n  backtrail session snapshot"
}

func (c *snapshotCmd) Run(e *env) error {
	if e.runAsHook(hook.Line{Wants: agent.Wants{Snapshot: true}}) {
		return nil
	}
	return e.inSession(c.Session, func(w *workspace.Workspace, session string) error {
		if session == "" {
			warn("this worktree has no session to store; see `backtrail session list`")
			return nil
		}
		id, err := guide.StoreSnapshot(e.ctx, w, session)
		if err == nil {
			warn("stored snapshot %s of session %s", id, session)
		}
		return err
	})
}
