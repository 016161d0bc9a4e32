package settings

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/shell"
)

// neverFails ends a command so that it exits 0 even if its binary is missing.
const neverFails = " 2>/dev/null || true"

// An owner recognises backtrail's hooks, wherever the binary was at the time.
type owner struct {
	// binary is the name that it has now, which a user may have changed.
	binary string
	specs  []HookSpec
}

// has takes a command with further words for backtrail's only in a place where init puts one. Elsewhere it is the user's own.
func (o owner) has(hook Hook) bool {
	ours, others := o.split(hook.Command)
	isInPlace := slices.ContainsFunc(o.specs, func(spec HookSpec) bool { return spec.Event == hook.Event && spec.Matcher == hook.Matcher })
	return ours != nil && (len(others) == 0 || isInPlace)
}

// split returns the words of a command that init can have written, and the arguments after them. ours is nil if it is no hook of backtrail's.
func (o owner) split(command string) (ours, others []string) {
	calls := shell.Parse(strings.TrimSuffix(command, neverFails))
	if len(calls) != 1 || programIn(calls[0].Args, o.binary) != 0 {
		return nil, nil
	}
	words := calls[0].Args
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

// updated returns a command with init's words replaced by those of wanted. Variables, arguments and redirections stay.
func (o owner) updated(current, wanted string) string {
	old, others := o.split(current)
	fresh, _ := o.split(wanted)
	command := current
	switch {
	case slices.Equal(old, fresh):
	case strings.Contains(current, shell.Join(old...)):
		command = strings.Replace(current, shell.Join(old...), shell.Join(fresh...), 1)
	default:
		command = shell.Join(slices.Concat(fresh, others)...)
	}
	if strings.HasSuffix(wanted, neverFails) && !strings.HasSuffix(command, neverFails) {
		command += neverFails
	}
	return command
}
