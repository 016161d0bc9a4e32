// Package codex reads the hooks and transcripts of Codex CLI.
package codex

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

const name = "codex"

// Client describes Codex.
func Client() *agent.Client {
	return &agent.Client{
		Name:         name,
		Title:        "Codex",
		Resume:       []string{"codex", "resume"},
		Start:        []string{"codex"},
		Hooks:        hookReader{},
		Transcripts:  transcriptReader{},
		Installation: installation(),
	}
}

type (
	hookReader       struct{}
	transcriptReader struct{}
)

func (hookReader) Claims(fields agent.Fields) agent.Claim {
	transcript := fields["transcript_path"]
	switch {
	case !fields.Has("hook_event_name"), fields.Has("conversation_id", "workspace_roots"):
		return agent.NotMine
	case fields.Has("turn_id"), string(transcript) == "null" && fields.Has("model"),
		strings.HasPrefix(filepath.Base(agent.Decode[string](transcript)), "rollout-"):
		return agent.Mine
	}
	return agent.IfNamed
}

// A payload is what the client sends to a hook.
type payload struct {
	Name       string          `json:"hook_event_name"`
	Session    string          `json:"session_id"`
	Transcript string          `json:"transcript_path"`
	Dir        string          `json:"cwd"`
	Turn       string          `json:"turn_id"`
	Agent      string          `json:"agent_id"`
	Source     string          `json:"source"`
	Prompt     *string         `json:"prompt"`
	Reply      string          `json:"last_assistant_message"`
	Tool       string          `json:"tool_name"`
	Call       string          `json:"tool_use_id"`
	Input      json.RawMessage `json:"tool_input"`
	Response   json.RawMessage `json:"tool_response"`
}

// maxOutput is how many bytes of a hook's output reach the model. Past it, the middle is cut out.
const maxOutput = 10_000

func (hookReader) Read(data []byte, now time.Time) (agent.Hook, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return agent.Hook{}, err
	}
	h := agent.Hook{Name: p.Name, Transcript: p.Transcript, MaxBytes: maxOutput}
	h.Event = capture.Event{Session: p.Session, Turn: p.Turn, Agent: p.Agent, Dir: p.Dir, Time: now}
	if p.Agent != "" {
		// A subagent's turn is part of its parent's.
		h.Turn = ""
	}
	switch p.Name {
	case "UserPromptSubmit":
		h.Event = userEvent(h.Event, agent.TextOf(p.Prompt))
		if p.Prompt == nil {
			h.Unread = agent.Lacks(p.Name, "prompt").Unread
		}
	case "Stop", "SubagentStop":
		h.Kind, h.Text, h.EndsTurn = index.Reply, p.Reply, p.Name == "Stop"
	case "PreCompact":
		h.Wants.Snapshot = true
	case "SessionStart":
		h.Wants.Briefing = p.Source == "startup" || p.Source == "clear"
		if p.Source == "compact" || p.Source == "resume" {
			h.Wants.FindCompaction = p.hasCompacted
		}
	case "PostToolUse":
		if p.Tool == "" || p.Input == nil {
			h.Unread = agent.Lacks(p.Name, "tool_name or tool_input").Unread
		}
		if events := p.call(h.Event); len(events) > 0 {
			h.Earlier, h.Event = events[:len(events)-1], events[len(events)-1]
		}
	default:
		h.Unread = agent.SkippedIfKnown("hook event", p.Name,
			"PreToolUse PermissionRequest PostCompact SubagentStart Interrupt SessionEnd").Unread
	}
	return h, nil
}

func (p payload) call(e capture.Event) []capture.Event {
	e.Call = p.Call
	command := agent.Decode[toolInput](p.Input).script()
	switch p.Tool {
	case "apply_patch":
		return agent.Patched(e, command)
	case "Bash":
		if ran, found := p.findItem(); found {
			return ran.events(e)
		}
		e.Kind, e.Command, e.Text = index.Command, command, agent.Decode[string](p.Response)
		return withPatches(e)
	}
	return otherCall(e, p.Tool, p.Input, agent.Decode[string](p.Response))
}

// findItem looks for a command at the end of the rollout, which alone has its exit code.
func (p payload) findItem() (item, bool) {
	for _, most := range []int64{16 << 10, 1 << 20} {
		lines, _ := agent.Tail(p.Transcript, 0, most)
		for len(lines) > 0 {
			var line []byte
			line, lines = agent.LastLineWith(lines, `"id":"`+p.Call+`"`)
			if r := agent.Decode[record](line).Payload; r.Type == "item_completed" && r.Item.ID == p.Call {
				return r.Item, true
			}
		}
	}
	return item{}, false
}

// maxWatched bounds the search for a compaction, whose record is followed by little.
const maxWatched = 16 << 20

// hasCompacted reports whether there was a compaction since the last guide. The client's own word will not do:
// two in a row are both announced at the next prompt, and one just before the user quits never is.
func (p payload) hasCompacted(cursor string) (isDue bool, next string) {
	var file string
	var from int64
	if _, err := fmt.Sscan(cursor, &file, &from); err != nil || file != index.Key(p.Transcript) {
		from = 0
	}
	lines, end := agent.Tail(p.Transcript, from, maxWatched)
	if end < 0 {
		return p.Source == "compact", cursor
	}
	return bytes.Contains(lines, []byte(`"type":"compacted"`)), fmt.Sprint(index.Key(p.Transcript), " ", end)
}

func (hookReader) Output(hook agent.Hook, text string) string {
	return agent.AddedContext(hook.Name, strings.ToValidUTF8(text[:min(len(text), maxOutput)], ""))
}
