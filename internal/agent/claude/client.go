// Package claude reads the hooks and transcripts of Claude Code.
package claude

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

const name = "claude"

// Client describes Claude Code.
func Client() *agent.Client {
	return &agent.Client{
		Name:              name,
		Title:             "Claude Code",
		Resume:            []string{"claude", "--resume"},
		Start:             []string{"claude"},
		LaunchDirVariable: "CLAUDE_PROJECT_DIR",
		Hooks:             hookReader{},
		Transcripts:       transcriptReader{},
		Installation:      installation(),
	}
}

type (
	hookReader       struct{}
	transcriptReader struct{}
)

// Other tools imitate this client's payloads, and add fields of their own.
func (hookReader) Claims(fields agent.Fields) agent.Claim {
	switch {
	case fields.Has("prompt_id"):
		return agent.Mine
	case fields.Has("timestamp", "conversation_id", "hookEventName"), !fields.Has("hook_event_name", "session_id"):
		return agent.NotMine
	}
	return agent.Likely
}

func (hookReader) Read(data []byte, now time.Time) (agent.Hook, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return agent.Hook{}, err
	}
	return agent.Hook{Name: p.Name, Transcript: p.Transcript, Event: p.event(now), Unread: p.verdict().Unread}, nil
}

// maxOutput is how many UTF-16 units of a hook's output reach the model. Past it, only a short preview does.
const maxOutput = 10_000

func (hookReader) Output(hook agent.Hook, text string) string {
	text = plain.Cut(text, maxOutput)
	if !strings.HasPrefix(hook.Name, "PostToolUse") {
		return text
	}
	// After a tool call, plain output does not reach the model.
	return agent.AddedContext(hook.Name, text)
}

func (transcriptReader) Locations() ([]string, error) {
	dir, err := home()
	return []string{paths.Join(dir, "projects")}, err
}

func (transcriptReader) Recognises(line []byte) bool {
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
	return r.Text == nil && r.Session != "" && slices.Contains(strings.Fields(bookkeeping), r.Type)
}

func (transcriptReader) Open(_ string, state []byte) agent.Transcript {
	return newTranscript(agent.Decode[readerState](state))
}

func (transcriptReader) Version() int { return 3 }
