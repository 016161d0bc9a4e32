package main

import (
	"github.com/backtrail-dev/backtrail/internal/disable"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type disableCmd struct {
	Everywhere bool `help:"Record only where enable has been run." xor:"mode"`
	List       bool `help:"List where recording is off, and the exceptions." xor:"mode"`
}

func (disableCmd) Help() string {
	return "It covers all that lies below this folder, repositories included. What is stored stays. " +
		"BACKTRAIL_DISABLE=1 stops recording for one process and its children.\n\nExamples:\n\n  backtrail disable\n  backtrail disable --list"
}

func (c *disableCmd) Run(e *env) error {
	if !c.List {
		return e.setRecording(false, c.Everywhere, "off; `backtrail enable` in a folder turns it on there")
	}
	return e.with(func(w *workspace.Workspace) error {
		rules, err := disable.List(e.ctx, w)
		if err != nil {
			return err
		}
		return printPage(func(p *render.Page) { p.Rules(rules) })
	})
}

type enableCmd struct {
	Everywhere bool `help:"Take back disable --everywhere."`
}

func (enableCmd) Help() string { return "Example:\n\n  backtrail enable" }

func (c *enableCmd) Run(e *env) error { return e.setRecording(true, c.Everywhere, "on") }

func (e *env) setRecording(on, everywhere bool, state string) error {
	return e.withClosing(func(w *workspace.Workspace) (err error) {
		where := "wherever no other rule holds"
		if everywhere {
			err = disable.SetEverywhere(e.ctx, w, on)
		} else {
			where, err = disable.SetHere(e.ctx, w, on)
			where = "in and below " + where
		}
		if err == nil {
			say("Recording %s is %s.", where, state)
		}
		return err
	})
}
