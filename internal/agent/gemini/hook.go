package gemini

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// A payload is what the client sends to a hook. It has no id of a turn, a call or a subagent.
type payload struct {
	Name       string          `json:"hook_event_name"`
	Session    string          `json:"session_id"`
	Transcript string          `json:"transcript_path"`
	Dir        string          `json:"cwd"`
	Prompt     *string         `json:"prompt"`
	Said       string          `json:"prompt_response"`
	Tool       string          `json:"tool_name"`
	Input      json.RawMessage `json:"tool_input"`
	Response   struct {
		Content parts           `json:"llmContent"`
		Display json.RawMessage `json:"returnDisplay"`
		Error   *struct {
			Message string `json:"message"`
		} `json:"error"`
	} `json:"tool_response"`
	Request struct {
		Messages []modelMessage `json:"messages"`
	} `json:"llm_request"`
}

type modelMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// compressed is what the client has the model say after a summary. There is no other sign of a compression.
const compressed = "Got it. Thanks for the additional context!"

func (hookReader) Read(data []byte, now time.Time) (agent.Hook, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return agent.Hook{}, err
	}
	h := agent.Hook{Name: p.Name, Transcript: p.Transcript, Event: capture.Event{Session: p.Session, Dir: p.Dir, Time: now}}
	h.Wants.IsPolled = true
	switch p.Name {
	case "BeforeAgent":
		// The briefing comes here, because what SessionStart prints is lost after /clear.
		h.Event = userEvent(h.Event, agent.TextOf(p.Prompt))
		if p.Prompt == nil {
			h.Unread = agent.Lacks(p.Name, "prompt").Unread
		}
		h.Wants.Briefing = true
		h.Wants.FindCompaction = p.hasCompressed
	case "AfterAgent":
		h.Kind, h.EndsTurn = index.Reply, true
		// This is all the turn's text in one. The transcript has it message by message.
		if _, err := os.Stat(p.Transcript); err != nil {
			h.Text = p.Said
		}
	case "AfterTool":
		if p.Tool == "" || p.Input == nil {
			h.Unread = agent.Lacks(p.Name, "tool_name or tool_input").Unread
		}
		c := call{Name: p.Tool, Input: p.Input, Display: p.Response.Display, output: p.Response.Content.text()}
		if p.Response.Error != nil {
			c.failure = p.Response.Error.Message
		}
		c.ID, h.Agent = p.identify()
		h.Event = c.event(h.Event)
		// Text is lost with an error, and a subagent would keep it to itself.
		if p.Response.Error == nil && h.Agent == "" {
			h.Wants.FindCompaction = p.hasCompressed
		}
	case "BeforeModel":
		// An automatic compression comes after the last hook whose text lasts. Until the next, each request gets the guide here.
		if messages := p.Request.Messages; len(messages) > 1 && messages[1].Content == compressed {
			h.Request = agent.Encode(messages, "")
			h.Wants.FindCompaction = func(cursor string) (bool, string) {
				isDue, _ := p.hasCompressed(cursor)
				return isDue, cursor
			}
		}
	}
	return h, nil
}

// identify finds the call among those that the transcript has scheduled. If the one in hand is a subagent's start, the call is that subagent's.
func (p payload) identify() (id, subagent string) {
	lines, _ := agent.Tail(p.Transcript, 0, 32<<10)
	line, _ := agent.LastLineWith(lines, `"toolCalls":`)
	for _, c := range agent.Decode[message](line).Calls {
		switch {
		case c.isFinished():
		case c.Name == p.Tool && bytes.Equal(agent.Encode(c.Input, ""), agent.Encode(p.Input, "")):
			return c.ID, ""
		case c.Name == subagentTool && p.Tool != subagentTool:
			subagent = subagentOf(p.Session)
		}
	}
	return "", subagent
}

const (
	// maxWatched bounds the search for a compression, and the cursor moves on once cursorStep has been searched.
	maxWatched = 16 << 20
	cursorStep = 64 << 10
)

// hasCompressed reports whether the transcript has a compression that no guide has followed.
func (p payload) hasCompressed(cursor string) (isDue bool, next string) {
	var from int64
	guided := "none"
	// With no cursor, the search begins at the start.
	_, _ = fmt.Sscan(cursor, &from, &guided)
	lines, end := agent.Tail(p.Transcript, from, maxWatched)
	for len(lines) > 0 && bytes.Contains(lines, []byte(compressed)) {
		var line []byte
		line, lines = agent.LastLineWith(lines, compressed)
		r := agent.Decode[record](line)
		all := []message{r.message}
		if r.Set != nil {
			all = r.Set.Messages
		}
		if at := slices.IndexFunc(all, message.isCompression); at >= 0 {
			// A resume writes it again, with the same id.
			return all[at].ID != guided, fmt.Sprint(end, " ", all[at].ID)
		}
	}
	if end-from < cursorStep {
		return false, cursor
	}
	return false, fmt.Sprint(end, " ", guided)
}

func (hookReader) Output(hook agent.Hook, text string) string {
	if hook.Request == nil {
		return agent.AddedContext(hook.Name, text)
	}
	var output struct {
		Specific struct {
			Request struct {
				Messages []modelMessage `json:"messages"`
			} `json:"llm_request"`
		} `json:"hookSpecificOutput"`
	}
	messages := agent.Decode[[]modelMessage](hook.Request)
	messages[0].Content += "\n\n" + text
	output.Specific.Request.Messages = messages
	return string(agent.Encode(output, "")) + "\n"
}
