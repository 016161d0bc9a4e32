package main

import (
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/backtrail-dev/backtrail/internal/app/record"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
)

type hookCmd struct{}

func (hookCmd) Help() string {
	return `The agent runs this after each prompt, tool call and reply. It always exits 0; backtrail doctor shows its problems.

Example:

  echo '{"hook_event_name":"UserPromptSubmit","session_id":"s1","prompt":"hello"}' | backtrail hook`
}

func (hookCmd) Run(e *env) error {
	record.Hook(e.ctx, e.config, os.Stdin, hookOutput{})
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
	case "hook":
		return hookCmd{}, true
	case "session snapshot":
		return &snapshotCmd{}, true
	case "session resume":
		return &resumeCmd{}, true
	case "session resume --if-snapshot":
		return &resumeCmd{IfSnapshot: true}, true
	}
	// Even with arguments that it does not know, a hook must not fail.
	isKnown := slices.ContainsFunc(args, func(arg string) bool { return arg == "-h" || arg == "--help" || strings.HasPrefix(arg, "--db") })
	return hookCmd{}, len(args) > 0 && args[0] == "hook" && !isKnown
}
