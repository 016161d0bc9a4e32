package cursor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// A payload is what the client sends to a hook. Every field is optional. It also has the user's e-mail address, which is not read.
type payload struct {
	Name         string   `json:"hook_event_name"`
	Conversation string   `json:"conversation_id"`
	Session      string   `json:"session_id"`
	Generation   string   `json:"generation_id"`
	Model        string   `json:"model"`
	Roots        []string `json:"workspace_roots"`
	Dir          string   `json:"cwd"`
	Transcript   string   `json:"transcript_path"`

	Prompt string `json:"prompt"`
	Text   string `json:"text"`

	Call  string          `json:"tool_use_id"`
	Tool  string          `json:"tool_name"`
	Input json.RawMessage `json:"tool_input"`
	// Output is JSON in a string, and Duration is in milliseconds.
	Output        json.RawMessage `json:"tool_output"`
	Duration      float64         `json:"duration"`
	Error         string          `json:"error_message"`
	FailureType   string          `json:"failure_type"`
	IsInterrupted bool            `json:"is_interrupt"`
	Path          string          `json:"file_path"`
	Edits         []replacement   `json:"edits"`

	Subagent           string `json:"subagent_id"`
	SubagentTranscript string `json:"agent_transcript_path"`
	Parent             string `json:"parent_conversation_id"`
	Task               string `json:"task"`
	Summary            string `json:"summary"`

	// These are a whole turn's. The input includes what was read from the cache, and written to it.
	InputTokens      int64 `json:"input_tokens"`
	OutputTokens     int64 `json:"output_tokens"`
	CacheReadTokens  int64 `json:"cache_read_tokens"`
	CacheWriteTokens int64 `json:"cache_write_tokens"`
}

func (hookReader) Claims(fields agent.Fields) agent.Claim {
	switch {
	case fields.Has("cursor_version", "workspace_roots"):
		return agent.Mine
	case !slices.Contains(events, agent.Decode[string](fields["hook_event_name"])):
		return agent.NotMine
	}
	// No other client both names its events and begins them with a small letter.
	return agent.Mine
}

func (hookReader) Read(data []byte, now time.Time) (agent.Hook, error) {
	p, err := agent.DecodeRecord[payload](data)
	// Prompts and replies get no turn id. The transcript has none, and must know a row again after it was forgotten.
	h := agent.Hook{Name: p.Name, Transcript: local(p.Transcript), Event: capture.Event{Dir: p.folder(), Time: now}}
	h.Session, h.Agent = p.identify()
	switch p.Name {
	case "sessionStart":
		h.Wants.Briefing = true
	case "beforeSubmitPrompt":
		h.Wants = agent.Wants{Briefing: true, FollowsSnapshot: true}
		if h.Agent == "" {
			h.Kind, h.Text = index.Prompt, p.Prompt
		}
	case "postToolUse", "postToolUseFailure":
		h.Wants.FollowsSnapshot = true
		h.Report(p.callEvents(h.Event))
	case "afterFileEdit":
		h.Event = edited(h.Event, local(p.Path), p.Edits)
	case "afterAgentResponse":
		h.Kind, h.Text, h.IsRestated = index.Reply, withoutMarkers(p.Text), p.Text != ""
	case "subagentStop":
		_, file, _ := placeOf(local(p.SubagentTranscript))
		h.Kind, h.Text, h.Agent = index.Reply, p.Summary, cmp.Or(h.Agent, file, p.Subagent, "subagent-"+index.Key(p.Task))
	case "stop", "sessionEnd":
		h.Kind, h.EndsTurn, h.Usage = index.Reply, h.Agent == "", p.usage(h.Event)
	case "preCompact":
		h.Wants.Snapshot = true
	default:
		h.Unread = agent.SkippedIfKnown("hook event", p.Name, unusedEvents).Unread
	}
	if h.Session == "" {
		return agent.Hook{Name: p.Name, Unread: agent.Lacks(p.Name, "conversation_id").Unread}, err
	}
	return h, err
}

const unusedEvents = `preToolUse beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile
	afterAgentThought subagentStart beforeTabFileRead afterTabFileEdit`

// identify returns the session, and the subagent if anything shows that this is one.
func (p payload) identify() (session, subagent string) {
	own := cmp.Or(p.Session, p.Conversation)
	session, subagent, _ = placeOf(local(p.Transcript))
	if subagent != "" {
		return session, subagent
	}
	if session = cmp.Or(p.Parent, p.Conversation, own, session); own != session {
		return session, own
	}
	return session, ""
}

// folder returns where the event happened. The user's hooks run in the client's own folder, and cwd is often empty.
func (p payload) folder() string {
	in := readInput(p.Input)
	dir := cmp.Or(local(p.Dir), local(in.Dir), local(in.WorkingDirectory))
	// A workspace may have several roots. A session stays in the first, and a file in another is found by its path.
	root := cmp.Or(local(append(p.Roots, "")[0]), local(os.Getenv(projectVariable)))
	if own, _ := home(); dir == own {
		dir = ""
	}
	return agent.Within(root, dir)
}

func (p payload) usage(e capture.Event) []index.Usage {
	if p.Name != "stop" {
		return nil
	}
	return []index.Usage{{
		ID: index.Key(name, e.Session, p.Generation, fmt.Sprint(p.InputTokens, p.OutputTokens)), Session: e.Session, Time: e.Time,
		Model: p.Model, Input: max(p.InputTokens-p.CacheReadTokens-p.CacheWriteTokens, 0),
		CacheRead: p.CacheReadTokens, CacheWrite: p.CacheWriteTokens, Output: p.OutputTokens,
	}}
}

func (p payload) callEvents(e capture.Event) []capture.Event {
	c := call{Name: p.Tool, Input: p.Input, Result: readResult(p.Output)}
	if p.Name == "postToolUseFailure" {
		c.Result.Error = cmp.Or(p.Error, p.FailureType, "failed")
		c.Result.IsRejected, c.Result.IsInterrupted = p.FailureType == "permission_denied", p.IsInterrupted
	}
	e.Call, e.Duration = p.Call, time.Duration(p.Duration*float64(time.Millisecond))
	events := c.events(e)
	for i, event := range events {
		if event.Kind == index.Edit {
			// afterFileEdit has the same edit, but Claude Code's settings have no such hook.
			events[i].Call, events[i].IsRestated = "", true
		}
		if event.Kind == index.Edit && event.Before != "" {
			events[i].Before, events[i].After = agent.WholeLines(agent.Within(e.Dir, event.Path), event.Before, event.After)
		}
	}
	return events
}

// edited returns the event of replacements that have just been made in a file.
func edited(e capture.Event, path string, edits []replacement) capture.Event {
	e.Kind, e.Path = index.Edit, path
	for _, edit := range edits {
		before, after := agent.WholeLines(agent.Within(e.Dir, path), edit.Old, edit.New)
		e.Text, e.Before, e.After = e.Text+edit.New+"\n", e.Before+before+"\n", e.After+after+"\n"
	}
	return e
}

// maxOutput is below the length from which the client drops a hook's text.
const maxOutput = 9_999

func (hookReader) Output(hook agent.Hook, text string) string {
	output := struct {
		Continue bool   `json:"continue,omitempty"`
		Context  string `json:"additional_context"`
	}{hook.Name == "beforeSubmitPrompt", plain.Cut(text, maxOutput)}
	return string(agent.Encode(output, "")) + "\n"
}
