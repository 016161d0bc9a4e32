package pi

import (
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// A message is the same in an event and in the transcript.
type message struct {
	Role string `json:"role"`
	// Time is when it began, in milliseconds.
	Time int64 `json:"timestamp"`
	// A result's fields stand beside the others, and every role has its content.
	call
	Nested struct {
		Calls []nestedCall `json:"calls"`
	} `json:"nestedCalls"`

	Model      string `json:"model"`
	StopReason string `json:"stopReason"`
	Usage      tokens `json:"usage"`

	// These are a command of the user's own. IsPrivate is set if the user kept it from the model.
	Command     string `json:"command"`
	Output      string `json:"output"`
	ExitCode    *int   `json:"exitCode"`
	IsCancelled bool   `json:"cancelled"`
	IsPrivate   bool   `json:"excludeFromContext"`
}

type tokens struct{ Input, Output, CacheRead, CacheWrite, CacheWrite1h int64 }

// blocks are a message's content, which may also be a plain string.
type blocks []block

type block struct {
	Type      string `json:"type"`
	Text      string `json:"text"`
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments input  `json:"arguments"`
}

func (b *blocks) UnmarshalJSON(data []byte) error {
	if *b = agent.Decode[[]block](data); data[0] == '"' {
		*b = blocks{{Type: "text", Text: agent.Decode[string](data)}}
	}
	return nil
}

func (b blocks) text() string {
	var texts []string
	for _, block := range b {
		if block.Type == "text" {
			texts = append(texts, block.Text)
		}
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// turnAt returns the id of the turn whose prompt has a time. An event comes before its entry has an id.
func turnAt(millis int64) string {
	if millis == 0 {
		return ""
	}
	return strconv.FormatInt(millis, 10)
}

func (m message) isReply() bool { return m.StopReason == "stop" || m.StopReason == "length" }

// prompt returns the event of a user's message. The client has replaced a skill's command with the skill's text.
func (m message) prompt(e capture.Event) capture.Event {
	e.Kind, e.Text = index.Prompt, m.Content.text()
	if rest, isSkill := strings.CutPrefix(e.Text, `<skill name="`); isSkill {
		skill, _, _ := strings.Cut(rest, `"`)
		_, words, _ := strings.Cut(rest, "\n</skill>")
		e.Text = strings.TrimSpace("/skill:" + skill + " " + strings.TrimSpace(words))
	}
	return e
}

// A call is a tool's use, with its result. The transcript has the input in an earlier message.
type call struct {
	ID      string `json:"toolCallId"`
	Tool    string `json:"toolName"`
	Input   input  `json:"input"`
	Content blocks `json:"content"`
	IsError bool   `json:"isError"`
	Details struct {
		Patch      string `json:"patch"`
		OutputFile string `json:"fullOutputPath"`
	} `json:"details"`
}

type input struct {
	Command, Path, Content string
	// Older clients make one replacement at a time.
	replacement
	Edits []replacement
}

type replacement struct{ OldText, NewText string }

// A nestedCall is one that a script made. The transcript has its output only if it failed.
type nestedCall struct {
	ID, Name, Status, Error string
	Arguments               input
}

func (n nestedCall) call() call {
	return call{ID: n.ID, Tool: n.Name, Input: n.Arguments, Content: blocks{{Type: "text", Text: n.Error}}, IsError: n.Status != "ok"}
}

func (c call) event(e capture.Event) capture.Event {
	e.Call = c.ID
	in, output := c.Input, c.Content.text()
	// The client drops the sign with which users name a file.
	in.Path = strings.TrimPrefix(in.Path, "@")
	switch {
	case strings.HasPrefix(c.Tool, "mcp__backtrail__"), c.IsError && output == "Operation aborted":
	case (c.Tool == "bash" || c.Tool == "powershell") && in.Command != "":
		return c.command(e)
	case c.IsError:
		return agent.Failed(e, c.Tool, in.Path, "", output)
	case c.Tool == "read":
		e.Kind, e.Path = index.Read, in.Path
	case c.Tool == "write", c.Tool == "edit":
		for _, edit := range in.Edits {
			in.OldText, in.NewText = in.OldText+edit.OldText+"\n", in.NewText+edit.NewText+"\n"
		}
		return agent.Edited(e, in.Path, in.OldText, in.Content+in.NewText, c.Details.Patch)
	}
	return e
}

// command reads a shell's result. If it failed, its last line says how.
func (c call) command(e capture.Event) capture.Event {
	e.Kind, e.Command, e.OutputFile, e.Failed = index.Command, c.Input.Command, c.Details.OutputFile, c.IsError
	e.Text = strings.TrimPrefix(c.Content.text(), "(no output)")
	output := e.Text[:strings.LastIndexByte(e.Text, '\n')+1]
	ending := e.Text[len(output):]
	code, hasCode := strings.CutPrefix(ending, "Command exited with code ")
	switch n, err := strconv.Atoi(code); {
	case !c.IsError:
		e.ExitCode = new(0)
	case hasCode && err == nil:
		e.Text, e.ExitCode = output, &n
	case ending == "Command aborted":
		e.Text, e.Status = output, index.Interrupted
	}
	return e
}
