package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// IsTest reports whether a check runs tests: its program, its script or one of its goals is named so.
func IsTest(call shell.Call) bool {
	if !IsCheck(call) || slices.ContainsFunc(call.Args, isListing) {
		return false
	}
	call = tool(call)
	if call.Program() == "go" && slices.Contains(call.Args, "-c") {
		return false
	}
	names := []string{call.Program(), subcommand(call)}
	switch program := call.Program(); {
	case slices.Contains(interpreters, program), slices.Contains(runners, program):
		names = call.Operands()
	case strings.Contains(call.Args[0], "/") && checkers[program] == nil && path.Ext(program) == "" && strings.Contains(program, "-"):
		// A build of the product to try by hand is often named like shop-test.
		return strings.HasPrefix(program, "test") || strings.HasPrefix(program, "run")
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(strings.ToLower(path.Base(name)), "test") ||
			lists.IsOneOf(name, "rspec", "jest", "mocha", "phpunit", "tox", "nox")
	})
}

// isListing recognises a flag with which no test runs.
func isListing(arg string) bool {
	return lists.IsOneOf(arg, "--help", "--version", "-list", "--list", "--collect-only", "--no-run", "--listTests")
}

// TestName returns a call of tests without its flags, files and addresses.
func TestName(call shell.Call) string {
	call = tool(call)
	name := []string{call.Program()}
	for _, arg := range call.Args[1:] {
		last := name[len(name)-1]
		if !slices.Contains(runners, name[0]) && checkers[name[0]] == nil || strings.Contains(last, "test") ||
			strings.ContainsAny(arg, "/=. ") || strings.HasPrefix(arg, "-") {
			break
		}
		name = append(name, arg)
	}
	return strings.Join(name, " ")
}

// JudgeTests says how the tests in a command line ended. Unlike [Judge], it lets the output outweigh an exit code of 0.
func JudgeTests(calls []shell.Call, hasFailed bool, output string) Outcome {
	hasOtherStep := slices.ContainsFunc(Steps(calls), func(call shell.Call) bool { return !IsTest(call) })
	showsFailedTests := excerpt.ShowsFailure(output) && (strings.Contains(output, "FAIL") || strings.Contains(output, " failed"))
	switch empty := strings.Count(output, "no tests to run"); {
	case showsFailedTests, hasFailed && !hasOtherStep:
		return Failed
	case hasFailed, isFiltered(calls), strings.Contains(output, "KeyboardInterrupt"), empty > 0 &&
		empty >= strings.Count("\n"+output, "\nok"):
		return Unknown
	}
	return Passed
}
