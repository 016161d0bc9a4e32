package copilot

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

type readerState struct {
	Session, Turn, Version string
	Place                  place
	// Clock never runs backwards.
	Clock time.Time
}

// A transcript reads one file.
type transcript struct {
	readerState
	agent.Reading
	path string
	// open are the calls that have begun, oldest first.
	open []*openCall
	// ended are the background commands whose end was announced. The client then reads their output, if it can.
	ended []capture.Event
	// lastTaskCall is nil until it is needed.
	lastTaskCall *string
}

type openCall struct {
	call
	// started is its id in the transcript. If hooks ran for it, its own is theirs.
	started string
}

func (t *transcript) State() any {
	if len(t.open) > 0 || len(t.ended) > 0 {
		return nil
	}
	return t.readerState
}

func (t *transcript) Read(line []byte) (agent.Result, error) {
	r, err := agent.DecodeRecord[record](line)
	if err != nil {
		return agent.Result{}, err
	}
	if t.Session == "" {
		t.Session = cmp.Or(r.Data.Session, filepath.Base(paths.Dir(t.path)))
	}
	// A fork's first record is newer than those that it copied.
	if r.Time.After(t.Clock) && r.Type != "session.start" {
		t.Clock = r.Time
	}
	e := capture.Event{
		Session: t.Session, Agent: r.Agent, Turn: t.Turn, Dir: t.Place.Dir, Branch: t.Place.Branch, BranchIsUnsure: true, Time: t.Clock,
	}
	verdict := t.read(r, e)
	return t.Result(verdict, t.Version), nil
}

func (t *transcript) read(r record, e capture.Event) agent.Verdict {
	switch d := r.Data; r.Type {
	case "session.start", "session.resume":
		t.Place, t.Version, t.open = cmp.Or(d.Context, t.Place), cmp.Or(d.Version, t.Version), nil
	case "session.context_changed":
		t.Place = cmp.Or(d.place, t.Place)
	case "user.message", "assistant.message":
		if d.Content == nil {
			return agent.Lacks(r.Type, "content")
		}
		t.message(r, e)
	case "session.task_complete":
		e.Kind, e.Text = index.Reply, d.Summary
		t.Do(e)
	case "tool.execution_start", "tool.user_requested":
		t.open = append(t.open, &openCall{r.call(), d.Call})
	case "hook.start":
		t.adoptID(d)
		return agent.Skipped
	case "permission.completed":
		t.refuse(d, e)
	case "tool.execution_complete":
		t.complete(d, e)
	case "system.notification":
		if d.Notice.ExitCode != nil {
			e.Finishes = &capture.Finish{Handle: d.Notice.Shell, ExitCode: d.Notice.ExitCode, Appends: true}
			t.ended = append(t.ended, e)
		}
	case "abort":
		t.open = nil
		if strings.HasPrefix(d.Reason, "user") {
			t.Interrupt(e)
		}
	case "session.usage_record":
		t.count(d.Usage, r.ID, e)
	case "session.compaction_complete":
		t.count(d.CompactionUsage, r.ID, e)
		if d.Success && r.Agent == "" {
			e.Kind, e.Call, e.Text = index.Summary, r.ID, d.Compacted
			t.Do(e)
		}
	case "session.info":
		if d.Info != "rewind" {
			return agent.Skipped
		}
		t.Note(agent.Item{Event: e, Begins: &agent.Beginning{Record: r.ID, DeletesUndone: true}})
	default:
		return r.verdictIfUnused()
	}
	return agent.Used
}

func (t *transcript) End() []agent.Item {
	t.Do(t.ended...)
	return t.Reading.End()
}

func (t *transcript) message(r record, e capture.Event) {
	t.Do(t.ended...)
	t.ended = nil
	text := *r.Data.Content
	if r.Type == "assistant.message" {
		e.Kind, e.Text = index.Message, text
		if len(r.Data.Requests) == 0 {
			e.Kind = index.Reply
		}
		t.Do(e)
		return
	}
	if r.Agent != "" {
		return
	}
	e.Turn = r.ID
	prompt := userEvent(e, text)
	if prompt.IsDisowned || r.Data.IsAutopilot || !lists.IsOneOf(r.Data.Source, "", "user") {
		t.Disown(prompt)
		return
	}
	// What follows the same prompt in a fork's parent is not the fork's past.
	t.Note(agent.Item{Event: prompt, Begins: &agent.Beginning{Record: r.ID, Follows: lists.NonEmpty(t.Turn), DeletesUndone: true}})
	t.Turn = r.ID
}

// count adds a request's tokens. They also tell which session a fork copied the turn from.
func (t *transcript) count(n tokens, record string, e capture.Event) {
	item := agent.Item{Event: e, Usage: n.usage(record)}
	if e.Agent == "" && n.Accounting.Session != t.Session {
		item.CopiedFrom = n.Accounting.Session
	}
	t.Note(item)
}

// adoptID gives a call the id that its hooks gave it.
func (t *transcript) adoptID(d data) {
	if !strings.HasPrefix(d.Hook, "postToolUse") {
		return
	}
	reported := readPayload(d.Payload).Call
	at := slices.IndexFunc(t.open, func(c *openCall) bool { return c.id == c.started && c.input == reported.input })
	if at >= 0 {
		t.open[at].id = reported.id
	}
}

// take returns the open call with an id, which is then no longer open, or nil.
func (t *transcript) take(id string) *openCall {
	at := slices.IndexFunc(t.open, func(c *openCall) bool { return c.started == id })
	if at < 0 {
		return nil
	}
	c := t.open[at]
	t.open = slices.Delete(t.open, at, at+1)
	return c
}

// refuse reads the answer to a request for permission. A call that was not allowed has not failed.
func (t *transcript) refuse(d data, e capture.Event) {
	if !strings.HasPrefix(d.Result.Kind, "denied") {
		return
	}
	switch c := t.take(d.Call); {
	case c == nil:
	case d.Result.Feedback != "":
		e.Call = c.id
		t.Do(agent.Declined(e, c.tool, d.Result.Feedback))
	case d.Result.Kind == "denied-interactively-by-user":
		t.Interrupt(e)
	}
}

func (t *transcript) complete(d data, e capture.Event) {
	c := t.take(d.Call)
	if c == nil || lists.IsOneOf(d.Error.Code, "rejected", "denied") {
		return
	}
	c.output, c.diff, c.failure = d.Result.Content, d.Result.Diff, d.Error.Message
	switch {
	case c.tool == "local_shell":
		e.Kind, e.Source, e.Call, e.Command, e.Text = index.Command, index.UserSource, c.id, c.input.Command, c.output+c.failure
		e.ExitCode, e.Failed = d.Shell.ExitCode, !d.Success
		t.Do(e)
	case c.changesTasks():
		if t.lastTaskCall == nil {
			t.lastTaskCall = new(lastTaskCallIn(t.path))
		}
		if e.Call = c.id; c.started == *t.lastTaskCall {
			t.Do(tasksBeside(e, t.path))
		}
	default:
		t.Do(c.events(e)...)
	}
}
