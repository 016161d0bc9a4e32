package codex

import (
	"cmp"
	"encoding/json"
	"net/url"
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
	// Directory is the workdir of a local_shell_call.
	Directory string `json:"working_directory"`
	Plan      []struct {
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
	if last := len(words) - 1; last >= 2 && strings.EqualFold(words[last-1], "-Command") {
		return words[last]
	}
	return cmp.Or(in.Cmd, agent.Decode[string](in.Command), shell.Join(words...))
}

// An item is one finished thing in a current rollout.
type item struct {
	toolInput
	Type    string `json:"type"`
	ID      string `json:"id"`
	Content blocks `json:"content"`
	Text    string `json:"text"`
	Phase   string `json:"phase"`
	Dir     string `json:"cwd"`
	// Source is a word, except in a subagent's header.
	Source   json.RawMessage `json:"source"`
	ExitCode *int            `json:"exit_code"`
	Output   string          `json:"aggregated_output"`
	Duration struct {
		Secs  int64 `json:"secs"`
		Nanos int64 `json:"nanos"`
	} `json:"duration"`
	Changes changes `json:"changes"`
	// Target is a review's.
	Target struct {
		Instructions string `json:"instructions"`
	} `json:"target"`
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
		} else {
			e.Dir = agent.Within(e.Dir, it.Dir)
		}
		if agent.Decode[string](it.Source) == "user_shell" {
			e.Source = index.UserSource
		}
		return withPatches(e)
	case it.Type == "FileChange" && it.Status == "completed":
		return it.Changes.events(e)
	case it.Type == "Plan":
		e.Kind, e.Text = index.Plan, it.Text
		return []capture.Event{e}
	}
	return nil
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
		var questions []string
		var answers [][]string
		for _, q := range in.Questions {
			questions = append(questions, q.Question)
			answers = append(answers, given.Answers[q.ID].Answers)
		}
		e = agent.Answered(e, questions, answers)
	default:
		return nil
	}
	return []capture.Event{e}
}
