package gemini

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// parts are a message's content, which the client writes as a string, as one part, or as a list of either.
type parts []part

type part struct {
	Text      string `json:"text"`
	IsThought bool   `json:"thought"`
	Result    struct {
		Response struct {
			Output string `json:"output"`
			Error  string `json:"error"`
		} `json:"response"`
	} `json:"functionResponse"`
	// isUnknown is set if it has none of the fields that say what a part is.
	isUnknown bool
}

func (p *parts) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		*p = parts{{Text: agent.Decode[string](data)}}
	case '{':
		one := agent.Decode[part](data)
		one.isUnknown = one == part{} &&
			!agent.Decode[agent.Fields](data).Has("text", "functionCall", "functionResponse", "inlineData", "fileData", "thoughtSignature")
		*p = parts{one}
	case '[':
		*p = parts{}
		for _, element := range agent.Decode[[]json.RawMessage](data) {
			if element[0] != '[' {
				*p = append(*p, agent.Decode[parts](element)...)
			}
		}
	}
	return nil
}

func (p parts) text() string {
	var texts []string
	for _, part := range p {
		if !part.IsThought {
			texts = append(texts, part.Text)
		}
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// A call is a tool's use, as the transcript or a hook reports it.
type call struct {
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Input   json.RawMessage `json:"args"`
	Status  string          `json:"status"`
	Time    time.Time       `json:"timestamp"`
	Result  parts           `json:"result"`
	Display json.RawMessage `json:"resultDisplay"`

	output, failure string
}

func (c call) isFinished() bool {
	return lists.IsOneOf(c.Status, "success", "error", "cancelled")
}

type toolInput struct {
	Command   string       `json:"command"`
	Dir       string       `json:"dir_path"`
	Path      string       `json:"file_path"`
	OldPath   string       `json:"absolute_path"`
	Content   string       `json:"content"`
	Old       string       `json:"old_string"`
	New       string       `json:"new_string"`
	Title     string       `json:"title"`
	Summary   string       `json:"summary"`
	Todos     []agent.Todo `json:"todos"`
	Questions []struct {
		Question string `json:"question"`
	} `json:"questions"`
}

const subagentTool = "invoke_agent"

// subagentOf names all of a session's subagents, which hooks cannot distinguish.
func subagentOf(session string) string { return "subagent-" + index.Key(session) }

func (c call) event(e capture.Event) capture.Event {
	in := agent.Decode[toolInput](c.Input)
	e.Call, in.Path = c.ID, cmp.Or(in.Path, in.OldPath)
	output := agent.WithoutTag(c.output, "hook_context")
	switch {
	case c.Status == "cancelled", strings.HasPrefix(c.Name, "mcp_backtrail_"):
	case c.failure != "":
		return agent.Failed(e, c.Name, in.Path, in.Command, c.failure)
	case c.Name == "run_shell_command":
		return command(e, in, output)
	case c.Name == "read_file":
		e.Kind, e.Path = index.Read, in.Path
	case c.Name == "write_file", c.Name == "replace":
		shown := agent.Decode[struct {
			Diff string `json:"fileDiff"`
		}](c.Display)
		return agent.Edited(e, in.Path, in.Old, in.Content+in.New, shown.Diff)
	case c.Name == "write_todos":
		return agent.Listed(e, in.Todos)
	case c.Name == "ask_user":
		return answer(e, in, output)
	case c.Name == "exit_plan_mode" && strings.HasPrefix(output, planRejected):
		words, _, _ := strings.Cut(strings.TrimPrefix(output, planRejected), "\n\nThe plan is stored at: ")
		return agent.Declined(e, c.Name, words)
	case c.Name == "update_topic" && c.ID != "":
		e.Kind, e.Text = index.Message, strings.TrimSpace(in.Title+"\n"+in.Summary)
	case c.Name == subagentTool:
		_, report, _ := strings.Cut(output, "\nResult:\n")
		inner := agent.Decode[struct {
			Response string `json:"response"`
		}]([]byte(report))
		e.Kind, e.Agent, e.Text = index.Reply, subagentOf(e.Session), cmp.Or(inner.Response, report)
	}
	return e
}

const planRejected = "Plan rejected. User feedback: "

// answer reads a result that has each answer under its question's number.
func answer(e capture.Event, in toolInput, result string) capture.Event {
	given := agent.Decode[struct {
		Answers map[string]string `json:"answers"`
	}]([]byte(result))
	var questions []string
	var answers [][]string
	for i, q := range in.Questions {
		questions = append(questions, q.Question)
		answers = append(answers, []string{given.Answers[strconv.Itoa(i)]})
	}
	return agent.Answered(e, questions, answers)
}

// command reads a shell's result from its end, where the client says how it ended. It names no exit code of 0.
func command(e capture.Event, in toolInput, result string) capture.Event {
	e.Kind, e.Command, e.ExitCode = index.Command, in.Command, new(0)
	e.Dir = agent.Within(e.Dir, in.Dir)
	result = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(result), "<untrusted_context>"),
		"</untrusted_context>"))
	_, output, found := strings.Cut("\n"+result, "\nOutput: ")
	if !found {
		e.Text, e.ExitCode = result, nil
		if strings.Contains(result, "background") {
			e.Status = index.Background
		} else if strings.Contains(result, "cancelled") {
			e.Status = index.Interrupted
		}
		return e
	}
	// Each may stand once, in this order from the end.
	for _, label := range []string{"Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: (none)"} {
		at := strings.LastIndexByte(output, '\n')
		value, isThere := strings.CutPrefix(output[at+1:], label)
		if at < 0 || !isThere {
			continue
		}
		output = output[:at]
		switch n, err := strconv.Atoi(value); {
		case err != nil || n == 0:
		case label == "Signal: ":
			e.ExitCode, e.Failed = new(128+n), true
		case label == "Exit Code: ":
			e.ExitCode, e.Failed = &n, true
		}
	}
	if output != "(empty)" {
		e.Text = output
	}
	return e
}
