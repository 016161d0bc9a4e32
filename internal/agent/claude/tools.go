package claude

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/tasklist"
)

// A toolCall is a finished call, as a hook or a transcript reports it.
type toolCall struct {
	name, id        string
	input, response json.RawMessage
	// text is the error, or in a transcript what the model was told.
	text                string
	failed, interrupted bool
}

type toolInput struct {
	Command      string `json:"command"`
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	replacement
	NewSource   string            `json:"new_source"`
	Content     string            `json:"content"`
	Edits       []replacement     `json:"edits"`
	Prompt      string            `json:"prompt"`
	Handle      string            `json:"task_id"`
	Shell       string            `json:"shell_id"`
	Background  bool              `json:"run_in_background"`
	URL         string            `json:"url"`
	Plan        string            `json:"plan"`
	TaskID      string            `json:"taskId"`
	Subject     string            `json:"subject"`
	Description string            `json:"description"`
	Status      string            `json:"status"`
	Todos       []agent.Todo      `json:"todos"`
	Answers     map[string]string `json:"answers"`
}

type toolResponse struct {
	Stdout         string `json:"stdout"`
	Stderr         string `json:"stderr"`
	Interrupted    bool   `json:"interrupted"`
	IsImage        bool   `json:"isImage"`
	BackgroundTask string `json:"backgroundTaskId"`
	// Interpretation is set when the client read exit code 1 as an answer, as from grep.
	Interpretation string `json:"returnCodeInterpretation"`
	StaleFiles     string `json:"staleReadFileStateHint"`
	OutputFile     string `json:"persistedOutputPath"`
	Task           struct {
		ID string `json:"id"`
		// These describe a command in the background.
		Handle   string `json:"task_id"`
		ExitCode *int   `json:"exitCode"`
		Output   string `json:"output"`
	} `json:"task"`
	Success     *bool             `json:"success"`
	Plan        string            `json:"plan"`
	Answers     map[string]string `json:"answers"`
	Annotations map[string]struct {
		Notes string `json:"notes"`
	} `json:"annotations"`
	Response string          `json:"response"`
	Result   string          `json:"result"`
	Code     int             `json:"code"`
	IsAsync  bool            `json:"isAsync"`
	AgentID  string          `json:"agentId"`
	Content  json.RawMessage `json:"content"`
}

// refusals begin the errors of calls that never ran.
var refusals = []string{
	"The user doesn't want", "<tool_use_error>", "Permission to use", "Permission for this", "Claude requested permission",
	"This command requires approval", "PreToolUse:", "User rejected", "Tool use was rejected", "[Request interrupted",
}

func isShell(tool string) bool { return tool == "Bash" || tool == "PowerShell" }

func (c toolCall) event(e capture.Event) capture.Event {
	e.Call = c.id
	switch {
	case c.failed && hasAnyPrefix(c.text, refusals):
		if _, words, found := strings.Cut(c.text, "he user said:\n"); found {
			// The client writes this in the user's name when they choose to discuss its questions.
			e.IsDisowned = strings.HasPrefix(words, "The user wants to clarify these questions")
			return agent.Declined(e, c.name, agent.WithoutTag(words, "system-reminder"))
		}
	case isShell(c.name):
		return c.command(e)
	case strings.HasPrefix(c.name, "mcp__") && strings.Contains(c.name, settings.Name+"__"):
	case c.failed && !c.interrupted:
		in := agent.Decode[toolInput](c.input)
		return agent.Failed(e, c.name, in.FilePath, in.URL, c.text)
	case !c.failed:
		return c.result(e)
	}
	return e
}

func (c toolCall) command(e capture.Event) capture.Event {
	in, out := agent.Decode[toolInput](c.input), agent.Decode[toolResponse](c.response)
	e.Kind, e.Command, e.Failed = index.Command, in.Command, c.failed
	e.Text = agent.WithoutTag(c.text, "system-reminder")
	if rest, found := strings.CutPrefix(strings.TrimPrefix(e.Text, "Error: "), "Exit code "); found && c.failed {
		number, output, _ := strings.Cut(rest, "\n")
		if code, err := strconv.Atoi(strings.TrimSpace(number)); err == nil {
			e.ExitCode, e.Text = &code, output
		}
	}
	if !c.failed && len(c.response) > 0 && c.response[0] == '{' {
		stderr, _, _ := strings.Cut(out.Stderr, "Shell cwd was reset")
		e.Text = out.Stdout + "\n" + stderr
	}
	e.OutputFile = outputFile(out.OutputFile)
	if notice, found := strings.CutPrefix(c.text, "<persisted-output>"); found && e.OutputFile == "" {
		_, path, _ := strings.Cut(notice, "saved to: ")
		path, _, _ = strings.Cut(path, "\n")
		e.OutputFile = outputFile(path)
	}
	if out.IsImage {
		e.Text, e.OutputFile = "", ""
	}
	switch {
	case c.interrupted || out.Interrupted || c.failed && strings.Contains(e.Text, "[Request interrupted by user"):
		e.Status = index.Interrupted
	case !c.failed && (out.BackgroundTask != "" || in.Background):
		e.Status, e.Ref = index.Background, out.BackgroundTask
	case out.Interpretation != "":
		e.ExitCode = new(1)
	case !c.failed:
		e.ExitCode = new(0)
	}
	if _, files, found := strings.Cut(out.StaleFiles, "previously read: "); found {
		files, _, _ = strings.Cut(files, ". Call Read")
		e.Touched = slices.DeleteFunc(strings.Split(files, ", "), func(file string) bool { return strings.HasSuffix(file, " more") })
	}
	return e
}

