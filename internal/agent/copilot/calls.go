package copilot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// A call is a tool's use, as a hook or the transcript reports it.
type call struct {
	id, tool        string
	input           input
	output, failure string
	// diff has the whole lines of an edit. Only the transcript has it.
	diff     string
	hasEnded bool
}

type input struct {
	Command string `json:"command"`
	Shell   string `json:"shellId"`
	Path    string `json:"path"`
	Content string `json:"file_text"`
	Old     string `json:"old_str"`
	New     string `json:"new_str"`
	Query   string `json:"query"`
	// Message is a question for the user, and Question its older name.
	Message  string `json:"message"`
	Question string `json:"question"`
	Patch    string `json:"input"`
}

// readInput takes an object, or a string with a patch or with an object.
func readInput(data json.RawMessage) input {
	text := agent.Decode[string](data)
	switch {
	case text == "":
		return agent.Decode[input](data)
	case strings.HasPrefix(text, "{"):
		return agent.Decode[input]([]byte(text))
	}
	return input{Patch: text}
}

// idAt returns the id of a call whose hooks ran at a time. Payloads have no id, and the transcript notes that time.
func (c call) idAt(millis int64) string {
	return fmt.Sprint(millis, " ", index.Key(string(agent.Encode(c.input, ""))))
}

// ownNames are for the names that tools get in the hooks of Claude Code's settings.
var ownNames = map[string]string{"Bash": "bash", "Read": "view", "Write": "create", "Edit": "edit", "AskUserQuestion": "ask_user"}

func (c call) events(e capture.Event) []capture.Event {
	c.tool, e.Call = cmp.Or(ownNames[c.tool], c.tool), c.id
	if c.input.Patch != "" && c.failure == "" && lists.IsOneOf(c.tool, "apply_patch", "edit") {
		return agent.Patched(e, c.input.Patch)
	}
	return []capture.Event{c.event(e)}
}

// liveEvents adds what a hook must look up, as the call has just left it.
func (c call) liveEvents(e capture.Event, transcript string) []capture.Event {
	events := c.events(e)
	switch {
	case len(events) == 0:
	case c.changesTasks() && e.Agent == "":
		return []capture.Event{tasksBeside(events[0], transcript)}
	case events[0].Finishes != nil:
		// A hook would store the command's end without its output. The transcript has both.
		return nil
	case c.input.Old != "" && events[0].Kind == index.Edit:
		events[0].Before, events[0].After = agent.WholeLines(agent.Within(e.Dir, c.input.Path), c.input.Old, c.input.New)
	}
	return events
}

func (c call) event(e capture.Event) capture.Event {
	in := c.input
	switch {
	case strings.HasPrefix(c.tool, "backtrail-"):
	case c.failure != "":
		return agent.Failed(e, c.tool, in.Path, in.Command, c.failure)
	case c.tool == "bash", c.tool == "powershell":
		return command(e, in.Command, c.output)
	case c.tool == "read_bash", c.tool == "read_powershell":
		if end := command(e, "", c.output); end.ExitCode != nil {
			e.Text = end.Text
			e.Finishes = &capture.Finish{Handle: in.Shell, ExitCode: end.ExitCode, OutputFile: end.OutputFile, Appends: true}
		}
	case c.tool == "stop_bash", c.tool == "stop_powershell":
		e.Finishes = &capture.Finish{Handle: in.Shell, Appends: true}
	case c.tool == "view":
		e.Kind, e.Path = index.Read, in.Path
	case c.tool == "create", c.tool == "edit":
		return agent.Edited(e, in.Path, in.Old, in.Content+in.New, c.diff)
	case c.tool == "ask_user":
		_, answer, _ := strings.Cut(c.output, ": ")
		return agent.Answered(e, []string{cmp.Or(in.Message, in.Question)}, [][]string{{answer}})
	}
	return e
}

// command reads a shell's result. Its last line says how the command ended, and a failure counts as the tool's success.
func command(e capture.Event, line, result string) capture.Event {
	e.Kind, e.Command, e.Text = index.Command, line, result
	at := strings.LastIndexByte(result, '<')
	before := result[:max(at, 0)]
	ending, isClosed := strings.CutSuffix(strings.TrimSpace(result[len(before):]), ">")
	_, code, _ := strings.Cut(ending, " with exit code ")
	_, shell, hasShell := strings.Cut(ending, "shellId: ")
	switch n, err := strconv.Atoi(code); {
	case at < 0 || !isClosed:
	case err == nil:
		e.Text, e.ExitCode, e.Failed = before, &n, n != 0
	case hasShell:
		e.Text, e.Status = before, index.Background
		e.Ref, _, _ = strings.Cut(shell, " ")
	}
	first, _, _ := strings.Cut(e.Text, "\n")
	// A command could print such a line too, so only a file with the client's own kind of name is read.
	if _, path, _ := strings.Cut(first, "Saved to: "); strings.Contains(filepath.Base(path), "-copilot-tool-output-") {
		e.OutputFile = path
		_, e.Text, _ = strings.Cut(e.Text, " chars):\n")
	}
	return e
}
