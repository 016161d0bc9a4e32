package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// printsBareSecrets reports whether a command prints variables in a way that leaves the other rules no name to go by.
func printsBareSecrets(command string) bool {
	lower := lowerASCII(command)
	if strings.Contains(lower, "::getenvironmentvariable") {
		return strings.Contains(lower, "::getenvironmentvariables") || secretInUse().MatchString(command)
	}
	// Few commands pass this, so few pay for the parser and the pattern.
	has := func(part string) bool { return strings.Contains(lower, part) }
	mayPrintOne := (has("$") || has("printenv")) && slices.ContainsFunc([]string{"key", "token", "secret", "pass", "_pwd"}, has)
	if !mayPrintOne && !has("env:") {
		return false
	}
	calls := shell.Parse(command)
	for i, call := range calls {
		// PowerShell lays out its variables in too many ways for the rules to find their names.
		if slices.Equal(call.Args, []string{"env", shell.EnvDrive}) {
			return true
		}
		isPassedOn := len(call.Writes) > 0 ||
			i+1 < len(calls) && calls[i+1].Piped && !lists.IsOneOf(calls[i+1].Program(), "head", "tail", "cat")
		// In PowerShell, a variable alone prints itself.
		isAlone := len(call.Args) == 1 && strings.HasPrefix(call.Args[0], "$") && !strings.Contains(call.Args[0], "=")
		prints := isAlone || lists.IsOneOf(call.Program(), "echo", "printf", "printenv")
		if prints && !isPassedOn && secretInUse().MatchString(call.String()) {
			return true
		}
	}
	return false
}

var secretInUse = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\$\{?|^printenv (?:\w+ )*)` + secretVariable + `\b|(?i:(?:\$\{?env:|Variable\( *["'])` + secretVariable + `\b)`)
})
