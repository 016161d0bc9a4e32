package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
)

// A record is a line of a rollout. In the oldest there is no envelope, and the line is the content.
type record struct {
	Time    time.Time `json:"timestamp"`
	Ordinal int       `json:"ordinal"`
	Type    string    `json:"type"`
	ID      string    `json:"id"`
	Payload content   `json:"payload"`
}

func (r record) isOldHeader(line []byte) bool {
	fields := agent.Decode[agent.Fields](line[:min(len(line), 1<<20)])
	return r.Type == "" && r.ID != "" && !r.Time.IsZero() && fields.Has("instructions", "git") && !fields.Has("text")
}

type content struct {
	Type string `json:"type"`
	// These describe the session.
	ID         string      `json:"id"`
	Session    string      `json:"session_id"`
	Dir        string      `json:"cwd"`
	Mode       string      `json:"history_mode"`
	ForkedFrom string      `json:"forked_from_id"`
	OwnFrom    int         `json:"subagent_history_start_ordinal"`
	Base       historyBase `json:"history_base"`
	Git        struct {
		Branch string `json:"branch"`
	} `json:"git"`

	Turn    string `json:"turn_id"`
	Item    item   `json:"item"`
	Message string `json:"message"`

	// These are of older rollouts.
	Role      string          `json:"role"`
	Content   blocks          `json:"content"`
	Name      string          `json:"name"`
	Call      string          `json:"call_id"`
	Arguments string          `json:"arguments"`
	Input     string          `json:"input"`
	Output    json.RawMessage `json:"output"`
	Success   bool            `json:"success"`
	Changes   changes         `json:"changes"`
	Turns     int             `json:"num_turns"`
}

type rolloutState struct {
	Session, Agent, Turn, Dir, Branch string
	// Clock never runs backwards.
	Clock time.Time
	// HasItems is set for a current rollout, and IsBare for one without envelopes.
	HasItems, IsBare bool
	// OwnFrom is the first ordinal that a subagent did not inherit.
	OwnFrom int
	// Prompts counts them, to name the turns where the client does not.
	Prompts  int
	HasTurns bool
	// TurnBegan is when the latest turn did, and TurnStarts has that for each of the latest prompts.
	TurnBegan  time.Time
	TurnStarts []time.Time
}

// A rollout reads one file.
type rollout struct {
	rolloutState
	agent.Reading
	path string
	// calls are those that wait for their output.
	calls map[string]content
}

func (t *rollout) State() any {
	if !t.IsWhole() || len(t.calls) > 0 {
		return nil
	}
	return t.rolloutState
}

func (t *rollout) event() capture.Event {
	return capture.Event{
		Session: t.Session, Agent: t.Agent, Turn: t.Turn, Dir: t.Dir, Branch: t.Branch, BranchIsUnsure: true, Time: t.Clock,
	}
}

func (t *rollout) Read(line []byte) ([]agent.Item, error) {
	r, err := jsonl.Decode[record](line)
	var mismatch *json.UnmarshalTypeError
	if err != nil && !errors.As(err, &mismatch) {
		return nil, err
	}
	if r.Time.After(t.Clock) {
		t.Clock = r.Time
	}
	switch {
	case t.Session == "" && r.Type == "":
		t.Session, t.Branch, t.IsBare = r.ID, agent.Decode[content](line).Git.Branch, true
	case t.Session == "":
		t.open(r.Payload)
	case t.IsBare:
		// These have no times, so each gets the next millisecond.
		t.Clock = t.Clock.Add(time.Millisecond)
		t.readBare(agent.Decode[content](line))
	case r.Ordinal < t.OwnFrom:
	default:
		t.read(r.Type, r.Payload)
	}
	return t.Take(), nil
}

func (t *rollout) open(meta content) {
	t.Session, t.Dir, t.Branch = cmp.Or(meta.Session, meta.ID), meta.Dir, meta.Git.Branch
	t.HasItems, t.OwnFrom = meta.Mode == "paginated", meta.OwnFrom
	if t.Session != meta.ID {
		t.Agent = meta.ID
	} else if meta.ForkedFrom != "" && t.HasItems {
		// The file has none of its parent's records, so an empty copy stands for them.
		t.Note(agent.Item{Event: t.event(), Begins: &agent.Beginning{}, CopiedFrom: meta.ForkedFrom})
	}
	if t.Agent == "" {
		t.noteRevert(meta)
	}
}

