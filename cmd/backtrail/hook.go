package main

import (
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/backtrail-dev/backtrail/internal/hook"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type hookCmd struct {
	Client     string `help:"The client that this line was written for. A payload that shows its own client counts for more." placeholder:"NAME" predictor:"client"`
	NoBriefing bool   `help:"Do not brief a new session on earlier work."`
}

func (hookCmd) Help() string {
	return `The agent runs this after each prompt, tool call and reply. It always exits 0; backtrail doctor shows its problems.

Example:

  echo '{"hook_event_name":"UserPromptSubmit","session_id":"s1","prompt":"hello"}' | backtrail hook`
}

func (c hookCmd) Run(e *env) error {
	hook.Run(e.ctx, e.config, hook.Line{Client: c.Client, NoBriefing: c.NoBriefing}, os.Stdin, hookOutput{})
	return nil
}

// hookOutput is stdout, except that a client that has stopped listening does not kill the hook.
type hookOutput struct{}

func (hookOutput) Write(p []byte) (int, error) {
	signal.Ignore(syscall.SIGPIPE)
	return os.Stdout.Write(p)
}

type command interface{ Run(*env) error }

// parseHookLine recognises the lines that init installs. Building kong's grammar takes longer than a whole hook.
func parseHookLine(args []string, config *workspace.Config) (command, bool) {
	if len(args) > 2 && args[0] == "--db" {
		config.Store, args = args[1], args[2:]
	}
	switch strings.Join(args, " ") {
	case "session snapshot":
		return &snapshotCmd{}, true
	case "session resume":
		return &resumeCmd{}, true
	case "session resume --if-snapshot":
		return &resumeCmd{IfSnapshot: true}, true
	}
	// Even with arguments that it does not know, a hook must not fail.
	var command hookCmd
	for i, arg := range args {
		switch name, value, _ := strings.Cut(arg, "="); {
		case name == "-h", name == "--help", name == "--db":
			return nil, false
		case name == "--no-briefing":
			command.NoBriefing = true
		case name == "--client":
			command.Client = value
		case i > 0 && args[i-1] == "--client":
			command.Client = arg
		}
	}
	return command, len(args) > 0 && args[0] == "hook"
}
