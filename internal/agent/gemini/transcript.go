package gemini

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
)

type header struct {
	Session string `json:"sessionId"`
	// Project is the SHA-256 of the launch folder's path.
	Project string `json:"projectHash"`
	Kind    string `json:"kind"`
}

// A message is written again each time that it gains a call or a result.
type message struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"timestamp"`
	Type    string    `json:"type"`
	Content parts     `json:"content"`
	Calls   []call    `json:"toolCalls"`
}

func (m message) isCompression() bool { return m.Type == "gemini" && m.Content.text() == compressed }

// A record is a line of a transcript.
type record struct {
	header
	message
	Set struct {
		Messages []message `json:"messages"`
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

func (t *transcript) Read(line []byte) ([]agent.Item, error) {
	r, err := jsonl.Decode[record](line)
	var mismatch *json.UnmarshalTypeError
	if err != nil && !errors.As(err, &mismatch) {
		return nil, err
	}
	switch {
	case t.Session == "":
		t.open(r.header)
	case r.Set.Messages != nil:
		if at := slices.IndexFunc(r.Set.Messages, message.isCompression); at > 0 {
			t.prompt()
			t.summary(r.Set.Messages[at-1])
		}
	case r.Patch != nil:
		t.IsCopying = false
	case r.RewindTo != "":
		t.prompt()
		t.Follows = r.RewindTo
	case r.isCompression() && t.asked != nil:
		t.summary(*t.asked)
		t.asked, t.IsCopying = nil, true
	case !t.IsCopying:
		t.readMessage(r.message)
	}
	return t.Take(), nil
}

func (t *transcript) End() []agent.Item {
	if t.asked != nil && !strings.HasPrefix(t.asked.Content.text(), "<state_snapshot>") {
		t.prompt()
	}
	return t.Reading.End()
}

func (t *transcript) open(h header) {
	chats := filepath.Dir(t.path)
	t.Session = h.Session
	if h.Kind == "subagent" && filepath.Base(chats) != "chats" {
		t.Session, chats = filepath.Base(chats), filepath.Dir(chats)
		t.Agent = subagentOf(t.Session)
	}
	t.Dir = launchDir(t.path, filepath.Dir(chats), h.Project)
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
	if m.Type == "user" && typed(m.Content.text()) != "" && t.Agent == "" && t.isNew(m.ID) {
		t.prompt()
		t.asked = &m
	}
	if m.Type != "gemini" {
		return
	}
	t.prompt()
	if e := t.event(m.Time); m.Content.text() != "" && t.isNew(m.ID) {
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
	}
}

// prompt takes the user's latest message for one.
func (t *transcript) prompt() {
	if t.asked == nil {
		return
	}
	t.Turn = t.asked.ID
	e := asTyped(t.event(t.asked.Time), typed(t.asked.Content.text()))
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
	e.Text = strings.TrimSuffix(strings.TrimPrefix(typed(m.Content.text()), "<state_snapshot>"), "</state_snapshot>")
	t.Do(e)
}