func (c toolCall) result(e capture.Event) capture.Event {
	if !slices.Contains(recordedTools, c.name) {
		return e
	}
	in := agent.Decode[toolInput](c.input)
	out := func() toolResponse { return agent.Decode[toolResponse](c.response) }
	switch c.name {
	case "Read":
		e.Kind, e.Path = index.Read, in.FilePath
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		return editEvent(e, in, agent.Decode[editResponse](c.response))
	case "TaskCreate":
		announced, _, _ := strings.Cut(strings.TrimPrefix(c.text, "Task #"), " ")
		e.Kind, e.Ref, e.Status = index.Task, cmp.Or(out().Task.ID, announced, c.id), index.Pending
		e.Text = tasklist.Change(e.Ref, e.Status, in.Subject, in.Description)
	case "TaskUpdate":
		if succeeded := out().Success; (succeeded == nil || *succeeded) && in.TaskID != "" && in.Status+in.Subject != "" {
			e.Kind, e.Ref, e.Status, e.Text = index.Task, in.TaskID, in.Status, tasklist.Change(in.TaskID, in.Status, in.Subject, "")
		}
	case "TodoWrite":
		return agent.Listed(e, in.Todos)
	case "ExitPlanMode":
		e.Kind, e.Text = index.Plan, cmp.Or(out().Plan, in.Plan)
	case "AskUserQuestion":
		e.Kind, e.Text = index.Answer, answerText(in, out())
	case "ScheduleWakeup", "CronCreate":
		e.Schedules = strings.TrimSpace(in.Prompt)
	case "TaskStop", "KillShell":
		e.Finishes = &capture.Finish{Handle: cmp.Or(in.Handle, in.Shell)}
	case "TaskOutput":
		if task := out().Task; task.ExitCode != nil {
			e.Finishes, e.Text = &capture.Finish{Handle: task.Handle, ExitCode: task.ExitCode}, task.Output
		}
	case "WebFetch":
		if page := out(); page.Code < 300 {
			e.Kind, e.Source, e.Text = index.Doc, in.URL, page.Result
		}
	case "Agent", "Task":
		// SubagentStop brings the same report, and the two get the same key.
		if report := out(); report.IsAsync {
			e.Kind, e.Source, e.Status, e.Ref, e.Text = index.Task, tasklist.Subagent, index.Background, report.AgentID, in.Description
		} else if report.AgentID != "" {
			e.Kind, e.Call, e.Agent, e.Text = index.Reply, "", report.AgentID, agent.Decode[content](report.Content).text()
		}
	}
	return e
}

// answerText has a line for each question, and what the user typed beside or instead of a choice.
func answerText(in toolInput, out toolResponse) string {
	answers := map[string]string{}
	maps.Copy(answers, in.Answers)
	maps.Copy(answers, out.Answers)
	for question, annotation := range out.Annotations {
		if annotation.Notes != "" {
			answers[question] = strings.TrimSpace(answers[question] + " (" + annotation.Notes + ")")
		}
	}
	text := ""
	for _, question := range slices.Sorted(maps.Keys(answers)) {
		text += question + " → " + answers[question] + "\n"
	}
	return strings.TrimSpace(text + out.Response)
}

// recordedTools are those whose success is of use, besides the shells.
var recordedTools = []string{
	"Read", "Edit", "MultiEdit", "Write", "NotebookEdit", "TaskCreate", "TaskUpdate", "TodoWrite",
	"ExitPlanMode", "AskUserQuestion", "WebFetch", "Agent", "Task", "ScheduleWakeup", "CronCreate", "TaskStop", "KillShell", "TaskOutput",
}
