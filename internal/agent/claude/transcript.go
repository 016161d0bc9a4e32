package claude

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// readerState is all that a reader carries from one line to the next while nothing is half read.
// Its slices are only appended to or replaced, so a copy of it stays as it was.
type readerState struct {
	Turn, Version string
	// Clock never runs backwards, because the file's order is right and its timestamps are not.
	Clock       time.Time
	Dir, Branch string
	// Said is what the user and the agent have said in this turn; see repeat.
	Said []saying
	// Scheduled are hashes of the prompts that the agent has set up for itself.
	Scheduled []uint32
	// Tail is the records from the agent's last message on.
	Tail []link
	// Idle are the subagents that do no real work.
	Idle []string
}

type link struct{ ID, Parent string }

// A transcript reads one file.
type transcript struct {
	readerState
	calls map[string]startedCall
	// pending holds each agent's latest text. It is the reply unless a call follows it.
	pending map[string]pendingText
	queue   []queued
	// typed is a command that the user ran with "!", until its output is read.
	typed  *capture.Event
	titles oldTitles

	items []agent.Item
}

type startedCall struct {
	block
	at time.Time
}

type pendingText struct {
	event   capture.Event
	message string
}

func newTranscript(state readerState) *transcript {
	return &transcript{readerState: state, calls: map[string]startedCall{}, pending: map[string]pendingText{}}
}

// State implements [agent.Transcript].
func (t *transcript) State() any {
	if len(t.calls)+len(t.pending)+len(t.queue) > 0 || t.typed != nil {
		return nil
	}
	return t.readerState
}

// Read implements [agent.Transcript].
func (t *transcript) Read(line []byte) (agent.Result, error) {
	r, err := readRecord(line)
	if err != nil {
		return agent.Result{}, err
	}
	t.items = t.items[:0]
	t.Version = cmp.Or(r.Version, t.Version)
	if inner := r.Data.Record; inner != nil && r.Data.Agent != "" {
		inner.Session, inner.Dir, inner.Branch, inner.Version = r.Session, r.Dir, r.Branch, r.Version
		inner.Sidechain, inner.Agent = true, r.Data.Agent
		t.follow(r)
		r = *inner
	}
	verdict := t.read(r)
	result := agent.Result{Items: t.items, Verdict: verdict, ClientVersion: t.Version}
	if _, err := time.Parse(time.RFC3339Nano, r.Timestamp); err != nil && r.Timestamp != "" {
		return result, fmt.Errorf("the time of a line that was kept, since %q is not RFC 3339", plain.Cut(r.Timestamp, 40))
	}
	return result, nil
}

func (t *transcript) read(r record) agent.Verdict {
	e := capture.Event{Session: r.Session}
	if r.Sidechain {
		e.Agent = cmp.Or(r.Agent, "sidechain")
	}
	if usage := r.usage(); usage.ID != "" {
		at, _ := time.Parse(time.RFC3339Nano, r.Timestamp)
		if at.Before(t.Clock) {
			at = t.Clock
		}
		t.items = append(t.items, agent.Item{Event: capture.Event{Session: r.Session, Time: at}, Usage: usage})
	}
	if slices.Contains(t.Idle, e.Agent) || hasAnyPrefix(e.Agent, []string{"acompact", "aprompt_suggestion"}) {
		return agent.Skipped
	}
	if r.Dir != "" || r.Branch != "" {
		t.Dir, t.Branch = r.Dir, r.Branch
	}
	if at, err := time.Parse(time.RFC3339Nano, r.Timestamp); err == nil && at.After(t.Clock) && r.isMessage() {
		t.Clock = at
	}
	e.Dir, e.Branch, e.Time, e.Turn = t.Dir, t.Branch, t.Clock, t.Turn
	verdict := t.readContent(r, e)
	if from := cmp.Or(r.ForkedFrom.Session, r.RequestSession); from != "" && from != r.Session && !r.Sidechain {
		t.items = append(t.items, agent.Item{Event: e, CopiedFrom: from})
	}
	if about := t.titles.about(r); about.Title != "" || about.PullRequest != "" {
		t.items = append(t.items, agent.Item{Event: e, About: about})
		if verdict.IsSkipped {
			verdict = agent.Used
		}
	}
	t.follow(r)
	return verdict
}

