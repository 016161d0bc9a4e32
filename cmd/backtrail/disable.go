package main

import (
	"github.com/backtrail-dev/backtrail/internal/app/upkeep"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
)

type disableCmd struct{}

func (disableCmd) Help() string {
	return "What is stored stays. BACKTRAIL_DISABLE=1 stops recording for one process and its children.\n\nExample:\n\n  backtrail disable"
}

func (disableCmd) Run(e *env) error {
	return e.setRecording(false, "off; `backtrail enable` turns it on")
}

type enableCmd struct{}

func (enableCmd) Help() string { return "Example:\n\n  backtrail enable" }

func (enableCmd) Run(e *env) error { return e.setRecording(true, "on") }

func (e *env) setRecording(on bool, state string) error {
	return e.withClosing(func(w *workspace.Workspace) error {
		project, err := upkeep.SetRecording(e.ctx, w, on)
		if err == nil {
			say("Recording in %s is %s.", project, state)
		}
		return err
	})
}
