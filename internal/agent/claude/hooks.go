package claude

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/text/shell"
)

// A wire joins one of the client's events to one of our commands.
type wire struct {
	event, matcher string
	args           []string
	isBriefing     bool
}

// wiring is the one list of hooks. init writes it, doctor checks it, and a test holds the plugin to it.
var wiring = []wire{
	{event: "UserPromptSubmit", args: []string{"hook"}},
	{event: "PostToolUse", args: []string{"hook"}},
	{event: "PostToolUseFailure", args: []string{"hook"}},
	{event: "Stop", args: []string{"hook"}},
	{event: "SubagentStop", args: []string{"hook"}},
	{event: "PostCompact", args: []string{"hook"}},
	{event: "PreCompact", args: []string{"session", "snapshot"}},
	// Not every compaction is announced by a PreCompact, so its guide must not wait for a snapshot.
	{event: "SessionStart", matcher: "compact", args: []string{"session", "resume"}},
	{event: "SessionStart", matcher: "resume", args: []string{"session", "resume", "--if-snapshot"}},
	{event: "SessionStart", matcher: "startup|clear", args: []string{"session", "resume"}, isBriefing: true},
}

// A Hook is one installed command.
type Hook struct{ Event, Matcher, Command string }

// Hooks returns the hooks that run program, which is the binary with any global flags.
func Hooks(program []string, briefing bool) (hooks []Hook) {
	for _, w := range wiring {
		if briefing || !w.isBriefing {
			hooks = append(hooks, Hook{w.event, w.matcher, shell.Join(slices.Concat(program, w.args)...)})
		}
	}
	return hooks
}

// Program returns the binary that a hook runs.
func (h Hook) Program() string {
	if calls := shell.Parse(h.Command); len(calls) == 1 && len(calls[0].Args) > 0 {
		return calls[0].Args[0]
	}
	return ""
}

// isOurs recognises a hook command of ours, wherever the binary was at the time.
// binary is the name that it has now, which a user may have changed.
func isOurs(command, binary string) bool {
	calls := shell.Parse(command)
	if len(calls) != 1 || calls[0].Program() != serverName && calls[0].Program() != binary {
		return false
	}
	args := calls[0].Args[1:]
	if len(args) > 2 && args[0] == "--db" {
		args = args[2:]
	}
	return slices.ContainsFunc(wiring, func(w wire) bool { return slices.Equal(w.args, args) })
}

// Missing returns the events that hooks leave unwired. The briefing is optional.
func Missing(hooks []Hook) (events []string) {
	for _, w := range wiring {
		if !w.isBriefing && !slices.ContainsFunc(hooks, func(h Hook) bool {
			return h.Event == w.event && slices.Contains(strings.Split(h.Matcher, "|"), w.matcher)
		}) {
			events = append(events, w.event)
		}
	}
	return events
}

// waitsForSnapshot reports whether hooks are the first release's, which give a guide only after a PreCompact.
func waitsForSnapshot(hooks []Hook) bool {
	return slices.ContainsFunc(hooks, func(h Hook) bool { return h.Matcher == "compact|resume" })
}

// A hookGroup is the nested form in which the client wants a hook. It ignores a flat one.
type hookGroup struct {
	Matcher string      `json:"matcher,omitempty"`
	Hooks   []hookEntry `json:"hooks"`
}

type hookEntry struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

func (h Hook) group() hookGroup { return hookGroup{h.Matcher, []hookEntry{{"command", h.Command}}} }
