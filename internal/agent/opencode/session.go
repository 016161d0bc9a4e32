package opencode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// A session is one as the database or an export describes it.
type session struct {
	ID      string `json:"id"`
	Parent  string `json:"parentID"`
	Dir     string `json:"directory"`
	Title   string `json:"title"`
	Version string `json:"version"`
	Time    times  `json:"time"`
	// root is the session at the top, to which a subagent's rows go. isOrphan is set if that one is gone.
	root     string
	isOrphan bool
}

// A message is one of either version. Those of version 1 have a role and parts, and those of version 2 a type.
type message struct {
	ID     string `json:"id"`
	Role   string `json:"role"`
	Type   string `json:"type"`
	Finish string `json:"finish"`
	Time   times  `json:"time"`
	// Summary is true for one in version 1, where a prompt has an object here. In version 2 it is the text.
	Summary json.RawMessage `json:"summary"`
	// Parts are called content in version 2.
	Parts []json.RawMessage `json:"content"`

	Text    *string `json:"text"`
	Command string  `json:"command"`
	Shell   string  `json:"shellID"`
	Exit    *int    `json:"exit"`
	Output  struct {
		Text string `json:"output"`
	} `json:"output"`
	Metadata struct {
		Source   string          `json:"source"`
		Schedule json.RawMessage `json:"schedule"`
		Shell    string          `json:"shellID"`
		Exit     *int            `json:"exit"`
	} `json:"metadata"`
	Location, Previous place

	// The model is named in ModelID by version 1, and in Model by version 2. The counts do not overlap.
	ModelID string          `json:"modelID"`
	Model   json.RawMessage `json:"model"`
	Tokens  struct {
		Input, Output, Reasoning int64
		Cache                    struct{ Read, Write int64 }
	} `json:"tokens"`
	Error json.RawMessage `json:"error"`
}

func (m message) usage() *index.Usage {
	n := m.Tokens
	return &index.Usage{
		// A fork's copy has a new id, and the same time and counts.
		ID:    index.Key("opencode", fmt.Sprint(m.Time.Created, n.Input, n.Cache)),
		Model: cmp.Or(m.ModelID, agent.Decode[struct{ ID string }](m.Model).ID),
		Input: n.Input, CacheWrite: n.Cache.Write, CacheRead: n.Cache.Read, Output: n.Output + n.Reasoning,
	}
}

// wasStopped reports whether the user aborted the message, or refused one of its calls.
func (m message) wasStopped() bool {
	cause := agent.Decode[struct{ Name, Type string }](m.Error)
	return cause.Name == "MessageAbortedError" || cause.Type == "aborted" || slices.ContainsFunc(m.Parts, func(data json.RawMessage) bool {
		return bytes.Contains(agent.Decode[part](data).State.Error, []byte("The user rejected permission"))
	})
}

// A place is where a session works in version 2.
type place struct {
	Dir      string `json:"directory"`
	Location *place `json:"location"`
}

// A translation turns a session into the records that the plugin would have sent.
type translation struct {
	session
	records []record
	turn    string
	// isUsersCommand is set after the message by which version 1 announces one.
	isUsersCommand bool
}

func translate(s session, messages []message) io.Reader {
	t := &translation{session: s}
	// The session's own folder is the last that it moved to.
	if at := slices.IndexFunc(messages, func(m message) bool { return m.Previous.Location != nil }); at >= 0 {
		t.Dir = cmp.Or(messages[at].Previous.Location.Dir, t.Dir)
	}
	header := record{Sort: "session", Time: s.Time.Created, Title: s.Title}
	if strings.HasPrefix(s.Title, "New session - ") {
		header.Title = ""
	}
	t.add(header)
	for _, m := range messages {
		t.addMessage(m)
	}
	return agent.Lines(t.records)
}

func (t *translation) add(r record) {
	r.Session, r.Turn, r.Dir, r.Version = t.root, t.turn, t.Dir, t.Version
	if t.root != t.ID {
		r.Agent = t.ID
	}
	t.records = append(t.records, r)
}

func (t *translation) addOther(verdict agent.Verdict) {
	t.add(record{Sort: "other", Unread: verdict.Unread})
}

