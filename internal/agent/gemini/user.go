package gemini

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// notices begin the messages that the client writes in the user's name.
var notices = []string{
	"Here is the user's editor context as a JSON object", "Here is a summary of changes in the user's editor context",
	"[System: ", "- **Workspace Directories:**", "User has manually exited Plan Mode.",
}

// interrupted is what the client writes in the model's name.
const interrupted = "[The previous response was interrupted before it completed.]"

// withoutContext returns a message without what hooks and the client added to it.
func withoutContext(message string) string {
	if strings.HasPrefix(message, "System: Please continue") || strings.HasPrefix(message, "System: Potential loop") {
		// The client nudges the model in the user's place.
		return ""
	}
	message, _, _ = strings.Cut(message, "--- Content from referenced files ---")
	return strings.TrimSpace(agent.WithoutTag(agent.WithoutTag(message, "hook_context"), "session_context"))
}

// userEvent returns the event of a message in the user's name.
func userEvent(e capture.Event, message string) capture.Event {
	message = withoutContext(message)
	switch {
	case capture.IsShellReport(message):
		return shellEvent(e, message)
	case slices.ContainsFunc(notices, func(notice string) bool { return strings.HasPrefix(message, notice) }):
		return agent.Typed(e, message, "")
	case strings.HasPrefix(message, "User steering update:"):
		// The end of a background command comes in the same wrapper, after any words of the user's.
		words, _, _ := strings.Cut(agent.InTag(message, "user_input"), "[Background command ")
		return agent.Typed(e, message, words)
	}
	return agent.Typed(e, message, message)
}

// shellEvent reads the message in which the client reports what the user ran with "!".
func shellEvent(e capture.Event, message string) capture.Event {
	_, report, _ := strings.Cut(message, "```sh\n")
	command, output, _ := strings.Cut(report, "\n```\n\nThis produced the following result:\n```\n")
	unescape := strings.NewReplacer(`\\`, `\`, "\\`", "`").Replace
	e.Kind, e.Source, e.ReportedAs = index.Command, index.UserSource, message
	e.Command, e.Text = unescape(command), unescape(strings.TrimSuffix(output, "```"))
	return e
}
