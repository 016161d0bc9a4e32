package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// IsTest reports whether a check runs tests: its program, its script or one of its goals is named so.
func IsTest(call shell.Call) bool {
	if !IsCheck(call) || slices.ContainsFunc(call.Args, isListing) {
		return false
	}
	call = tool(call)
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

// TestsFailed reports whether a line that failed did so in its tests: it has no other step, or the output is that of failed tests.
func TestsFailed(calls []shell.Call, output string) bool {
	hasOtherStep := slices.ContainsFunc(Steps(calls), func(call shell.Call) bool { return !IsTest(call) })
	return !hasOtherStep || strings.Contains(output, "FAIL") || strings.Contains(output, " failed, ")
}
