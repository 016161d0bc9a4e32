package cursor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// A call is a tool's use. Hooks, transcripts and the editor's database each have their own names for tools and their inputs.
type call struct {
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
	// Result is empty in a transcript.
	Result result `json:"result"`
}

type replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
}

type input struct {
	Command          string `json:"command"`
	Dir              string `json:"cwd"`
	WorkingDirectory string `json:"working_directory"`
	Path             string `json:"path"`
	FilePath         string `json:"file_path"`
	TargetFile       string `json:"targetFile"`
	WorkspacePath    string `json:"relativeWorkspacePath"`
	Content          string `json:"content"`
	Contents         string `json:"contents"`
	replacement
	Patch string `json:"patch"`
}

type result struct {
	Output        string `json:"output"`
	ExitCode      *int   `json:"exitCode"`
	Error         string `json:"error"`
	IsRejected    bool   `json:"rejected"`
	IsInterrupted bool   `json:"interrupted"`
	// Before and After are a whole file. The database keeps them under the two keys.
	Before    string `json:"before"`
	After     string `json:"after"`
	BeforeKey string `json:"beforeContentId"`
	AfterKey  string `json:"afterContentId"`
}

// unwrapped decodes an object that may be in a string. text is what such a string holds if that is no object.
func unwrapped[T any](data json.RawMessage) (value T, text string) {
	text = agent.Decode[string](data)
	switch {
	case text == "":
		return agent.Decode[T](data), ""
	case strings.HasPrefix(text, "{") && json.Valid([]byte(text)):
		return agent.Decode[T]([]byte(text)), ""
	}
	return value, text
}

func readInput(data json.RawMessage) input {
	in, patch := unwrapped[input](data)
	in.Patch = cmp.Or(in.Patch, patch)
	in.Path = local(cmp.Or(in.Path, in.FilePath, in.TargetFile, in.WorkspacePath))
	return in
}

func readResult(data json.RawMessage) result {
	r, output := unwrapped[result](data)
	r.Output = cmp.Or(r.Output, output)
	return r
}

func (c call) events(e capture.Event) []capture.Event {
	in, out := readInput(c.Input), c.Result
	switch {
	case out.IsRejected, strings.HasPrefix(c.Name, "MCP:"), strings.HasPrefix(c.Name, "mcp"):
		// An MCP tool is named without its server, so backtrail's own cannot be told from others.
	case lists.IsOneOf(c.Name, "Shell", "run_terminal_cmd", "run_terminal_command_v2"):
		e = command(e, in.Command, out)
	case out.IsInterrupted:
	case out.Error != "":
		e = agent.Failed(e, c.Name, in.Path, "", out.Error)
	case lists.IsOneOf(c.Name, "Read", "ReadFile", "read_file", "read_file_v2"):
		e.Kind, e.Path = index.Read, in.Path
	case lists.IsOneOf(c.Name, "ApplyPatch", "apply_patch") && in.Patch != "":
		return agent.Patched(e, in.Patch)
	case out.After != "":
		e = agent.Edited(e, in.Path, out.Before, out.After, "")
		e.Text = addedLines(out.Before, out.After)
	case lists.IsOneOf(c.Name, "Write", "StrReplace", "Delete", "write", "search_replace", "edit_file", "edit_file_v2", "delete_file"):
		e = agent.Edited(e, in.Path, in.Old, in.Content+in.Contents+in.New, "")
	}
	return []capture.Event{e}
}

func command(e capture.Event, line string, out result) capture.Event {
	e.Kind, e.Command, e.ExitCode = index.Command, line, out.ExitCode
	e.Text = strings.TrimSpace(out.Output + "\n" + out.Error)
	var code int
	if _, err := fmt.Sscanf(out.Error, "Command failed with exit code %d", &code); err == nil {
		e.ExitCode = &code
	}
	e.Failed = out.Error != "" || e.ExitCode != nil && *e.ExitCode != 0
	if out.IsInterrupted {
		e.Status = index.Interrupted
	}
	return e
}

func addedLines(before, after string) string {
	had := map[string]bool{}
	for line := range strings.SplitSeq(before, "\n") {
		had[line] = true
	}
	return strings.Join(lists.Without(strings.Split(after, "\n"), func(line string) bool { return had[line] }), "\n")
}
