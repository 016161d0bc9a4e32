package settings

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/backtrail-dev/backtrail/internal/agent"
)

// These change a parsed file in its own style. A depth is the number of objects and arrays around a value.

func (f *File) lineAt(depth int) []byte {
	return append([]byte(f.newline), bytes.Repeat([]byte(f.indent), depth)...)
}

// encode returns a value laid out to stand at depth.
func encode[T any](f *File, value T, depth int) hujson.Value {
	parsed, _ := hujson.Parse(bytes.ReplaceAll(agent.Encode(value, f.indent), []byte("\n"), f.lineAt(depth)))
	return parsed
}

func memberName(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

// member returns the value under name, or nil. As in the client, the last of two equal names counts.
func member(object *hujson.Object, name string) *hujson.Value {
	for i, m := range slices.Backward(object.Members) {
		if memberName(m) == name {
			return &object.Members[i].Value
		}
	}
	return nil
}

// objectAt returns the object under name, or nil. parent may be nil too.
func objectAt(parent *hujson.Object, name string) *hujson.Object {
	if parent == nil || member(parent, name) == nil {
		return nil
	}
	object, _ := member(parent, name).Value.(*hujson.Object)
	return object
}

// objectsAt returns those in the array under name. parent may be nil.
func objectsAt(parent *hujson.Object, name string) (objects []*hujson.Object) {
	if parent == nil || member(parent, name) == nil {
		return nil
	}
	array, isArray := member(parent, name).Value.(*hujson.Array)
	if !isArray {
		return nil
	}
	for _, element := range array.Elements {
		if object, isObject := element.Value.(*hujson.Object); isObject {
			objects = append(objects, object)
		}
	}
	return objects
}

// isSameJSON compares two strings, or two lists of strings.
func isSameJSON(a, b hujson.Value) bool {
	return decode[string](a) == decode[string](b) && slices.Equal(decode[[]string](a), decode[[]string](b))
}

// set gives name a value in an object whose members stand at depth.
func (f *File) set(object *hujson.Object, name string, value hujson.ValueTrimmed, depth int) {
	if existing := member(object, name); existing != nil {
		existing.Value = value
		return
	}
	added := hujson.ObjectMember{
		Name: hujson.Value{Value: hujson.String(name)}, Value: hujson.Value{BeforeExtra: []byte(" "), Value: value},
	}
	added.Name.BeforeExtra = f.makeRoom(&object.AfterExtra, len(object.Members), depth)
	if n := len(object.Members); n > 0 && object.Members[n-1].Value.AfterExtra != nil {
		added.Value.AfterExtra = trailingComma
	}
	object.Members = append(object.Members, added)
}

// trailingComma is how hujson marks a last value that has one.
var trailingComma = hujson.Extra{}

// makeRoom returns what goes before a new last entry. A comment at the container's end stays with the entry that it follows.
func (f *File) makeRoom(end *hujson.Extra, entries, depth int) hujson.Extra {
	comment := bytes.TrimRight(*end, " \t\r\n")
	*end = (*end)[len(comment):]
	if entries == 0 {
		*end = f.lineAt(depth - 1)
	}
	return slices.Concat(comment, f.lineAt(depth))
}

// container returns the object or array under name, and adds empty if there is none.
func container[T hujson.ValueTrimmed](f *File, object *hujson.Object, name string, empty T, depth int) (T, error) {
	if existing := member(object, name); existing == nil || existing.Value.Kind() == 'n' {
		f.set(object, name, empty, depth)
	}
	value, ok := member(object, name).Value.(T)
	if !ok {
		return value, fmt.Errorf("%s: %q does not have the type that the client expects", f.path, name)
	}
	return value, nil
}

func (f *File) push(array *hujson.Array, value hujson.Value, depth int) {
	value.BeforeExtra = f.makeRoom(&array.AfterExtra, len(array.Elements), depth)
	array.Elements = append(array.Elements, value)
}

func hasComment(extra hujson.Extra) bool { return len(bytes.TrimSpace(extra)) > 0 }

// remove deletes the entries that drop selects from an object or array, and reports whether that left nothing in it.
// ends gives an entry's first and last value. A comment before a deleted entry moves to after, the container's end.
func remove[T any](entries *[]T, after *hujson.Extra, ends func(*T) (first, last *hujson.Value), drop func(T) bool) (emptied bool) {
	before, hasComma := len(*entries), false
	if before > 0 {
		_, last := ends(&(*entries)[before-1])
		hasComma = last.AfterExtra != nil
	}
	*entries = slices.DeleteFunc(*entries, func(entry T) bool {
		isDropped := drop(entry)
		if first, _ := ends(&entry); isDropped && hasComment(first.BeforeExtra) {
			comment := first.BeforeExtra
			if bytes.HasPrefix(bytes.TrimLeft(*after, "\r"), []byte("\n")) {
				comment = bytes.TrimRight(comment, " \t\r\n")
			}
			*after = slices.Concat(comment, *after)
		}
		return isDropped
	})
	switch left := len(*entries); {
	case left == before:
	case left > 0:
		// Anything after the last value would be written with a trailing comma.
		_, last := ends(&(*entries)[left-1])
		if hasComment(last.AfterExtra) {
			*after = slices.Concat(last.AfterExtra, *after)
		}
		last.AfterExtra = nil
		if hasComma {
			last.AfterExtra = trailingComma
		}
	case !hasComment(*after):
		*after = nil
		return true
	}
	return false
}

func removeMembers(object *hujson.Object, drop func(hujson.ObjectMember) bool) (emptied bool) {
	return remove(&object.Members, &object.AfterExtra, func(m *hujson.ObjectMember) (_, _ *hujson.Value) { return &m.Name, &m.Value }, drop)
}

func removeElements(array *hujson.Array, drop func(hujson.Value) bool) (emptied bool) {
	return remove(&array.Elements, &array.AfterExtra, func(v *hujson.Value) (_, _ *hujson.Value) { return v, v }, drop)
}

func decode[T any](value hujson.Value) T {
	value = value.Clone()
	value.Standardize()
	return agent.Decode[T](value.Pack())
}

// Content returns those of a file's fields that T has.
func Content[T any](f *File) T { return decode[T](f.root) }
