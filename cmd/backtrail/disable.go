package main

import "github.com/backtrail-dev/backtrail/internal/app"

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
	return e.withClosing(func(a *app.App) error {
		project, err := a.SetRecording(e.ctx, on)
		if err == nil {
			say("Recording in %s is %s.", project, state)
		}
		return err
	})
}
