package claude

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/shell"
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

// Hooks returns the hooks that run program, which is the binary with any global flags.
func Hooks(program []string, briefing bool) (hooks []settings.Hook) {
	for _, w := range wiring {
		if briefing || !w.isBriefing {
			hooks = append(hooks, settings.Hook{Event: w.event, Matcher: w.matcher, Command: shell.Join(slices.Concat(program, w.args)...)})
		}
	}
	return hooks
}

// Missing returns the events that hooks leave unwired. The briefing is optional.
func Missing(hooks []settings.Hook) (events []string) {
	for _, w := range wiring {
		if !w.isBriefing && !slices.ContainsFunc(hooks, func(h settings.Hook) bool {
			return h.Event == w.event && slices.Contains(strings.Split(h.Matcher, "|"), w.matcher)
		}) {
			events = append(events, w.event)
		}
	}
	return events
}

// waitsForSnapshot reports whether hooks are the first release's, which give a guide only after a PreCompact.
func waitsForSnapshot(hooks []settings.Hook) bool {
	return slices.ContainsFunc(hooks, func(h settings.Hook) bool { return h.Matcher == "compact|resume" })
}
