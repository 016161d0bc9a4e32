package codex

import (
	"cmp"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
)

// readResponse joins a call to its output. That is the only record of a command or a patch, unless an item has reported it by then.
func (t *rollout) readResponse(c content) agent.Verdict {
	switch c.Type {
	case "local_shell_call":
		c.Name, c.Arguments, c.Call = "local_shell", string(c.Action), cmp.Or(c.Call, c.ID)
		fallthrough
	case "function_call", "custom_tool_call":
		t.Do()
		if c.Name == "exec" && !t.hasOnlyScripts() {
			return agent.Skipped
		}
		t.calls[c.Call] = c
		return agent.Used
	case "function_call_output", "custom_tool_call_output":
		call, isWaiting := t.calls[c.Call]
		delete(t.calls, c.Call)
		if !isWaiting {
			return agent.Skipped
		}
		return t.readOutput(call, textsOf(c.Result))
	}
	if text := c.Content.text(); c.Role == "user" && !t.HasItems && strings.HasPrefix(text, "<user_shell_command>") {
		e := readResult(agent.InTag(text, "result")).applyTo(t.event())
		e.Command, e.Source = agent.InTag(text, "command"), index.UserSource
		t.Do(e)
		return agent.Used
	}
	return agent.SkippedIfKnown("response item", c.Type, otherResponses)
}

// textsOf reads an output, which is a string or a list of blocks.
func textsOf(output []byte) (texts []string) {
	for _, block := range agent.Decode[blocks](output) {
		texts = append(texts, block.Text)
	}
	if texts == nil {
		return []string{agent.Decode[string](output)}
	}
	return texts
}

func (t *rollout) readOutput(call content, texts []string) agent.Verdict {
	e, output := t.event(), strings.Join(texts, "\n")
	e.Call = call.Call
	in := agent.Decode[struct {
		toolInput
		Patch   string `json:"input"`
		Process int    `json:"session_id"`
		Typed   string `json:"chars"`
	}]([]byte(call.Arguments))
	switch call.Name {
	case "exec":
		return t.readScript(e, call.Input, texts)
	case "apply_patch":
		if r := readResult(output); strings.Contains(r.output, patchApplied) || r.exitCode != nil && *r.exitCode == 0 {
			t.Do(agent.Patched(e, cmp.Or(call.Input, in.Patch))...)
		}
	case "shell", "shell_command", "exec_command", "container.exec", "local_shell":
		e.Command, e.Dir = in.script(), agent.Within(e.Dir, cmp.Or(in.Workdir, in.Directory))
		if e.Command == "" {
			return agent.Lacks(call.Name, "command")
		}
		t.ran(e, readResult(output))
	case "write_stdin":
		t.polled(in.Process, in.Typed, readResult(output))
	default:
		events := otherCall(e, call.Name, []byte(call.Arguments), output)
		if len(events) == 0 {
			return agent.Skipped
		}
		t.Do(events...)
	}
	return agent.Used
}