func (t *transcript) readContent(r record, e capture.Event) agent.Verdict {
	switch {
	case r.isMessage() && r.Message.Content == nil:
		return agent.Lacks(r.Type+" record", "message.content")
	case r.Type == "assistant":
		t.assistant(r, e)
	case r.Type == "user":
		t.user(r, e)
	case r.Type == "system" && (r.Subtype == "stop_hook_summary" || r.Subtype == "turn_duration"):
		t.endPending(e.Agent, index.Reply)
	case r.Type == "queue-operation":
		t.queueOperation(r, e)
	case r.Attachment.Type == "queued_command" && r.Attachment.Prompt == nil:
		return agent.Lacks("queued_command", "prompt")
	case r.Attachment.Type == "queued_command" && e.Agent == "":
		t.queuedCommand(r, e)
	default:
		return agent.SkippedIfKnown("record type", r.Type, bookkeeping)
	}
	for _, b := range r.Message.Content {
		if b.Type == "text" && b.Text == nil {
			return agent.Lacks("text block", "text")
		}
		if !lists.IsOneOf(b.Type, knownBlocks...) {
			return agent.SkippedIfKnown("content block", b.Type, "")
		}
	}
	return agent.Used
}

// End implements [agent.Transcript].
func (t *transcript) End() []agent.Item {
	t.items = t.items[:0]
	for _, agent := range slices.Sorted(maps.Keys(t.pending)) {
		t.endPending(agent, index.Reply)
	}
	return t.items
}

func (t *transcript) emit(e capture.Event) {
	if !e.IsEmpty() {
		t.items = append(t.items, agent.Item{Event: e})
	}
}

func (t *transcript) endPending(agent string, kind index.Kind) {
	d, ok := t.pending[agent]
	if !ok {
		return
	}
	delete(t.pending, agent)
	if d.event.Kind == "" {
		d.event.Kind = kind
	}
	if agent == "" {
		d.event.Repeat = t.repeat(byAgent, d.event.Text)
	}
	t.emit(d.event)
}

func (t *transcript) assistant(r record, e capture.Event) {
	if r.IsAPIError || r.Message.Model == "<synthetic>" {
		return
	}
	for _, b := range r.Message.Content {
		switch b.Type {
		case "tool_use":
			t.endPending(e.Agent, index.Message)
			t.calls[b.ID] = startedCall{b, e.Time}
		case "text":
			e.Text = agent.TextOf(b.Text)
			if earlier, ok := t.pending[e.Agent]; ok && earlier.message == r.Message.ID && r.Message.ID != "" {
				e.Text = earlier.event.Text + "\n" + e.Text
			} else {
				t.endPending(e.Agent, index.Message)
			}
			if r.Message.StopReason == "tool_use" {
				e.Kind = index.Message
			}
			t.pending[e.Agent] = pendingText{e, r.Message.ID}
		}
	}
}

func (t *transcript) result(r record, b block, e capture.Event) {
	started, ok := t.calls[b.Call]
	if !ok {
		return
	}
	delete(t.calls, b.Call)
	call := toolCall{name: started.Name, id: b.Call, input: started.Input, response: r.Result, failed: b.IsError}
	if b.IsError || call.name == "TaskCreate" || isShell(call.name) {
		call.text = agent.Decode[content](b.Content).text()
	}
	// Since 2.1 a command that ran and failed always names its exit code. Any other error is a denial.
	isDenied := call.failed && isShell(call.name) && r.Version != "" && !hasAnyPrefix(r.Version, []string{"0.", "1.", "2.0."}) &&
		!hasAnyPrefix(call.text, refusals) && !hasAnyPrefix(call.text, []string{"Exit code ", "Error: Exit code ", "Command timed out"})
	if isDenied {
		return
	}
	e.Duration = e.Time.Sub(started.at)
	e = call.event(e)
	if e.Schedules != "" {
		t.Scheduled = append(t.Scheduled[max(0, len(t.Scheduled)-maxRemembered):], hashOf(e.Schedules))
	}
	t.emit(e)
}

// maxTail bounds the records that are kept between the agent's last message and the next prompt.
const maxTail = 16

// follow notes a record of the main conversation's tree.
func (t *transcript) follow(r record) {
	switch {
	case r.UUID == "" || r.Sidechain:
	case r.Type == "assistant", r.Subtype == "compact_boundary":
		// A compaction's record has no parent, though the conversation does not start over.
		t.Tail = []link{{ID: r.UUID}}
	default:
		t.Tail = append(t.Tail[max(0, len(t.Tail)-maxTail):], link{r.UUID, string(r.Parent)})
	}
}

// leadingTo returns a record's parent, and the parent's own as far back as the tail goes.
func (t *transcript) leadingTo(r record) []string {
	if r.Parent == "" {
		return nil
	}
	ids := []string{string(r.Parent)}
	for _, l := range slices.Backward(t.Tail) {
		if l.ID == ids[len(ids)-1] && l.Parent != "" {
			ids = append(ids, l.Parent)
		}
	}
	return ids
}