func (t *rollout) read(sort string, c content) {
	if c.Turn != "" && c.Turn != t.Turn && (c.Type == "task_started" || sort == "turn_context") {
		t.endTurn()
		t.Turn, t.HasTurns, t.TurnBegan = c.Turn, true, t.Clock
	}
	if strings.HasPrefix(t.Turn, "external-import-turn-") {
		// The client copied this turn from Claude Code, whose own transcript is the better record.
		return
	}
	e := t.event()
	switch {
	case sort == "turn_context":
		t.Dir = cmp.Or(c.Dir, t.Dir)
	case sort == "compacted" && t.Agent == "":
		// The first paragraph is the client's own. With OpenAI's models the summary is encrypted, and this is empty.
		_, summary, _ := strings.Cut(c.Message, "\n")
		e.Kind, e.Text = index.Summary, strings.TrimSpace(summary)
		t.Do(e)
	case sort == "response_item":
		t.readCall(c)
	case c.Type == "turn_aborted":
		// What it said last was no reply.
		t.Do()
		t.endTurn()
	case c.Type == "thread_rolled_back" && t.Agent == "":
		t.noteRollback(c.Turns)
	case c.Type == "task_complete":
		t.endTurn()
	case c.Type == "item_completed" && t.HasItems:
		t.readItem(c.Item)
	case t.HasItems:
	case c.Type == "user_message":
		t.prompt(c.Message)
	case c.Type == "agent_message":
		e.Text = c.Message
		t.Say(e)
	case c.Type == "patch_apply_end" && c.Success:
		e.Call = c.Call
		delete(t.calls, c.Call)
		t.Do(c.Changes.events(e)...)
	}
}

func (t *rollout) endTurn() {
	t.EndTurn()
	clear(t.calls)
}

func (t *rollout) readItem(it item) {
	switch e := t.event(); it.Type {
	case "UserMessage":
		t.prompt(it.Content.text())
	case "AgentMessage":
		e.Text = it.Content.text()
		t.Say(e)
		switch it.Phase {
		case "final_answer":
			t.EndTurn()
		case "commentary":
			t.Do()
		}
	default:
		if events := it.events(e); len(events) > 0 {
			t.Do(events...)
		}
	}
}

func (t *rollout) prompt(text string) {
	if t.Agent != "" {
		// A subagent's task is not the user's words.
		return
	}
	t.Prompts++
	if !t.HasTurns {
		t.endTurn()
		t.Turn, t.TurnBegan = fmt.Sprint(t.Session, " ", t.Prompts), t.Clock
	}
	t.TurnStarts = append(slices.Clone(t.TurnStarts[max(len(t.TurnStarts)-keptTurns, 0):]), t.TurnBegan)
	e := t.event()
	e.Text = text
	t.Begin(e, t.Turn)
}

// readCall joins a call to its output. A current rollout has items for commands and patches.
func (t *rollout) readCall(c content) {
	switch c.Type {
	case "function_call", "custom_tool_call":
		t.Do()
		if c.Name != "exec" {
			t.calls[c.Call] = c
		}
	case "function_call_output", "custom_tool_call_output":
		call, ok := t.calls[c.Call]
		delete(t.calls, c.Call)
		e, response := t.event(), agent.Decode[string](c.Output)
		e.Call = c.Call
		if ok && t.HasItems {
			t.Do(otherCall(e, call.Name, []byte(call.Arguments), response)...)
		} else if ok {
			t.Do(oldCall(e, call, response)...)
		}
	}
}

func (t *rollout) readBare(c content) {
	e := t.event()
	switch e.Text = c.Content.text(); {
	case c.Type != "message":
		t.readCall(c)
	case c.Role == "assistant":
		t.Say(e)
	case strings.HasPrefix(e.Text, "<environment_context>"):
		_, rest, _ := strings.Cut(e.Text, "<cwd>")
		t.Dir, _, _ = strings.Cut(rest, "</cwd>")
	case c.Role == "user" && !strings.HasPrefix(e.Text, "<user_instructions>"):
		t.prompt(e.Text)
	}
}
