package settings

import (
	"slices"

	"github.com/tailscale/hujson"
)

// A Hook is one installed command.
type Hook struct{ Event, Matcher, Command string }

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
func (f *File) hooks(own owner) (hooks []Hook) {
	all := Content[struct {
		Hooks map[string][]hookGroup `json:"hooks"`
	}](f)
	for event, groups := range all.Hooks {
		for _, group := range groups {
			for _, entry := range group.Hooks {
				if hook := (Hook{event, group.Matcher, entry.Command}); entry.Type == "command" && own.has(hook) {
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
		f.push(groups, encode(f, hookGroup{hook.Matcher, []hookEntry{{"command", hook.Command}}}, 3), 3)
	}
	return hooks, nil
}

// updateHook changes the entry that stands in a hook's place, so that what the user added to it stays. It returns the result.
func (f *File) updateHook(wanted Hook, own owner) Hook {
	var entries []*hujson.Object
	for _, group := range objectsAt(objectAt(f.object(), "hooks"), wanted.Event) {
		matcher := decode[hookGroup](hujson.Value{Value: group}).Matcher
		for _, object := range objectsAt(group, "hooks") {
			entry := decode[hookEntry](hujson.Value{Value: object})
			if matcher == wanted.Matcher && entry.Type == "command" && own.has(Hook{wanted.Event, matcher, entry.Command}) {
				entries = append(entries, object)
			}
		}
	}
	if len(entries) == 0 {
		return wanted
	}
	// Of several, the longest is the one with additions.
	entry := slices.MaxFunc(entries, func(a, b *hujson.Object) int { return compactLength(a) - compactLength(b) })
	command := member(entry, "command")
	current := decode[string](*command)
	wanted.Command = own.updated(current, wanted.Command)
	if wanted.Command != current {
		command.Value = encode(f, wanted.Command, 0).Value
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
		hook := Hook{event, matcher, entry.Command}
		isKept := entry.Type == "command" && slices.Contains(keep, hook)
		return own.has(hook) && !isKept
	})
}
