package settings

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// A Hook is one installed command.
type Hook struct{ Event, Matcher, Command string }

// neverFails ends a command so that it exits 0 even if its binary is missing.
const neverFails = " 2>/dev/null || true"

func wordsOf(command string) []string {
	if calls := shell.Parse(strings.TrimSuffix(command, neverFails)); len(calls) == 1 {
		return calls[0].Args
	}
	return nil
}

// program returns the binary that one of backtrail's hooks runs.
func (h Hook) program() string { return wordsOf(h.Command)[0] }

// isOurs recognises one of backtrail's hook commands, wherever the binary was at the time.
// binary is the name that it has now, which a user may have changed.
func isOurs(command, binary string) bool {
	words := wordsOf(command)
	if len(words) < 2 || !slices.Contains([]string{Name, binary}, filepath.Base(words[0])) {
		return false
	}
	args := words[1:]
	if len(args) > 2 && args[0] == "--db" {
		args = args[2:]
	}
	line := strings.Join(args, " ")
	return lists.IsOneOf(line, "hook", "session snapshot", "session resume", "session resume --if-snapshot") ||
		strings.HasPrefix(line, "hook --client ")
}

// A hookGroup is the nested form in which the clients want a hook. They ignore a flat one.
type hookGroup struct {
	Matcher string      `json:"matcher,omitempty"`
	Hooks   []hookEntry `json:"hooks"`
}

type hookEntry struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

// hooks returns backtrail's hooks in a file.
func (f *File) hooks(binary string) (hooks []Hook) {
	all := Content[struct {
		Hooks map[string][]hookGroup `json:"hooks"`
	}](f)
	for event, groups := range all.Hooks {
		for _, group := range groups {
			for _, entry := range group.Hooks {
				if entry.Type == "command" && isOurs(entry.Command, binary) {
					hooks = append(hooks, Hook{event, group.Matcher, entry.Command})
				}
			}
		}
	}
	return hooks
}

// setHooks makes hooks backtrail's only ones. New ones go after all others.
func (f *File) setHooks(hooks []Hook, binary string) error {
	f.removeHooks(hooks, binary)
	present := f.hooks(binary)
	for _, hook := range hooks {
		if slices.Contains(present, hook) {
			continue
		}
		events, err := container(f, f.object(), "hooks", &hujson.Object{}, 1)
		if err != nil {
			return err
		}
		groups, err := container(f, events, hook.Event, &hujson.Array{}, 2)
		if err != nil {
			return err
		}
		f.push(groups, encode(f, hookGroup{hook.Matcher, []hookEntry{{"command", hook.Command}}}, 3), 3)
	}
	return nil
}

// removeHooks deletes backtrail's hooks other than keep, and whatever that leaves empty.
func (f *File) removeHooks(keep []Hook, binary string) {
	removeMembers(f.object(), func(top hujson.ObjectMember) bool {
		events, isObject := top.Value.Value.(*hujson.Object)
		if !isObject || memberName(top) != "hooks" {
			return false
		}
		isEmptied := removeMembers(events, func(event hujson.ObjectMember) bool { return f.removeFromEvent(event, keep, binary) })
		return isEmptied && len(keep) == 0
	})
}

// removeFromEvent reports whether the event has no group left.
func (f *File) removeFromEvent(event hujson.ObjectMember, keep []Hook, binary string) bool {
	groups, isArray := event.Value.Value.(*hujson.Array)
	if !isArray {
		return false
	}
	following := len(groups.Elements)
	return removeElements(groups, func(group hujson.Value) bool {
		following--
		isEmptied := removeFromGroup(memberName(event), group, keep, binary)
		return isEmptied && (following == 0 || !f.KeepsPositions)
	})
}

// removeFromGroup reports whether the group has no hook left.
func removeFromGroup(event string, group hujson.Value, keep []Hook, binary string) bool {
	object, isObject := group.Value.(*hujson.Object)
	if !isObject {
		return false
	}
	if member(object, "hooks") == nil {
		// A flat entry never ran.
		return isOurs(decode[hookEntry](group).Command, binary)
	}
	entries, isArray := member(object, "hooks").Value.(*hujson.Array)
	matcher := decode[hookGroup](group).Matcher
	return isArray && removeElements(entries, func(value hujson.Value) bool {
		entry := decode[hookEntry](value)
		isKept := entry.Type == "command" && slices.Contains(keep, Hook{event, matcher, entry.Command})
		return isOurs(entry.Command, binary) && !isKept
	})
}
