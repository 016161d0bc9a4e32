package gemini

import (
	"encoding/json"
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

type header struct {
	Session string `json:"sessionId"`
	// Project is the SHA-256 of the launch folder's path.
	Project string `json:"projectHash"`
	Kind    string `json:"kind"`
	// Title is written by a model, once a later session has begun.
	Title string `json:"summary,omitempty"`
}

// A message is written again each time that it gains a call or a result.
type message struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"timestamp"`
	Type    string    `json:"type"`
	Content parts     `json:"content"`
	// Shown is what the user typed, if the client expanded it.
	Shown parts  `json:"displayContent"`
	Calls []call `json:"toolCalls"`
	Model string `json:"model"`
	// Cached is part of Input. Thoughts are not part of Output, and are priced like it.
	Tokens struct{ Input, Output, Cached, Thoughts, Tool int64 } `json:"tokens"`
}

func (m message) usage() index.Usage {
	n := m.Tokens
	return index.Usage{
		ID: index.Key("gemini", m.ID), Model: m.Model, Input: max(n.Input-n.Cached, 0) + n.Tool, CacheRead: n.Cached,
		Output: n.Output + n.Thoughts,
	}
}

func (m message) isCompression() bool { return m.Type == "gemini" && m.Content.text() == compressed }

// A record is a line of a transcript.
type record struct {
	header
	message
	Set *struct {
		Messages []message `json:"messages"`
		Title    string    `json:"summary"`
	} `json:"$set"`
	Patch    json.RawMessage `json:"$patch"`
	RewindTo string          `json:"$rewindTo"`
}

type readerState struct {
	Session, Agent, Turn, Dir string
	// Clock never runs backwards.
	Clock time.Time
	// Met holds the ids of the latest messages and calls.
	Met []string
	// IsCopying is set among the turns that a compression kept, which are written again under new ids.
	IsCopying bool
	// Typed is a hash of the user's last prompt.
	Typed string
	// Follows is the prompt that a rewind went back to, until the next one.
	Follows string
}

// A transcript reads one file.
type transcript struct {
	readerState
	agent.Reading
	path string
	// asked is the user's latest message, until the next shows whether it was a summary.
	asked *message
}

func (t *transcript) State() any {
	if !t.IsWhole() || t.asked != nil {
		return nil
	}
	return t.readerState
}

func (t *transcript) event(at time.Time) capture.Event {
	if at.After(t.Clock) {
		t.Clock = at
	}
	return capture.Event{Session: t.Session, Agent: t.Agent, Turn: t.Turn, Dir: t.Dir, BranchIsUnsure: true, Time: t.Clock}
}

func (t *transcript) Read(line []byte) (agent.Result, error) {
	r, err := agent.DecodeRecord[record](line)
	if err != nil {
		return agent.Result{}, err
	}
	// No record has the client's version.
	return t.Result(t.read(r), ""), nil
}

func (t *transcript) read(r record) agent.Verdict {
	switch {
	case t.Session == "" && r.Session != "":
		t.open(r.header)
		t.noteTitle(r.Title)
	case t.Session == "":
		return agent.Verdict{Unread: "record before the session's header"}
	case r.Set != nil:
		at := slices.IndexFunc(r.Set.Messages, message.isCompression)
		if at > 0 {
			t.prompt()
			t.summary(r.Set.Messages[at-1])
		} else if r.Set.Title == "" {
			return agent.Skipped
		}
		t.noteTitle(r.Set.Title)
	case r.Patch != nil:
		t.IsCopying = false
		return agent.Skipped
	case r.RewindTo != "":
		t.prompt()
		t.Follows = r.RewindTo
	case r.isCompression() && t.asked != nil:
		t.summary(*t.asked)
		t.asked, t.IsCopying = nil, true
	case r.Project != "":
		// The header may be written again.
		return agent.Skipped
	case r.Type != "user" && r.Type != "gemini":
		return agent.SkippedIfKnown("message type", r.Type, "info warning error")
	case r.Content == nil && r.Calls == nil:
		return agent.Lacks(r.Type+" message", "content")
	case t.IsCopying:
		return agent.Skipped
	default:
		t.readMessage(r.message)
	}
	if slices.ContainsFunc(r.Content, func(p part) bool { return p.isUnknown }) {
		return agent.Verdict{Unread: r.Type + " message with an unknown part"}
	}
	return agent.Used
}

func (t *transcript) noteTitle(title string) {
	if title != "" && t.Agent == "" {
		t.Note(agent.Item{Event: t.event(time.Time{}), About: index.Session{Title: title}})
	}
}

func (t *transcript) End() []agent.Item {
	if t.asked != nil && !strings.HasPrefix(t.asked.Content.text(), "<state_snapshot>") {
		t.prompt()
	}
	return t.Reading.End()
}

func (t *transcript) open(h header) {
	chats := paths.Dir(t.path)
	t.Session = h.Session
	if h.Kind == "subagent" && filepath.Base(chats) != "chats" {
		t.Session, chats = filepath.Base(chats), paths.Dir(chats)
		t.Agent = subagentOf(t.Session)
	}
	t.Dir = launchDir(t.path, paths.Dir(chats), h.Project)
}

// isNew reports whether an id is met for the first time.
func (t *transcript) isNew(id string) bool {
	if slices.Contains(t.Met, id) {
		return false
	}
	const enough = 200
	t.Met = append(t.Met[max(len(t.Met)-enough, 0):], id)
	return true
}

func (t *transcript) readMessage(m message) {
	if m.Type == "user" && withoutContext(m.Content.text()) != "" && t.Agent == "" && t.isNew(m.ID) {
		t.prompt()
		t.asked = &m
	}
	if m.Type != "gemini" {
		return
	}
	t.prompt()
	if m.Content.text() == interrupted && t.isNew(m.ID) {
		t.Interrupt(t.event(m.Time))
	}
	if usage := m.usage(); usage.Total() > 0 {
		t.Note(agent.Item{Event: t.event(m.Time), Usage: usage})
	}
	if e := t.event(m.Time); !lists.IsOneOf(m.Content.text(), "", interrupted) && t.isNew(m.ID) {
		e.Text = m.Content.text()
		t.Say(e)
	}
	for _, c := range m.Calls {
		t.Do()
		if !c.isFinished() || !t.isNew(c.ID) {
			continue
		}
		for _, part := range c.Result {
			c.output, c.failure = c.output+part.Result.Response.Output+part.Text, c.failure+part.Result.Response.Error
		}
		t.Do(c.event(t.event(c.Time)))
		if c.Status == "cancelled" {
			t.Interrupt(t.event(c.Time))
		}
	}
}

// prompt takes the user's latest message for one.
func (t *transcript) prompt() {
	if t.asked == nil {
		return
	}
	t.Turn = t.asked.ID
	e := userEvent(t.event(t.asked.Time), t.asked.Content.text())
	if shown := withoutContext(t.asked.Shown.text()); shown != "" && e.Kind == index.Prompt && !e.IsDisowned {
		message := withoutContext(t.asked.Content.text())
		// When the client goes on by itself, it shows the last request again. A command's expansion differs from what was typed too.
		if index.Key(shown) == t.Typed && shown != e.Text && !strings.HasPrefix(shown, "/") {
			e = agent.Typed(t.event(t.asked.Time), message, "")
		} else if strings.HasPrefix(shown, "/") {
			e = agent.Typed(t.event(t.asked.Time), message, shown)
		}
	}
	if e.IsDisowned {
		t.Disown(e)
		t.asked = nil
		return
	}
	t.Typed = index.Key(e.Text)
	// A prompt stands at its own place, and after a rewind also at that of the one which it replaces.
	places := []string{t.Turn}
	if t.Follows != "" {
		places = append(places, t.Follows)
	}
	t.EndTurn()
	t.Note(agent.Item{Event: e, Begins: &agent.Beginning{Record: t.Turn, Follows: places}})
	t.asked, t.Follows = nil, ""
}

func (t *transcript) summary(m message) {
	t.EndTurn()
	e := t.event(m.Time)
	e.Kind, e.Call = index.Summary, m.ID
	e.Text = strings.TrimSuffix(strings.TrimPrefix(withoutContext(m.Content.text()), "<state_snapshot>"), "</state_snapshot>")
	t.Do(e)
}
