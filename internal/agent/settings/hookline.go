package settings

import (
	"os"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// neverFails ends a command so that it exits 0 even if its binary is missing.
const neverFails = " 2>/dev/null || true"

// wordsOf returns those of a line's first command.
func wordsOf(command string) []string {
	if calls := shell.Parse(command); len(calls) > 0 {
		return calls[0].Args
	}
	return nil
}

// An owner recognises backtrail's hooks, wherever the binary was at the time.
type owner struct {
	agent.Target
	specs []HookSpec
}

// has takes a line with further words for backtrail's only in a place where init puts one. Elsewhere it is the user's own.
func (o owner) has(hook Hook) bool {
	ours, others := o.split(hook.Command)
	isPlain := len(others) == 0 && len(shell.Parse(strings.TrimSuffix(hook.Command, neverFails))) == 1
	isInPlace := slices.ContainsFunc(o.specs, func(spec HookSpec) bool {
		return spec.Event == hook.Event && fits(hook.Matcher, spec.Matcher)
	})
	return ours != nil && (isPlain || isInPlace)
}

// fits reports whether a matcher is the usual one, or one that the user has narrowed.
func fits(matcher, usual string) bool {
	isOther := func(name string) bool { return !slices.Contains(strings.Split(usual, "|"), name) }
	return usual == "" || !slices.ContainsFunc(strings.Split(matcher, "|"), isOther)
}

// doesMore reports whether a line also does work of the user's own, and so must not be removed.
func (o owner) doesMore(command string) bool {
	return slices.ContainsFunc(shell.Parse(command), func(call shell.Call) bool {
		return programIn(call.Args, o.Binary) != 0 &&
			!lists.IsOneOf(call.Program(), "true", ":", "exit", "cd", "command", "which", "test", "[")
	})
}

// split returns the words of a command that init can have written, and the arguments after them. ours is nil if it is no hook of backtrail's.
func (o owner) split(command string) (ours, others []string) {
	calls := shell.Parse(command)
	at := slices.IndexFunc(calls, func(call shell.Call) bool { return programIn(call.Args, o.Binary) == 0 })
	if at < 0 {
		return nil, nil
	}
	words := calls[at].Args
	end := 1
	// take moves past the next words if they are these. An empty one stands for any.
	take := func(next ...string) bool {
		given := words[end:min(end+len(next), len(words))]
		isNext := slices.EqualFunc(next, given, func(want, word string) bool { return want == "" || want == word })
		if isNext {
			end += len(next)
		}
		return isNext
	}
	take("--db", "")
	switch {
	case take("hook"):
		take("--client", "")
		take("--no-briefing")
	case take("session", "resume"):
		take("--if-snapshot")
	case !take("session", "snapshot"):
		return nil, nil
	}
	return words[:end], words[end:]
}

// updated returns a hook with init's words replaced by those of wanted. Variables, arguments and redirections stay.
func (o owner) updated(current, wanted Hook) Hook {
	old, others := o.split(current.Command)
	fresh, _ := o.split(wanted.Command)
	fresh[0] = keptProgram(old[0], fresh[0])
	switch {
	case current.HasArgs, wanted.HasArgs:
		wanted.Command, wanted.HasArgs = shell.Join(slices.Concat(fresh, others)...), true
		return wanted
	case o.IsWindows && !o.doesMore(current.Command):
		wanted.Command = shell.JoinPowerShell(slices.Concat(fresh, others)...)
		return wanted
	case slices.Equal(old, fresh):
	case strings.Contains(current.Command, shell.Join(old...)):
		current.Command = strings.Replace(current.Command, shell.Join(old...), shell.Join(fresh...), 1)
		// A guard may test for the binary.
		if paths.IsAbs(old[0]) && !strings.Contains(fresh[0], old[0]) {
			current.Command = strings.ReplaceAll(current.Command, " "+shell.Join(old[0])+" ", " "+shell.Join(fresh[0])+" ")
		}
	case !o.doesMore(current.Command):
		current.Command = shell.Join(slices.Concat(fresh, others)...)
	}
	if strings.HasSuffix(wanted.Command, neverFails) && !strings.HasSuffix(current.Command, "|| true") {
		current.Command += neverFails
	}
	return current
}

// keptProgram returns the user's own spelling of the binary's path, such as one with $HOME, if it leads to the wanted one.
func keptProgram(current, wanted string) string {
	if Expanded(current) == wanted {
		return current
	}
	return wanted
}

// Expanded returns a program's path as the client's shell would see it.
func Expanded(program string) string {
	if rest, isInHome := strings.CutPrefix(program, "~/"); isInHome {
		program = "$HOME/" + rest
	}
	return os.ExpandEnv(program)
}
