package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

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
	// typed is the text of a poll's arguments.
	typed string
	// isSure is set if nothing before it can skip or repeat it. isPrinted is set if its result goes straight to the output.
	isSure, isPrinted bool
}

// codeOf returns a script with as many spaces in place of its comments and of what its strings hold.
func codeOf(script string) string {
	code := []byte(script)
	for at := 0; at < len(script); at++ {
		closing := script[at : at+1]
		switch {
		case strings.HasPrefix(script[at:], "//"):
			closing = "\n"
		case strings.HasPrefix(script[at:], "/*"):
			closing = "*/"
		case !strings.Contains("\"'`", closing):
			continue
		}
		for at++; at < len(script) && !strings.HasPrefix(script[at:], closing); at++ {
			code[at] = ' '
			if script[at] == '\\' && at+1 < len(script) {
				at++
				code[at] = ' '
			}
		}
	}
	return string(code)
}

// branches are the words and signs by which a script may not run straight through.
var branches = []string{"if", "for", "while", "switch", "function", "catch", "return", "throw", "exit"}

func isStraight(code string) bool {
	words := strings.FieldsFunc(code, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
	hasSign := strings.Contains(code, "?") || strings.Contains(code, "&&") || strings.Contains(code, "||") || strings.Contains(code, "=>")
	return !hasSign && !slices.ContainsFunc(words, func(word string) bool { return slices.Contains(branches, word) })
}

func callsIn(script string) (calls []scriptCall) {
	isSure, done := true, 0
	for code := codeOf(script); ; {
		before, rest, found := strings.Cut(code[done:], "tools.")
		if !found {
			return calls
		}
		done = len(code) - len(rest)
		isSure = isSure && isStraight(before)
		name, _, _ := strings.Cut(rest[:min(len(rest), 40)], "(")
		arguments, _, _ := strings.Cut(rest, ")")
		object := script[done : done+len(arguments)]
		call := scriptCall{isSure: isSure, isPrinted: strings.HasSuffix(before, "text(await ")}
		switch name {
		case "exec_command", "shell_command":
			call.command, call.workdir = cmp.Or(stringIn(object, "cmd"), stringIn(object, "command")), stringIn(object, "workdir")
		case "write_stdin":
			call.process, call.typed = *cmp.Or(numberAfter(valueIn(object, "session_id"), ""), new(0)), object
		default:
			continue
		}
		calls = append(calls, call)
	}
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

// readScript stores the commands that a script shows to have run. texts has its status, and then what it printed.
func (t *rollout) readScript(e capture.Event, script string, texts []string) agent.Verdict {
	calls := callsIn(script)
	results := resultsOf(calls, texts)
	isWhole := true
	for i, call := range calls {
		var r result
		if results != nil {
			r = results[i]
		}
		hasRun := results != nil || call.isSure && strings.HasPrefix(texts[0], "Script completed")
		isWhole = isWhole && (r.exitCode != nil || r.process != 0) && (call.command != "" || call.process != 0)
		command := e
		command.Call, command.Command, command.Dir = fmt.Sprint(e.Call, " ", i), call.command, agent.Within(e.Dir, call.workdir)
		switch {
		case call.process != 0:
			t.polled(call.process, call.typed, r)
		case call.command != "" && hasRun:
			t.ran(command, r)
		}
	}
	switch {
	case !isWhole:
		return agent.Verdict{Unread: "script that does not show each of its commands with its exit code"}
	case strings.Contains(script, "tools.update_plan("):
		return agent.Verdict{Unread: "task list that was set from a script"}
	case len(calls) == 0:
		// A patch has a record of its own.
		return agent.Skipped
	}
	return agent.Used
}

// resultsOf returns a result for each of a script's calls, or nil if the script does not show which is whose.
func resultsOf(calls []scriptCall, texts []string) (results []result) {
	status, printed, _ := strings.Cut(texts[0], "\nOutput:\n")
	pieces := lists.NonEmpty(append([]string{printed}, texts[1:]...)...)
	for _, piece := range pieces {
		if r, isJSON := readJSONResult(piece); isJSON {
			results = append(results, r)
		}
	}
	isInOrder := !slices.ContainsFunc(calls, func(call scriptCall) bool { return !call.isSure || !call.isPrinted })
	switch {
	case len(results) == len(calls) && (isInOrder || len(calls) == 1):
		return results
	case len(calls) == 1 && calls[0].isSure && len(results) == 0 && strings.HasPrefix(status, "Script completed"):
		return []result{{output: strings.Join(pieces, "\n")}}
	}
	return nil
}
