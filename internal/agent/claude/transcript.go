package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// A record is one line of a transcript.
type record struct {
	Type       string `json:"type"`
	Subtype    string `json:"subtype"`
	UUID       string `json:"uuid"`
	Session    string `json:"sessionId"`
	Turn       string `json:"promptId"`
	Agent      string `json:"agentId"`
	Dir        string `json:"cwd"`
	Branch     string `json:"gitBranch"`
	Timestamp  string `json:"timestamp"`
	Version    string `json:"version"`
	Sidechain  bool   `json:"isSidechain"`
	IsMeta     bool   `json:"isMeta"`
	IsSummary  bool   `json:"isCompactSummary"`
	IsAPIError bool   `json:"isApiErrorMessage"`
	Source     string `json:"promptSource"`
	Message    struct {
		ID         string  `json:"id"`
		Model      string  `json:"model"`
		StopReason string  `json:"stop_reason"`
		Content    content `json:"content"`
	} `json:"message"`
	Result     json.RawMessage `json:"toolUseResult"`
	Attachment struct {
		Type   string          `json:"type"`
		Prompt json.RawMessage `json:"prompt"`
	} `json:"attachment"`
}

// A transcript turns the lines of one transcript file into the events that
// hooks would have sent. The zero value is ready for the first line, or for any
// line that starts a turn.
type transcript struct {
	turn string
	// clock never runs backwards, because the file's order is right and its timestamps are not.
	clock   time.Time
	calls   map[string]startedCall
	replies map[string]draftReply
	// idle are the subagents that do no real work.
	idle   map[string]bool
	events []capture.Event
}

type startedCall struct {
	block
	at time.Time
}

// A draftReply is an agent's latest text. It is the reply if no tool call follows it.
type draftReply struct {
	event   capture.Event
	message string
}

// Read returns the events that a line completes, and whether it starts a turn.
// The events are valid until the next call.
func (t *transcript) Read(line []byte) (events []capture.Event, startsTurn bool, err error) {
	if t.calls == nil {
		t.calls, t.replies, t.idle = map[string]startedCall{}, map[string]draftReply{}, map[string]bool{}
	}
	var r record
	var mismatch *json.UnmarshalTypeError
	err = json.Unmarshal(line, &r)
	if err != nil && (!errors.As(err, &mismatch) || r.Type == "" || r.Type == "user" || r.Type == "assistant") {
		return nil, false, err
	}
	t.events = t.events[:0]
	e := capture.Event{Session: r.Session, Dir: r.Dir, Branch: r.Branch}
	if r.Sidechain {
		e.Agent = cmp.Or(r.Agent, "sidechain")
	}
	if t.idle[e.Agent] || hasAnyPrefix(e.Agent, []string{"acompact", "aprompt_suggestion"}) {
		return nil, false, nil
	}
	if at, err := time.Parse(time.RFC3339Nano, r.Timestamp); err == nil && at.After(t.clock) && (r.Type == "user" || r.Type == "assistant") {
		t.clock = at
	}
	e.Time = t.clock
	switch {
	case r.Type == "assistant":
		t.assistant(r, e)
	case r.Type == "user":
		startsTurn = t.user(r, e)
	case r.Type == "system" && (r.Subtype == "stop_hook_summary" || r.Subtype == "turn_duration"):
		t.endReply(e.Agent)
	case r.Attachment.Type == "queued_command" && e.Agent == "":
		e.Turn = cmp.Or(t.turn, r.UUID)
		t.events = append(t.events, userEvent(e, decode[content](r.Attachment.Prompt).text()))
	}
	return t.events, startsTurn, nil
}

// End returns the replies that the end of the file completes.
func (t *transcript) End() []capture.Event {
	t.events = t.events[:0]
	for _, agent := range slices.Sorted(maps.Keys(t.replies)) {
		t.endReply(agent)
	}
	return t.events
}

func (t *transcript) endReply(agent string) {
	if reply, ok := t.replies[agent]; ok {
		t.events = append(t.events, reply.event)
		delete(t.replies, agent)
	}
}

func (t *transcript) assistant(r record, e capture.Event) {
	if r.IsAPIError || r.Message.Model == "<synthetic>" {
		return
	}
	for _, b := range r.Message.Content {
		switch {
		case b.Type == "tool_use":
			t.calls[b.ID] = startedCall{b, e.Time}
			delete(t.replies, e.Agent)
		case b.Type == "text" && r.Message.StopReason != "tool_use":
			e.Kind, e.Turn, e.Text = index.Reply, t.turn, b.Text
			if earlier, ok := t.replies[e.Agent]; ok && earlier.message == r.Message.ID && r.Message.ID != "" {
				e.Text = earlier.event.Text + "\n" + b.Text
			}
			t.replies[e.Agent] = draftReply{e, r.Message.ID}
		}
	}
}

func (t *transcript) user(r record, e capture.Event) (startsTurn bool) {
	t.turn = cmp.Or(r.Turn, t.turn)
	e.Turn = t.turn
	isResult := false
	for _, b := range r.Message.Content {
		if b.Type == "tool_result" {
			isResult = true
			t.result(r, b, e)
		}
	}
	text := r.Message.Content.text()
	switch {
	case r.IsMeta:
		return false
	case isResult:
		// What the user types while approving a call comes with its result.
		if e.Agent == "" {
			t.events = append(t.events, userEvent(e, text))
		}
		return false
	case strings.HasPrefix(text, "[Request interrupted"):
		delete(t.replies, e.Agent)
		return false
	case r.IsSummary:
		e.Kind, e.Turn, e.Text = index.Summary, cmp.Or(r.Turn, r.UUID), summaryText(text)
		t.endReply(e.Agent)
		t.events = append(t.events, e)
		return false
	}
	t.endReply(e.Agent)
	if e.Agent != "" {
		t.idle[e.Agent] = text == "Warmup" && r.Agent != ""
		return false
	}
	e.Turn = cmp.Or(r.Turn, r.UUID)
	e = userEvent(e, text)
	if r.Source == "system" {
		e.Kind = ""
	}
	startsTurn = e.Kind == index.Prompt
	if startsTurn {
		t.turn = e.Turn
	}
	t.events = append(t.events, e)
	return startsTurn && len(t.calls) == 0
}

func (t *transcript) result(r record, b block, e capture.Event) {
	started, ok := t.calls[b.Call]
	if !ok {
		return
	}
	delete(t.calls, b.Call)
	call := toolCall{name: started.Name, id: b.Call, input: started.Input, response: r.Result, failed: b.IsError}
	if b.IsError || call.name == "TaskCreate" || call.name == "Bash" {
		call.text = decode[content](b.Content).text()
	}
	// Since 2.1 a command that ran and failed always names its exit code. Any other error is a denial.
	isDenied := call.failed && call.name == "Bash" && r.Version != "" && !hasAnyPrefix(r.Version, []string{"0.", "1.", "2.0."}) &&
		!hasAnyPrefix(call.text, refusals) && !hasAnyPrefix(call.text, []string{"Exit code ", "Error: Exit code ", "Command timed out"})
	if !isDenied {
		e.Duration = e.Time.Sub(started.at)
		t.events = append(t.events, call.event(e))
	}
}
