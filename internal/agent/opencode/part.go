package opencode

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// A part is a piece of a message. Version 2 has other names for some fields, and its sessions may hold calls of both versions.
type part struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// IsAdded is set for text that the client or a plugin put in, and IsIgnored for text that they only show.
	IsAdded   bool `json:"synthetic"`
	IsIgnored bool `json:"ignored"`
	// Command is the slash command behind a subtask.
	Command string `json:"command"`
	Time    times  `json:"time"`

	Tool  string    `json:"tool"`
	Call  string    `json:"callID"`
	Name  string    `json:"name"`
	ID    string    `json:"id"`
	State callState `json:"state"`
}

// times are in milliseconds.
type times struct {
	Created int64 `json:"created"`
	Start   int64 `json:"start"`
}

type callState struct {
	Status string    `json:"status"`
	Time   times     `json:"time"`
	Input  callInput `json:"input"`
	Output string    `json:"output"`
	// Content is the output in version 2.
	Content []struct {
		Text string `json:"text"`
	} `json:"content"`
	// Error is a string, or an object with a type and a message.
	Error    json.RawMessage `json:"error"`
	Metadata callMetadata    `json:"metadata"`
}

type callInput struct {
	Command   string       `json:"command"`
	Workdir   string       `json:"workdir"`
	FilePath  string       `json:"filePath"`
	Path      string       `json:"path"`
	Content   string       `json:"content"`
	Old       string       `json:"oldString"`
	New       string       `json:"newString"`
	Edits     []callInput  `json:"edits"`
	Todos     []agent.Todo `json:"todos"`
	Questions []struct {
		Question string `json:"question"`
	} `json:"questions"`
}

type callMetadata struct {
	Exit *int   `json:"exit"`
	Diff string `json:"diff"`
	// Status is "running" for a command in the background, which Shell then names.
	Status  string     `json:"status"`
	Shell   string     `json:"shellID"`
	Answers [][]string `json:"answers"`
	// Files are those of a patch, which some models use in place of edit and write.
	Files []struct {
		Path    string `json:"filePath"`
		File    string `json:"file"`
		MovedTo string `json:"movePath"`
		Patch   string `json:"patch"`
		Diff    string `json:"diff"`
	} `json:"files"`
}

// events returns what a call reports: always one event, and more for a patch of several files.
func (p part) events(e capture.Event) []capture.Event {
	p.Tool, e.Call = cmp.Or(p.Tool, p.Name), cmp.Or(p.Call, p.ID)
	if !lists.IsOneOf(p.Tool, "apply_patch", "patch") || len(p.State.Metadata.Files) == 0 {
		return []capture.Event{p.call(e)}
	}
	var edits []capture.Event
	for _, file := range p.State.Metadata.Files {
		path := cmp.Or(file.Path, file.File)
		edit := agent.Edited(e, cmp.Or(file.MovedTo, path), "", "", cmp.Or(file.Patch, file.Diff))
		edit.Text, edit.Call = edit.After, e.Call+" "+path
		edits = append(edits, edit)
	}
	return edits
}

func (p part) call(e capture.Event) capture.Event {
	in, out := p.State.Input, p.State.Metadata
	path := cmp.Or(in.FilePath, in.Path)
	switch {
	case strings.HasPrefix(p.Tool, "backtrail_"):
	case p.State.Status == "error":
		return p.failure(e)
	case p.State.Status != "completed":
	case p.Tool == "bash", p.Tool == "shell":
		return p.command(e)
	case p.Tool == "read":
		e.Kind, e.Path = index.Read, path
	case p.Tool == "write", p.Tool == "edit", p.Tool == "multiedit":
		for _, edit := range in.Edits {
			in.Old, in.New = in.Old+edit.Old+"\n", in.New+edit.New+"\n"
		}
		if len(out.Files) == 1 {
			out.Diff = out.Files[0].Patch
		}
		return agent.Edited(e, path, in.Old, in.Content+in.New, out.Diff)
	case p.Tool == "todowrite":
		return agent.Listed(e, in.Todos)
	case p.Tool == "question":
		var questions []string
		for _, q := range in.Questions {
			questions = append(questions, q.Question)
		}
		return agent.Answered(e, questions, out.Answers)
	}
	return e
}

// refusals begin the error of a call that the user stopped, or did not allow.
var refusals = []string{"Tool execution aborted", "The user rejected permission", "The user dismissed", "The user has specified a rule"}

func (p part) failure(e capture.Event) capture.Event {
	cause := agent.Decode[struct{ Type, Message string }](p.State.Error)
	message := strings.TrimPrefix(cmp.Or(cause.Message, agent.Decode[string](p.State.Error)), "Error: ")
	isRefused := slices.ContainsFunc(refusals, func(refusal string) bool { return strings.HasPrefix(message, refusal) })
	if _, words, hasWords := strings.Cut(message, "with the following feedback: "); isRefused && hasWords {
		return agent.Declined(e, p.Tool, words)
	}
	if isRefused || lists.IsOneOf(cause.Type, "aborted", "permission.rejected", "tool.interrupted") {
		return e
	}
	return agent.Failed(e, p.Tool, cmp.Or(p.State.Input.FilePath, p.State.Input.Path), p.State.Input.Command, message)
}

func (p part) command(e capture.Event) capture.Event {
	in, out, output := p.State.Input, p.State.Metadata, p.State.Output
	if len(p.State.Content) > 0 {
		// A second item only words the exit code.
		output = p.State.Content[0].Text
	}
	e.Kind, e.Command, e.ExitCode, e.Failed = index.Command, in.Command, out.Exit, out.Exit != nil && *out.Exit != 0
	e.Text = strings.TrimPrefix(agent.WithoutTag(output, "shell_metadata"), "(no output)")
	e.Dir = agent.Within(e.Dir, in.Workdir)
	switch {
	case out.Status == "running":
		e.Status, e.Ref = index.Background, out.Shell
	case out.Exit == nil && e.Source != index.UserSource:
		// Version 1 keeps no exit code for the user's own commands.
		e.Status = index.Interrupted
	}
	return e
}
