package codex

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// A result is what a shell tool told the model.
type result struct {
	output string
	// exitCode is nil if it was not given. process is set while the command still runs.
	exitCode *int
	process  int
	// These are said in words. A command that is refused never ran.
	hasFailed, isInterrupted, isRefused bool
}

// These begin a result that has no exit code.
var (
	failures = []string{
		"failed in sandbox", "command timed out", "execution error: ", "exec_command failed", "apply_patch verification failed",
		"retry failed: ", "sandbox error: ", "error: ",
	}
	refusals = []string{
		"exec command rejected", "approval policy is ", "failed to parse function arguments", "Command blocked by ", "patch rejected",
	}
)

// readResult reads JSON, or a few lines of header before "Output:", or words.
func readResult(text string) result {
	if r, isJSON := readJSONResult(text); isJSON {
		return r
	}
	beginsText := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	header, output, hasHeader := strings.Cut(text+"\n", "\nOutput:\n")
	r := result{output: text}
	switch {
	case slices.ContainsFunc(refusals, beginsText):
		r.isRefused = true
	case slices.ContainsFunc(failures, beginsText):
		firstLine, _, _ := strings.Cut(text, "\n")
		r.hasFailed, r.exitCode = true, numberAfter(firstLine, "exec error, exit code: ")
	case hasHeader:
		r.output = strings.TrimSuffix(output, "\n")
		r.exitCode = cmp.Or(numberAfter(header, "Exit code: "), numberAfter(header, "exited with code "))
		r.process = *cmp.Or(numberAfter(header, "running with session ID "), new(0))
	default:
		r.isInterrupted = text == "aborted" || strings.Contains(text, "aborted by user")
	}
	return r
}

func readJSONResult(text string) (r result, isJSON bool) {
	given := agent.Decode[struct {
		Output   *string `json:"output"`
		ExitCode *int    `json:"exit_code"`
		Process  int     `json:"session_id"`
		Metadata struct {
			ExitCode *int `json:"exit_code"`
		} `json:"metadata"`
	}]([]byte(text))
	r = result{output: agent.TextOf(given.Output), exitCode: cmp.Or(given.Metadata.ExitCode, given.ExitCode)}
	if r.exitCode == nil {
		r.process = given.Process
	}
	return r, given.Output != nil && (r.exitCode != nil || r.process != 0)
}

// numberAfter returns nil if text has no such label.
func numberAfter(text, label string) *int {
	_, rest, _ := strings.Cut(text, label)
	number, err := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "-0123456789"))])
	if err != nil {
		return nil
	}
	return &number
}

func (r result) applyTo(command capture.Event) capture.Event {
	command.Kind, command.Text, command.ExitCode = index.Command, r.output, r.exitCode
	command.Failed = r.hasFailed || r.exitCode != nil && *r.exitCode != 0
	if r.isInterrupted {
		command.Status = index.Interrupted
	}
	return command
}
