package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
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
	}]([]byte(call.Arguments))
	switch call.Name {
	case "exec":
		return t.readScript(e, call.Input, texts)
	case "apply_patch":
		if r := readResult(output); strings.Contains(r.output, patchApplied) || r.exitCode != nil && *r.exitCode == 0 {
			t.Do(patchEvents(e, cmp.Or(call.Input, in.Patch))...)
		}
	case "shell", "shell_command", "exec_command", "container.exec", "local_shell":
		e.Command, e.Dir = in.script(), agent.Within(e.Dir, cmp.Or(in.Workdir, in.Directory))
		if e.Command == "" {
			return agent.Lacks(call.Name, "command")
		}
		t.ran(e, readResult(output))
	case "write_stdin":
		t.polled(in.Process, readResult(output))
	default:
		events := otherCall(e, call.Name, []byte(call.Arguments), output)
		if len(events) == 0 {
			return agent.Skipped
		}
		t.Do(events...)
	}
	return agent.Used
}

// A process is a command that had not ended when its call returned. The agent polls it by its ID.
type process struct {
	ID   int
	Call string
	// command has the output so far. It is not kept past the turn.
	command capture.Event
}

func (t *rollout) ran(command capture.Event, r result) {
	command = r.applyTo(command)
	switch {
	case r.isRefused:
	case r.process != 0:
		t.running = append(t.running, process{r.process, command.Call, command})
	default:
		t.Do(withPatches(command)...)
	}
}

// polled adds to a process's output, and reports the command if it has ended.
func (t *rollout) polled(id int, r result) {
	isPolled := func(p process) bool { return p.ID == id }
	at := slices.IndexFunc(t.running, isPolled)
	switch {
	case at < 0 && r.exitCode != nil:
		t.finishInBackground(isPolled, r.exitCode, r.output)
	case at < 0, r.isRefused:
	case r.exitCode == nil:
		t.running[at].command.Text += r.output
	default:
		command := t.running[at].command
		t.running = slices.Delete(t.running, at, at+1)
		r.output, command.Time = command.Text+r.output, t.Clock
		t.ran(command, r)
	}
}

// leaveRunning reports the commands that have not ended with their turn.
func (t *rollout) leaveRunning() {
	const kept = 50
	for _, p := range t.running {
		p.command.Status = index.Background
		t.Note(agent.Item{Event: p.command})
		t.Background = append(slices.Clone(t.Background[max(len(t.Background)-kept, 0):]), process{ID: p.ID, Call: p.Call})
	}
	t.running = nil
}

// finishInBackground reports whether there was such a command from an earlier turn.
func (t *rollout) finishInBackground(is func(process) bool, exitCode *int, output string) bool {
	at := slices.IndexFunc(t.Background, is)
	if at < 0 {
		return false
	}
	e := t.event()
	e.Text, e.Finishes = output, &capture.Finish{Call: t.Background[at].Call, ExitCode: exitCode}
	t.Do(e)
	t.Background = slices.Delete(slices.Clone(t.Background), at, at+1)
	return true
}

// finishCall reads the item of a call, which says more than the call's output does.
func (t *rollout) finishCall(it item) {
	isItsCall := func(p process) bool { return p.Call == it.ID }
	delete(t.calls, it.ID)
	t.running = slices.DeleteFunc(t.running, isItsCall)
	if events := it.events(t.event()); !t.finishInBackground(isItsCall, it.ExitCode, it.Output) && len(events) > 0 {
		t.Do(events...)
	}
}
