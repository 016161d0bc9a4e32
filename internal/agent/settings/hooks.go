package settings

import (
	"slices"

	"github.com/tailscale/hujson"

	"github.com/backtrail-dev/backtrail/internal/shell"
)

// A Hook is one installed command.
type Hook struct {
	Event, Matcher, Command string
	// HasArgs is set if the entry has the command's words as a list, so that no shell reads them.
	HasArgs bool
}

// A hookGroup is the nested form in which the clients want a hook. They ignore a flat one.
type hookGroup struct {
	Matcher string      `json:"matcher,omitempty"`
	Hooks   []hookEntry `json:"hooks"`
}

type hookEntry struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
}

func (e hookEntry) at(event, matcher string) Hook {
	if e.Args == nil {
		return Hook{event, matcher, e.Command, false}
	}
	return Hook{event, matcher, shell.Join(append([]string{e.Command}, e.Args...)...), true}
}

func (h Hook) entry() hookEntry {
	if !h.HasArgs {
		return hookEntry{Type: "command", Command: h.Command}
	}
	words := wordsOf(h.Command)
	return hookEntry{"command", words[0], words[1:]}
}

// hooks returns backtrail's hooks in a file.
func (f *File) hooks(own owner) (hooks []Hook) {
	all := Content[struct {
		Hooks map[string][]hookGroup `json:"hooks"`
	}](f)
	for event, groups := range all.Hooks {
		for _, group := range groups {
			for _, entry := range group.Hooks {
				if hook := entry.at(event, group.Matcher); entry.Type == "command" && own.has(hook) {
					hooks = append(hooks, hook)
				}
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
		events, err := container(f, f.object(), "hooks", &hujson.Object{}, 1)
		if err != nil {
			return nil, err
		}
		groups, err := container(f, events, hook.Event, &hujson.Array{}, 2)
		if err != nil {
			return nil, err
		}
		f.push(groups, encode(f, hookGroup{hook.Matcher, []hookEntry{hook.entry()}}, 3), 3)
	}
	return hooks, nil
}

// updateHook changes the entry that stands in a hook's place, so that what the user added to it stays. It returns the result.
func (f *File) updateHook(wanted Hook, own owner) Hook {
	var entry *hujson.Object
	var current Hook
	for _, group := range objectsAt(objectAt(f.object(), "hooks"), wanted.Event) {
		matcher := decode[hookGroup](hujson.Value{Value: group}).Matcher
		for _, object := range objectsAt(group, "hooks") {
			given := decode[hookEntry](hujson.Value{Value: object})
			hook := given.at(wanted.Event, matcher)
			// Of several, the longest is the one with additions.
			if given.Type == "command" && fits(matcher, wanted.Matcher) && own.has(hook) &&
				(entry == nil || compactLength(object) > compactLength(entry)) {
				entry, current = object, hook
			}
		}
	}
	if entry == nil {
		return wanted
	}
	wanted.Matcher = current.Matcher
	wanted = own.updated(current, wanted)
	if wanted != current {
		const depth = 6
		f.set(entry, "command", encode(f, wanted.entry().Command, depth).Value, depth)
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
		return isEmptied && len(keep) == 0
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
		isEmptied := removeFromGroup(memberName(event), group, keep, own)
		return isEmptied && (following == 0 || !f.KeepsPositions)
	})
}

// removeFromGroup reports whether the group has no hook left.
func removeFromGroup(event string, group hujson.Value, keep []Hook, own owner) bool {
	object, isObject := group.Value.(*hujson.Object)
	if !isObject {
		return false
	}
	if member(object, "hooks") == nil {
		// A flat entry never ran.
		return own.has(Hook{Event: event, Command: decode[hookEntry](group).Command})
	}
	entries, isArray := member(object, "hooks").Value.(*hujson.Array)
	matcher := decode[hookGroup](group).Matcher
	return isArray && removeElements(entries, func(value hujson.Value) bool {
		entry := decode[hookEntry](value)
		hook := entry.at(event, matcher)
		isKept := entry.Type == "command" && slices.Contains(keep, hook)
		return own.has(hook) && !isKept && !own.doesMore(hook.Command)
	})
}
