package claude

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// A payload is what the client sends to a hook.
type payload struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`
	Turn       string `json:"prompt_id"`
	// Agent is set inside a subagent.
	Agent     string `json:"agent_id"`
	AgentType string `json:"agent_type"`

	Prompt  *string `json:"prompt"`
	Reply   string  `json:"last_assistant_message"`
	Summary string  `json:"compact_summary"`

	Tool        string          `json:"tool_name"`
	Call        string          `json:"tool_use_id"`
	Input       json.RawMessage `json:"tool_input"`
	Response    json.RawMessage `json:"tool_response"`
	Error       string          `json:"error"`
	Interrupted bool            `json:"is_interrupt"`
	DurationMS  float64         `json:"duration_ms"`
}

// event returns what the payload reports. An unknown payload gives an event with nothing to store.
func (p payload) event(now time.Time) capture.Event {
	e := capture.Event{Session: p.Session, Turn: p.Turn, Agent: p.Agent, Dir: p.Dir, Time: now}
	switch p.Name {
	case "UserPromptSubmit":
		return userEvent(e, agent.TextOf(p.Prompt))
	case "Stop":
		e.Kind, e.Text, e.EndsTurn = index.Reply, p.Reply, true
	case "SubagentStop":
		// The summariser has no type, and its text arrives again in PostCompact.
		if p.AgentType != "" {
			e.Kind, e.Text = index.Reply, p.Reply
		}
	case "PostCompact":
		e.Kind, e.Text = index.Summary, summaryText(p.Summary)
	case "PostToolUse", "PostToolUseFailure":
		e.Duration = time.Duration(p.DurationMS * float64(time.Millisecond))
		return toolCall{
			name: p.Tool, id: p.Call, input: p.Input, response: p.Response,
			text: p.Error, failed: p.Name == "PostToolUseFailure", interrupted: p.Interrupted,
		}.event(e)
	}
	return e
}

// otherEvents are those that have nothing to store, but that a user may have wired.
const otherEvents = `SessionStart SessionEnd PreCompact PreToolUse PermissionRequest PermissionDenied Notification SubagentStart StopFailure
	PostToolBatch Setup TaskCreated TaskCompleted TeammateIdle ConfigChange CwdChanged FileChanged InstructionsLoaded`

func (p payload) verdict() agent.Verdict {
	switch {
	case p.Name == "UserPromptSubmit" && p.Prompt == nil:
		return agent.Lacks(p.Name, "prompt")
	case strings.HasPrefix(p.Name, "PostToolUse") && (p.Tool == "" || p.Input == nil):
		return agent.Lacks(p.Name, "tool_name or tool_input")
	case lists.IsOneOf(p.Name, "", "UserPromptSubmit", "Stop", "SubagentStop", "PostCompact", "PostToolUse", "PostToolUseFailure"):
		return agent.Used
	}
	return agent.SkippedIfKnown("hook event", p.Name, otherEvents)
}
