package toolchain

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// An Outcome is how a command line really ended.
type Outcome int

// The outcomes. Unknown is a check whose exit code and verdict were both filtered away.
const (
	Passed Outcome = iota
	Failed
	Interrupted
	Unknown
)

// Exit codes that a shell gives to a signal, and xargs to a command's "no".
const (
	exitInterrupt  = 130
	exitBrokenPipe = 141
	exitXargs      = 123
)

// Judge reads an exit code together with the output. A probe that answers "no"
// has not failed, and a check whose exit code a pipe hid may have.
func Judge(calls []shell.Call, exitCode int, output string) Outcome {
	switch {
	case exitCode == exitInterrupt:
		return Interrupted
	case exitCode != 0 && exitCode != exitBrokenPipe && !answersNo(calls, exitCode, output):
		return Failed
	}
	steps := Steps(calls)
	hidden := slices.IndexFunc(steps, isHiddenCheck)
	switch {
	case hidden < 0:
		return Passed
	case excerpt.ShowsFailure(output) && slices.ContainsFunc(steps, showsFiles):
		return Unknown
	case excerpt.ShowsFailure(output):
		return Failed
	}
	if (len(steps[hidden].Writes) > 0 || slices.ContainsFunc(calls, printsExitCode) || isFiltered(calls) && output != "") &&
		!excerpt.ShowsSuccess(output) {
		return Unknown
	}
	return Passed
}

// isFiltered reports whether a pipe may have cut the verdict out of the output.
func isFiltered(calls []shell.Call) bool {
	return slices.ContainsFunc(calls, func(call shell.Call) bool {
		return call.Piped && !lists.IsOneOf(call.Program(), "tail", "tee", "cat")
	})
}

// printsExitCode recognises a line whose real outcome is a number somewhere in its output.
func printsExitCode(call shell.Call) bool {
	return strings.Contains(call.String(), "$?") || strings.Contains(strings.ToUpper(call.String()), "$LASTEXITCODE")
}

// HidesExitCode reports whether only the output shows whether a build, test or install passed.
func HidesExitCode(calls []shell.Call) bool { return slices.ContainsFunc(Steps(calls), isHiddenCheck) }

func isHiddenCheck(call shell.Call) bool {
	return call.Masked && (IsCheck(call) || subcommand(call) == "run" || Dependencies(call) != nil)
}

func answersNo(calls []shell.Call, exitCode int, output string) bool {
	for _, last := range slices.Backward(calls) {
		if !slices.Contains(shellSetup, last.Program()) {
			return (exitCode == 1 || exitCode == exitXargs) && isProbe(last) &&
				(IsReadOnly(calls) || !excerpt.MentionsFailure(output) || last.Piped && !excerpt.ShowsFailure(output))
		}
	}
	return false
}

// showsFiles reports whether error lines in the output may only be a file's content.
func showsFiles(call shell.Call) bool {
	isSummary := slices.ContainsFunc(call.Args, func(arg string) bool {
		return isLog(arg) || lists.IsOneOf(arg, "--stat", "--name-only", "--oneline")
	})
	return !isSummary && (lists.IsOneOf(call.Program(), "cat", "grep", "rg") ||
		call.Program() == "git" && lists.IsOneOf(subcommand(call), "diff", "show", "log"))
}

// IsMistyped reports whether a command failed before it could do its work, which says nothing about the code.
func IsMistyped(output string) bool {
	signs := []string{"command not found", "cd: ", ":cd:", "directory not found", "no task ", "Missing script", "[setup failed]"}
	return len(output) < 400 && slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(output, sign) })
}
