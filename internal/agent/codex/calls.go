package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/shell"
	"github.com/backtrail-dev/backtrail/internal/tasklist"
)

type toolInput struct {
	// Command is a line, or a list of words.
	Command json.RawMessage `json:"command"`
	Cmd     string          `json:"cmd"`
	Workdir string          `json:"workdir"`
	Plan    []struct {
		Step   string `json:"step"`
		Status string `json:"status"`
	} `json:"plan"`
	Objective string `json:"objective"`
	Status    string `json:"status"`
	Questions []struct {
		ID       string `json:"id"`
		Question string `json:"question"`
	} `json:"questions"`
}

// script returns the command as the model wrote it, without the shell that the client put around it.
func (in toolInput) script() string {
	words := agent.Decode[[]string](in.Command)
	if len(words) == 3 && strings.HasPrefix(words[1], "-") && strings.HasSuffix(words[1], "c") && strings.HasSuffix(words[0], "sh") {
		return words[2]
	}
	return cmp.Or(in.Cmd, agent.Decode[string](in.Command), shell.Join(words...))
}

// An item is one finished thing in a current rollout.
type item struct {
	toolInput
	Type     string `json:"type"`
	ID       string `json:"id"`
	Content  blocks `json:"content"`
	Text     string `json:"text"`
	Phase    string `json:"phase"`
	Dir      string `json:"cwd"`
	Source   string `json:"source"`
	ExitCode *int   `json:"exit_code"`
	Output   string `json:"aggregated_output"`
	Duration struct {
		Secs  int64 `json:"secs"`
		Nanos int64 `json:"nanos"`
	} `json:"duration"`
	Changes changes `json:"changes"`
}

type blocks []struct {
	Text string `json:"text"`
}

func (b blocks) text() string {
	var texts []string
	for _, block := range b {
		texts = append(texts, block.Text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// events returns what a call's item reports.
func (it item) events(e capture.Event) []capture.Event {
	e.Call = it.ID
	switch {
	case it.Status == "declined":
	case it.Type == "CommandExecution":
		e.Kind, e.Command, e.Text, e.ExitCode = index.Command, it.script(), it.Output, it.ExitCode
		e.Failed = it.ExitCode != nil && *it.ExitCode != 0
		e.Duration = time.Duration(it.Duration.Secs)*time.Second + time.Duration(it.Duration.Nanos)
		if dir, err := url.Parse(it.Dir); err == nil && dir.Scheme == "file" {
			e.Dir = dir.Path
		}
		if it.Source == "user_shell" {
			e.Source = index.UserSource
		}
		return []capture.Event{e}
	case it.Type == "FileChange" && it.Status == "completed":
		return it.Changes.events(e)
	case it.Type == "Plan":
		e.Kind, e.Text = index.Plan, it.Text
		return []capture.Event{e}
	}
	return nil
}

type changes map[string]struct {
	Type    string `json:"type"`
	Content string `json:"content"`
	Diff    string `json:"unified_diff"`
	MovedTo string `json:"move_path"`
}

func (c changes) events(e capture.Event) (events []capture.Event) {
	for _, path := range slices.Sorted(maps.Keys(c)) {
		change := c[path]
		before, after := agent.SplitDiff(change.Diff)
		switch change.Type {
		case "add":
			after = change.Content
		case "delete":
			before = change.Content
		}
		events = append(events, edit(e, cmp.Or(change.MovedTo, path), before, after))
	}
	return events
}

// patchEvents returns an edit for each file in a patch of the client's own format.
func patchEvents(e capture.Event, patch string) (events []capture.Event) {
	var path string
	var body strings.Builder
	finish := func() {
		if path != "" {
			before, after := agent.SplitDiff("@@\n" + body.String())
			events = append(events, edit(e, path, before, after))
		}
		body.Reset()
	}
	for line := range strings.Lines(patch) {
		switch header, name, _ := strings.Cut(strings.TrimRight(line, " \r\n"), ": "); header {
		case "*** Add File", "*** Update File", "*** Delete File":
			finish()
			path = name
		case "*** Move to":
			path = name
		default:
			body.WriteString(line)
		}
	}
	finish()
	return events
}

// edit gives each file of a call its own id, which is the same from a hook and from the rollout.
func edit(e capture.Event, path, before, after string) capture.Event {
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.Dir, path)
	}
	e.Kind, e.Path, e.Text, e.Before, e.After = index.Edit, path, after, before, after
	if e.Call != "" {
		e.Call += " " + filepath.Clean(path)
	}
	return e
}

// otherCall returns what a call reports that is neither a command nor a patch.
func otherCall(e capture.Event, tool string, input []byte, response string) []capture.Event {
	switch in := agent.Decode[toolInput](input); tool {
	case "update_plan":
		var items []tasklist.Item
		for _, step := range in.Plan {
			items = append(items, tasklist.Item{Subject: step.Step, Status: step.Status})
		}
		e.Kind, e.Text = index.Task, tasklist.Format(items)
	case "create_goal":
		e.Kind, e.Ref, e.Status = index.Task, "goal", index.Pending
		e.Text = tasklist.Change(e.Ref, e.Status, in.Objective, "")
	case "update_goal":
		if in.Status != "complete" {
			return nil
		}
		e.Kind, e.Ref, e.Status = index.Task, "goal", index.Completed
		e.Text = tasklist.Change(e.Ref, e.Status, "", "")
	case "request_user_input":
		given := agent.Decode[struct {
			Answers map[string]struct {
				Answers []string `json:"answers"`
			} `json:"answers"`
		}]([]byte(response))
		for _, q := range in.Questions {
			if answers := given.Answers[q.ID].Answers; len(answers) > 0 {
				e.Kind, e.Text = index.Answer, strings.TrimSpace(e.Text+"\n"+q.Question+" → "+strings.Join(answers, ", "))
			}
		}
	default:
		return nil
	}
	return []capture.Event{e}
}

// oldCall returns what a call reports in a rollout from before there were items.
func oldCall(e capture.Event, call content, response string) []capture.Event {
	in := agent.Decode[toolInput]([]byte(call.Arguments))
	output, code := outcome(response)
	patch := call.Input
	if words := agent.Decode[[]string](in.Command); len(words) == 2 && words[0] == "apply_patch" {
		patch, call.Name = words[1], words[0]
	}
	switch call.Name {
	case "apply_patch":
		if code == nil || *code != 0 {
			return nil
		}
		return patchEvents(e, patch)
	case "shell", "shell_command", "exec_command":
		e.Kind, e.Command, e.Text, e.ExitCode, e.Failed = index.Command, in.script(), output, code, code != nil && *code != 0
		if filepath.IsAbs(in.Workdir) {
			e.Dir = in.Workdir
		}
		return []capture.Event{e}
	}
	return otherCall(e, call.Name, []byte(call.Arguments), response)
}

// outcome reads a result, which is JSON or a few lines of header before "Output:".
func outcome(response string) (output string, code *int) {
	result := agent.Decode[struct {
		Output   string `json:"output"`
		Metadata struct {
			ExitCode *int `json:"exit_code"`
		} `json:"metadata"`
	}]([]byte(response))
	if result.Metadata.ExitCode != nil {
		return result.Output, result.Metadata.ExitCode
	}
	header, output, found := strings.Cut(response, "\nOutput:\n")
	if !found {
		output = response
	}
	for _, label := range []string{"Exit code: ", "exited with code ", "exit code: "} {
		_, rest, _ := strings.Cut(header, label)
		if n, err := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "-0123456789"))]); err == nil {
			return output, &n
		}
	}
	return output, nil
}
