package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/gitsync"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type syncCmd struct {
	Remote     string `help:"A remote of this clone, or any address that git can reach." placeholder:"NAME|URL"`
	Share      string `help:"What to send there: none, notes, pushed (also the conversations behind pushed code) or all." placeholder:"LEVEL" predictor:"level"`
	Auto       *bool  `negatable:"" help:"Sync in the background when a session starts, at most hourly."`
	DryRun     bool   `help:"Say what would be sent, and send nothing."`
	Yes        bool   `short:"y" help:"Do not ask first, and accept the notes that teammates have pinned."`
	Status     bool   `xor:"task" help:"List the remotes, their members and what is waiting."`
	Leave      bool   `xor:"task" help:"Remove this store's rows from the remote, and stop syncing with it."`
	Background bool   `hidden:""`
}

func (syncCmd) Help() string {
	return "Whoever can read the remote can read what you send.\n\nExamples:\n\n  backtrail sync --remote origin --share pushed\n  backtrail sync"
}

func (c *syncCmd) Validate() error {
	if !slices.Contains([]gitsync.Level{"", gitsync.None, gitsync.Notes, gitsync.Pushed, gitsync.All}, gitsync.Level(c.Share)) {
		return fmt.Errorf("--share must be none, notes, pushed or all, and is %q", c.Share)
	}
	return nil
}

func (c *syncCmd) Run(e *env) error {
	request := gitsync.Request{
		Remote: c.Remote, Level: gitsync.Level(c.Share), Auto: c.Auto, DryRun: c.DryRun, MayPrompt: isTerminal(os.Stdin),
		Consent: c.consent,
	}
	return e.with(func(w *workspace.Workspace) error {
		switch {
		case c.Background:
			gitsync.InBackground(e.ctx, w)
			return nil
		case c.Status:
			statuses, err := gitsync.Statuses(e.ctx, w)
			if err != nil {
				return err
			}
			return printPage(func(p *render.Page) { p.Remotes(statuses) })
		case c.Leave:
			return c.leave(e, w, request)
		}
		outcomes, err := gitsync.Sync(e.ctx, w, request)
		for _, outcome := range outcomes {
			for _, warning := range outcome.Warnings {
				warn("%s", warning)
			}
			say("%s", render.Exchanged(outcome))
		}
		if c.Auto != nil && !c.DryRun && err == nil {
			sayAuto(*c.Auto)
		}
		if len(outcomes) > 0 {
			err = errors.Join(err, c.offerPins(e, w))
		}
		return err
	})
}

func sayAuto(isOn bool) {
	if isOn {
		say("A session's start now syncs, at most hourly.")
	} else {
		say("A session's start no longer syncs.")
	}
}

// offerPins shows what teammates want in every guide, and asks about each. Without an answer, it is offered again next time.
func (c *syncCmd) offerPins(e *env, w *workspace.Workspace) error {
	pins, err := gitsync.OfferedPins(e.ctx, w)
	if err != nil {
		return err
	}
	for _, pin := range pins {
		page := newPage()
		page.OfferedPin(pin)
		fmt.Print(page)
		answer, isAnswered := "yes", c.Yes
		// Reading a pipe that nobody writes to would hang a script that never had to answer.
		if !c.Yes && isTerminal(os.Stdin) {
			answer, isAnswered = ask("Put it into your agent's guides? [y/N]")
		}
		if !isAnswered {
			say("It is not in your agent's guides. To accept it: backtrail sync --yes")
			continue
		}
		if err := gitsync.AnswerPin(e.ctx, w, pin, isYes(answer)); err != nil {
			return err
		}
	}
	return nil
}

func (c *syncCmd) consent(preview gitsync.Preview) bool {
	// A question must not be hidden by a pager.
	page := newPage()
	page.Preview(preview)
	fmt.Print(page)
	// A dry run sends nothing, so there is nothing to ask.
	return c.DryRun || c.Yes || confirm("Go ahead?")
}

func (c *syncCmd) leave(e *env, w *workspace.Workspace, request gitsync.Request) error {
	departures, err := gitsync.Leave(e.ctx, w, request, c.Yes)
	for _, left := range departures {
		for _, warning := range left.Warnings {
			warn("%s", warning)
		}
		switch {
		case c.DryRun:
			say("Would remove this store's data from %s.", left.Remote)
		case left.IsEmptied:
			say("Removed this store's data from %s. The others drop it at their next sync. What you received stays.", left.Remote)
		default:
			say("Stopped syncing with %s, which does not answer. What was sent there was not removed.", left.Remote)
		}
	}
	return err
}
