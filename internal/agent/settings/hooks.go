package settings

import (
	"cmp"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// A Hook is one installed command.
type Hook struct {
	Event, Matcher, Command string
	// HasArgs is set if the entry has the command's words as a list, so that no shell reads them.
	HasArgs bool
}

// A hookGroup is the nested form in which most clients want a hook. Those ignore a flat one.
type hookGroup struct {
	Matcher string      `json:"matcher,omitempty"`
	Hooks   []hookEntry `json:"hooks"`
}

type hookEntry struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	// Some clients take a line for each shell in place of Command.
	Bash       string `json:"bash,omitempty"`
	PowerShell string `json:"powershell,omitempty"`
}

func (e hookEntry) at(event, matcher string) Hook {
	if e.Args == nil {
		return Hook{event, matcher, cmp.Or(e.Command, e.Bash, e.PowerShell), false}
	}
	return Hook{event, matcher, shell.Join(append([]string{e.Command}, e.Args...)...), true}
}

func (h Hook) entry() hookEntry {
	if !h.HasArgs {
		return hookEntry{Type: "command", Command: h.Command}
	}
	words := wordsOf(h.Command)
	return hookEntry{Type: "command", Command: words[0], Args: words[1:]}
}

// A placedHook is a command, with its entry in the file.
type placedHook struct {
	Hook
	entry *hujson.Object
}

// commandsAt returns an event's hooks that run a command.
func (f *File) commandsAt(event string) (found []placedHook) {
	for _, group := range objectsAt(objectAt(f.object(), "hooks"), event) {
		matcher := decode[hookGroup](hujson.Value{Value: group}).Matcher
		entries := objectsAt(group, "hooks")
		if f.IsFlat {
			entries = []*hujson.Object{group}
		}
		for _, object := range entries {
			if entry := decode[hookEntry](hujson.Value{Value: object}); entry.Type == "command" || f.IsFlat && entry.Type == "" {
				found = append(found, placedHook{entry.at(event, matcher), object})
			}
		}
	}
	return found
}

// hooks returns backtrail's hooks in a file.
func (f *File) hooks(own owner) (hooks []Hook) {
	all := Content[struct {
		Hooks agent.Fields `json:"hooks"`
	}](f)
	for event := range all.Hooks {
		for _, placed := range f.commandsAt(event) {
			if own.has(placed.Hook) {
				hooks = append(hooks, placed.Hook)
			}
		}
	}
	return hooks
}

// setHooks makes hooks backtrail's only ones, and returns them as they then stand. New ones go after all others.
func (f *File) setHooks(wanted []Hook, own owner) (hooks []Hook, err error) {
	for _, hook := range wanted {
		hooks = append(hooks, f.updateHook(hook, own))
	}
	f.removeHooks(hooks, own)
	present := f.hooks(own)
	for _, hook := range hooks {
		if slices.Contains(present, hook) {
			continue
		}
		if f.IsFlat && member(f.object(), "version") == nil {
			f.set(f.object(), "version", hujson.Int(1), 1)
		}
		events, err := container(f, f.object(), "hooks", &hujson.Object{}, 1)
		if err != nil {
			return nil, err
		}
		groups, err := container(f, events, hook.Event, &hujson.Array{}, 2)
		if err != nil {
			return nil, err
		}
		added := encode(f, hookGroup{hook.Matcher, []hookEntry{hook.entry()}}, 3)
		if f.IsFlat {
			added = encode(f, hook.entry(), 3)
		}
		f.push(groups, added, 3)
	}
	return hooks, nil
}

// updateHook changes the entry that stands in a hook's place, so that what the user added to it stays. It returns the result.
func (f *File) updateHook(wanted Hook, own owner) Hook {
	var entry *hujson.Object
	var current Hook
	for _, placed := range f.commandsAt(wanted.Event) {
		// Of several, the longest is the one with additions.
		if fits(placed.Matcher, wanted.Matcher) && own.has(placed.Hook) &&
			(entry == nil || compactLength(placed.entry) > compactLength(entry)) {
			entry, current = placed.entry, placed.Hook
		}
	}
	if entry == nil {
		return wanted
	}
	wanted.Matcher = current.Matcher
	wanted = own.updated(current, wanted)
	if wanted != current {
		const depth = 6
		key := "command"
		for _, name := range []string{"powershell", "bash", "command"} {
			if member(entry, name) != nil {
				key = name
			}
		}
		f.set(entry, key, encode(f, wanted.entry().Command, depth).Value, depth)
		if wanted.HasArgs {
			f.set(entry, "args", encode(f, wanted.entry().Args, depth).Value, depth)
		}
	}
	return wanted
}

func compactLength(object *hujson.Object) int {
	value := hujson.Value{Value: object}.Clone()
	value.Minimize()
	return len(value.Pack())
}

// removeHooks deletes backtrail's hooks other than keep, and whatever that leaves empty.
func (f *File) removeHooks(keep []Hook, own owner) {
	removeMembers(f.object(), func(top hujson.ObjectMember) bool {
		events, isObject := top.Value.Value.(*hujson.Object)
		if !isObject || memberName(top) != "hooks" {
			return false
		}
		isEmptied := removeMembers(events, func(event hujson.ObjectMember) bool { return f.removeFromEvent(event, keep, own) })
		return isEmptied && len(keep) == 0 && !f.IsFlat
	})
}

// removeFromEvent reports whether the event has no group left.
func (f *File) removeFromEvent(event hujson.ObjectMember, keep []Hook, own owner) bool {
	groups, isArray := event.Value.Value.(*hujson.Array)
	if !isArray {
		return false
	}
	following := len(groups.Elements)
	return removeElements(groups, func(group hujson.Value) bool {
		following--
		isEmptied := f.removeFromGroup(memberName(event), group, keep, own)
		return isEmptied && (following == 0 || !f.KeepsPositions)
	})
}

// removeFromGroup reports whether the group has no hook left.
func (f *File) removeFromGroup(event string, group hujson.Value, keep []Hook, own owner) bool {
	object, isObject := group.Value.(*hujson.Object)
	if !isObject {
		return false
	}
	matcher := decode[hookGroup](group).Matcher
	if f.IsFlat {
		hook := decode[hookEntry](group).at(event, matcher)
		return own.has(hook) && !slices.Contains(keep, hook) && !own.doesMore(hook.Command)
	}
	if member(object, "hooks") == nil {
		// A flat entry never ran.
		return own.has(Hook{Event: event, Command: decode[hookEntry](group).Command})
	}
	entries, isArray := member(object, "hooks").Value.(*hujson.Array)
	return isArray && removeElements(entries, func(value hujson.Value) bool {
		entry := decode[hookEntry](value)
		hook := entry.at(event, matcher)
		isKept := entry.Type == "command" && slices.Contains(keep, hook)
		return own.has(hook) && !isKept && !own.doesMore(hook.Command)
	})
}
