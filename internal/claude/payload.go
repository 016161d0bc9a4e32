// Package claude is the adapter for Claude Code. It alone knows the client's
// hook payloads, transcripts and settings.
package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
)

// A Payload is what the client sends to a hook.
type Payload struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	Dir     string `json:"cwd"`
	Turn    string `json:"prompt_id"`
	// Agent is set inside a subagent.
	Agent     string `json:"agent_id"`
	AgentType string `json:"agent_type"`

	Prompt  string `json:"prompt"`
	Reply   string `json:"last_assistant_message"`
	Summary string `json:"compact_summary"`

	Tool        string          `json:"tool_name"`
	Call        string          `json:"tool_use_id"`
	Input       json.RawMessage `json:"tool_input"`
	Response    json.RawMessage `json:"tool_response"`
	Error       string          `json:"error"`
	Interrupted bool            `json:"is_interrupt"`
	DurationMS  float64         `json:"duration_ms"`
}

// ReadPayload reads one payload. It returns io.EOF if there is none, and does
// not wait for the input to end.
func ReadPayload(r io.Reader) (Payload, error) {
	var p Payload
	limited := &io.LimitedReader{R: r, N: jsonl.MaxLine + 1}
	err := json.NewDecoder(limited).Decode(&p)
	switch {
	case limited.N == 0 && err != nil:
		return Payload{}, errors.New("the hook payload is over the limit of 64 MiB")
	case errors.Is(err, io.EOF):
		return Payload{}, io.EOF
	case err != nil:
		return Payload{}, fmt.Errorf("the hook payload is not valid: %w", err)
	}
	return p, nil
}

// Event returns what the payload reports. An unknown payload gives an event with nothing to store.
func (p Payload) Event(now time.Time) capture.Event {
	e := capture.Event{Session: p.Session, Turn: p.Turn, Agent: p.Agent, Dir: p.Dir, Time: now}
	switch p.Name {
	case "UserPromptSubmit":
		return userEvent(e, p.Prompt)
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

// LaunchDir returns the folder in which the client was started, if this process is its child.
func LaunchDir() string { return os.Getenv("CLAUDE_PROJECT_DIR") }

// Context returns the hook output that passes text on to the model.
func (p Payload) Context(text string) string {
	var output struct {
		Specific struct {
			Event   string `json:"hookEventName"`
			Context string `json:"additionalContext"`
		} `json:"hookSpecificOutput"`
	}
	output.Specific.Event, output.Specific.Context = p.Name, text
	return string(marshal(output, "", "")) + "\n"
}

// marshal encodes one of this package's own types, which cannot fail.
func marshal[T any](value T, prefix, indent string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}
