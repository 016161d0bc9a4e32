package opencode

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// A record is one thing that happened. An installed plugin writes these fields, so they stay.
type record struct {
	// Sort is prompt, message, reply, summary, tool, compacting or compacted. From the database it may also be
	// session, for the first; shell, for a command of the user's own; finished; interrupted; or other, for what is not stored.
	Sort    string `json:"opencode"`
	Session string `json:"session"`
	// Agent is the id of a subagent's own session.
	Agent string `json:"agent"`
	Turn  string `json:"turn"`
	Dir   string `json:"cwd"`
	Time  int64  `json:"time"`
	Title string `json:"title"`
	Text  string `json:"text"`
	// Version is the client's, and Unread is as in a [agent.Verdict].
	Version string `json:"version,omitempty"`
	Unread  string `json:"unread,omitempty"`
	// Usage is that of one of the agent's messages.
	Usage *index.Usage `json:"usage,omitempty"`
	// Requests are the agent's messages of a turn, without their parts. The plugin sends them with the reply.
	Requests []message `json:"requests,omitempty"`
	// Finish is the end of a command in the background.
	Finish *capture.Finish `json:"finish,omitempty"`
	// Undone comes with a prompt. It is the id of the first message that was deleted since the last one.
	Undone string `json:"undone"`
	// Covers are the prompts that a summary is of, with their times and parts.
	Covers []record `json:"covers"`
	// Parts are a prompt's, and Part is a call's, as the client has them.
	Parts []json.RawMessage `json:"parts"`
	Part  json.RawMessage   `json:"part"`
}

// events returns what a record reports: always one event, and more for a patch of several files.
func (r record) events(at time.Time) []capture.Event {
	e := capture.Event{Session: r.Session, Agent: r.Agent, Turn: r.Turn, Dir: r.Dir, Time: at}
	if r.Agent != "" {
		// A subagent's turn is part of its parent's.
		e.Turn = ""
	}
	switch kind := index.Kind(r.Sort); {
	case kind == index.Prompt && r.Agent == "":
		e.UndoneSince = timeOfID(r.Undone, at)
		e = r.prompt(e)
	case kind == index.Message, kind == index.Reply, kind == index.Summary && r.Agent == "":
		e.Kind, e.Text = kind, r.Text
		for _, prompt := range r.Covers {
			prompt.Sort = string(index.Prompt)
			e.Covers = append(e.Covers, prompt.events(time.UnixMilli(prompt.Time))...)
		}
	case r.Sort == "finished":
		e.Text, e.Finishes = r.Text, r.Finish
	case r.Sort == "tool":
		return agent.Decode[part](r.Part).events(e)
	case r.Sort == "shell":
		e.Source = index.UserSource
		return agent.Decode[part](r.Part).events(e)
	}
	return []capture.Event{e}
}

func (r record) prompt(e capture.Event) capture.Event {
	var whole, typed []string
	for _, data := range r.Parts {
		p := agent.Decode[part](data)
		if p.Type == "subtask" && p.Command != "" {
			p.Type, p.Text = "text", "/"+p.Command
		}
		if p.Type == "text" && !p.IsAdded {
			whole = append(whole, p.Text)
		}
		if p.Type == "text" && !p.IsAdded && !p.IsIgnored {
			typed = append(typed, withoutAttachments(p.Text))
		}
	}
	if whole == nil {
		return e
	}
	return agent.Typed(e, strings.TrimSpace(strings.Join(whole, "\n")), strings.Join(typed, "\n"))
}

// timeOfID returns when a message was made, or zero. Its id begins with the low 36 bits of that time in milliseconds.
func timeOfID(id string, now time.Time) time.Time {
	const digits, period = 9, 1 << 36
	id = strings.TrimPrefix(id, "msg_")
	low, err := strconv.ParseInt(id[:min(len(id), digits)], 16, 64)
	if err != nil || len(id) < digits {
		return time.Time{}
	}
	return time.UnixMilli(now.UnixMilli() - (now.UnixMilli()-low)%period)
}

// withoutAttachments cuts off the files that version 2 appends to what the user typed.
func withoutAttachments(text string) string {
	if typed, _, hasFile := strings.Cut("\n"+text, "\n<file name=\""); hasFile && strings.Contains(text, "</file>") {
		return typed
	}
	return text
}
