package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// hasOnlyScripts reports whether the commands that the model runs from JavaScript have no items of their own.
func (t *rollout) hasOnlyScripts() bool {
	// A file that the client has converted has items, but none for those.
	const firstWithItems = 148
	minor := numberAfter(t.Version, "0.")
	return !t.HasItems || strings.HasPrefix(t.Version, "0.") && minor != nil && *minor > 0 && *minor < firstWithItems
}

// A scriptCall is a call of a shell tool in a script. It has a command, or the process that it polls, if the script spells that out.
type scriptCall struct {
	command, workdir string
	process          int
}

func callsIn(script string) (calls []scriptCall) {
	for rest, found := script, true; found; {
		_, rest, found = strings.Cut(rest, "tools.")
		object, _, _ := strings.Cut(rest, "tools.exec_command(")
		switch {
		case strings.HasPrefix(rest, "exec_command("), strings.HasPrefix(rest, "shell_command("):
			command := cmp.Or(stringIn(object, "cmd"), stringIn(object, "command"))
			calls = append(calls, scriptCall{command: command, workdir: stringIn(object, "workdir")})
		case strings.HasPrefix(rest, "write_stdin("):
			calls = append(calls, scriptCall{process: *cmp.Or(numberAfter(valueIn(object, "session_id"), ""), new(0))})
		}
	}
	return calls
}

// valueIn returns an object literal's text from the value of a key on.
func valueIn(object, key string) string {
	for _, spelling := range []string{`"` + key + `":`, key + ":"} {
		if _, value, found := strings.Cut(object, spelling); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// stringIn returns a key's value if that is one plain string.
func stringIn(object, key string) string {
	value := valueIn(object, key)
	decoder := json.NewDecoder(strings.NewReader(value))
	var text string
	if decoder.Decode(&text) != nil || strings.HasPrefix(strings.TrimSpace(value[decoder.InputOffset():]), "+") {
		return ""
	}
	return text
}

// readScript stores the commands that a script spells out, with the results that it printed. texts has its status, and then what it printed.
func (t *rollout) readScript(e capture.Event, script string, texts []string) agent.Verdict {
	calls := callsIn(script)
	results := resultsOf(len(calls), texts)
	isWhole := results != nil
	for i, call := range calls {
		var r result
		if results != nil {
			r = results[i]
		}
		isWhole = isWhole && (r.exitCode != nil || r.process != 0) && call != scriptCall{workdir: call.workdir}
		command := e
		command.Call, command.Command, command.Dir = fmt.Sprint(e.Call, " ", i), call.command, agent.Within(e.Dir, call.workdir)
		switch {
		case call.process != 0:
			t.polled(call.process, r)
		case call.command != "" && (results != nil || !strings.HasPrefix(texts[0], "Script failed")):
			t.ran(command, r)
		}
	}
	switch {
	case len(calls) > 0 && !isWhole:
		return agent.Verdict{Unread: "script that does not show each of its commands with its exit code"}
	case strings.Contains(script, "tools.update_plan("):
		return agent.Verdict{Unread: "task list that was set from a script"}
	case len(calls) == 0:
		// A patch has a record of its own.
		return agent.Skipped
	}
	return agent.Used
}

// resultsOf returns a result for each of a script's calls, or nil if what it printed cannot be matched with them.
func resultsOf(calls int, texts []string) (results []result) {
	status, printed, _ := strings.Cut(texts[0], "\nOutput:\n")
	pieces := lists.NonEmpty(append([]string{printed}, texts[1:]...)...)
	for _, piece := range pieces {
		if r, isJSON := readJSONResult(piece); isJSON {
			results = append(results, r)
		}
	}
	switch {
	case len(results) == calls:
		return results
	case calls == 1 && len(results) == 0 && strings.HasPrefix(status, "Script completed"):
		return []result{{output: strings.Join(pieces, "\n")}}
	}
	return nil
}
