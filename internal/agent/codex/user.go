package codex

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// requestHeadings end what an editor or the desktop app puts before the user's words.
var requestHeadings = []string{"## My request for Codex:", "## My request:"}

// commentHeadings begin a part of that which the user did write.
var commentHeadings = []string{"# Diff comments:", "# Browser comments:", "# Response annotations:"}

// notices begin the messages that the client writes in the user's name.
var notices = []string{
	"<environment_context>", "<user_instructions>", "<subagent_notification>", "<turn_aborted>", "<hook_prompt ", "<goal_context>",
	"<codex_internal_context", "<codex_delegation>", "<heartbeat>", "<user_action>",
}

// userEvent returns the event of a message in the user's name.
func userEvent(e capture.Event, message string) capture.Event {
	text := strings.TrimSpace(message)
	isNotice := slices.ContainsFunc(notices, func(notice string) bool { return strings.HasPrefix(text, notice) })
	isScheduled := strings.HasPrefix(text, "Automation: ") && strings.Contains(text, "\nAutomation ID: ")
	if isNotice || isScheduled || e.Agent != "" {
		return agent.Typed(e, message, "")
	}
	return agent.Typed(e, message, withoutPreamble(text))
}

func withoutPreamble(message string) string {
	// The client puts its headings at the very start. A person who quotes one has words before it.
	if !strings.HasPrefix(message, "#") && !strings.HasPrefix(message, "<") {
		return message
	}
	for _, heading := range requestHeadings {
		// The selected text, which comes first, may have the heading too.
		at := strings.LastIndex("\n"+message, "\n"+heading)
		if at < 0 {
			continue
		}
		preamble, request := message[:at], strings.TrimSpace(message[at+len(heading):])
		for _, comments := range commentHeadings {
			if from := strings.Index("\n"+preamble, "\n"+comments); from >= 0 {
				return request + "\n\n" + preamble[from:]
			}
		}
		return request
	}
	return message
}
