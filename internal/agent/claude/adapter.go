// Package claude is the adapter for Claude Code.
package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// Adapter implements [agent.Adapter].
type Adapter struct{}

// Name implements [agent.Adapter].
func (Adapter) Name() string { return "claude" }

// Title implements [agent.Adapter].
func (Adapter) Title() string { return "Claude Code" }

// Claims implements [agent.Adapter]. Other tools imitate this client's payloads, and add fields of their own.
func (Adapter) Claims(fields agent.Fields) agent.Claim {
	switch {
	case fields.Has("prompt_id"):
		return agent.Mine
	case fields.Has("timestamp", "conversation_id", "hookEventName"), !fields.Has("hook_event_name", "session_id"):
		return agent.NotMine
	}
	return agent.Likely
}

// IsInstalled implements [agent.Adapter].
func (Adapter) IsInstalled(site agent.Site) bool {
	setup, _ := NewSetup(site)
	return settings.IsInstalled("claude", setup.configDir)
}

// ReadHook implements [agent.Adapter].
func (Adapter) ReadHook(data []byte, now time.Time) (agent.Hook, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return agent.Hook{}, fmt.Errorf("the hook payload is not valid: %w", err)
	}
	return agent.Hook{Name: p.Name, Transcript: p.Transcript, Event: p.event(now)}, nil
}

// maxTold is how many UTF-16 units of a hook's output reach the model. Past it, only a short preview does.
const maxTold = 10_000

// Tell implements [agent.Adapter].
func (Adapter) Tell(hook agent.Hook, text string) string {
	text = plain.Cut(text, maxTold)
	if !strings.HasPrefix(hook.Name, "PostToolUse") {
		return text
	}
	// After a tool call, plain output does not reach the model.
	return agent.AddedContext(hook.Name, text)
}

// LaunchDir implements [agent.Adapter].
func (Adapter) LaunchDir() string { return os.Getenv("CLAUDE_PROJECT_DIR") }

// Resume implements [agent.Adapter].
func (Adapter) Resume(session string) []string { return []string{"claude", "--resume", session} }

// History implements [agent.Adapter].
func (Adapter) History() ([]string, error) {
	setup, err := NewSetup(agent.Site{})
	return []string{filepath.Join(setup.configDir, "projects")}, err
}

// Recognises implements [agent.Adapter].
func (Adapter) Recognises(line []byte) bool {
	r := agent.Decode[struct {
		Type    string `json:"type"`
		Session string `json:"sessionId"`
		Message struct {
			Content json.RawMessage `json:"content"`
		} `json:"message"`
		// A row to import has a text, and the client's records have none.
		Text json.RawMessage `json:"text"`
	}](line)
	switch r.Type {
	case "user", "assistant":
		return r.Text == nil && r.Message.Content != nil
	case "summary", "file-history-snapshot":
		return r.Text == nil
	}
	return r.Text == nil && r.Session != "" && slices.Contains(bookkeeping, r.Type)
}

// bookkeeping are the records that may be all there is in a session in which nothing was said.
var bookkeeping = []string{
	"system", "progress", "attachment", "queue-operation", "custom-title", "ai-title", "pr-link", "last-prompt", "mode", "permission-mode",
}

// Transcript implements [agent.Adapter].
func (Adapter) Transcript(_ string, state []byte) agent.Transcript {
	return newTranscript(agent.Decode[readerState](state))
}

// Version implements [agent.Adapter].
func (Adapter) Version() int { return 1 }