func (t *translation) addMessage(m message) {
	at := m.Time.Created
	switch kind := cmp.Or(m.Role, m.Type); {
	case m.Type == "user" && m.Text == nil:
		t.addOther(agent.Lacks("user message", "text"))
	case m.Type == "user":
		isAdded := m.Metadata.Source == "goal" || m.Metadata.Schedule != nil
		m.Parts = []json.RawMessage{agent.Encode(part{Type: "text", Text: *m.Text, IsAdded: isAdded}, "")}
		t.addPrompt(m)
	case kind == "user":
		t.addPrompt(m)
	case kind == "assistant":
		for _, data := range m.Parts {
			t.addPart(m, data)
		}
		t.isUsersCommand = false
		if usage := m.usage(); usage.Total() > 0 {
			t.add(record{Sort: "other", Time: at, Usage: usage})
		}
		if m.wasStopped() {
			t.add(record{Sort: "interrupted", Time: at})
		}
	case kind == "shell":
		state := callState{
			Status: "completed", Input: callInput{Command: m.Command}, Output: m.Output.Text, Metadata: callMetadata{Exit: m.Exit},
		}
		t.add(record{Sort: "shell", Time: at, Part: agent.Encode(part{Tool: "shell", Call: cmp.Or(m.Shell, m.ID), State: state}, "")})
	case kind == "synthetic" && m.Metadata.Source == "shell":
		t.add(record{
			Sort: "finished", Time: at, Text: agent.TextOf(m.Text),
			Finish: &capture.Finish{Handle: m.Metadata.Shell, ExitCode: m.Metadata.Exit},
		})
	case kind == "compaction":
		t.add(record{Sort: "summary", Time: at, Text: agent.Decode[string](m.Summary)})
	case kind == "location-switched":
		t.Dir = cmp.Or(m.Location.Dir, t.Dir)
		t.addOther(agent.Skipped)
	default:
		t.addOther(agent.SkippedIfKnown("message type", kind, "synthetic system skill idle agent-switched model-switched"))
	}
}

// otherParts are the types of those that hold nothing to store.
const otherParts = "reasoning file step-start step-finish snapshot patch agent retry compaction subtask"

func (t *translation) addPrompt(m message) {
	prompt := record{Sort: "prompt", Time: m.Time.Created}
	for _, data := range m.Parts {
		switch p := agent.Decode[part](data); {
		case lacksText(p, data):
			t.addOther(agent.Lacks("text part", "text"))
		case p.Type == "text" && p.IsAdded:
			t.isUsersCommand = p.Text == "The following tool was executed by the user"
			t.addOther(agent.Skipped)
		case p.Type == "text" && t.isOrphan:
			// The session that gave the task no longer has it.
			t.add(record{Sort: "message", Time: prompt.Time, Text: p.Text})
		case p.Type == "text", p.Type == "subtask":
			prompt.Parts = append(prompt.Parts, data)
		default:
			t.addOther(agent.SkippedIfKnown("part type", p.Type, otherParts))
		}
	}
	if prompt.Parts != nil {
		t.turn = m.ID
		t.add(prompt)
	}
}

func (t *translation) addPart(m message, data json.RawMessage) {
	p := agent.Decode[part](data)
	r := record{Time: cmp.Or(p.State.Time.Start, p.Time.Start, p.Time.Created, m.Time.Created), Text: p.Text}
	switch {
	case p.Type == "tool" && t.isUsersCommand:
		r.Sort, r.Part = "shell", data
	case p.Type == "tool":
		r.Sort, r.Part = "tool", data
	case p.Type != "text":
		r = record{Sort: "other", Unread: agent.SkippedIfKnown("part type", p.Type, otherParts).Unread}
	case lacksText(p, data):
		r = record{Sort: "other", Unread: agent.Lacks("text part", "text").Unread}
	case p.IsAdded:
		r = record{Sort: "other"}
	case string(m.Summary) == "true":
		r.Sort = "summary"
	case m.Finish == "stop":
		r.Sort = "reply"
	default:
		r.Sort = "message"
	}
	t.add(r)
}

func lacksText(p part, data []byte) bool {
	return p.Type == "text" && p.Text == "" && !agent.Decode[agent.Fields](data).Has("text")
}
