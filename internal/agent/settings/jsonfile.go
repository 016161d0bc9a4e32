// Package settings edits the clients' JSON settings as a careful guest: comments, order and others' entries survive.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/google/renameio/v2"
	"github.com/tailscale/hujson"

	"github.com/backtrail-dev/backtrail/internal/agent"
)

// A File is one of the client's files, edited in place: whatever is not
// touched keeps its order and its white space.
type File struct {
	// KeepsPlaces leaves an emptied entry where it is, for a client that knows the others by their positions.
	KeepsPlaces bool

	path     string
	original []byte
	// prefix is the byte-order mark, if the file has one.
	prefix []byte
	root   hujson.Value
	// newline and indent are the file's own style.
	newline, indent string
}

var byteOrderMark = []byte("\uFEFF")

// A Dialect is the JSON that a client reads.
type Dialect int

// The dialects.
const (
	Strict Dialect = iota
	// Loose allows comments and trailing commas. None of the latter is added to a file that has none.
	Loose
)

// Read reads a file, which need not exist.
func Read(path string, dialect Dialect) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	f := &File{path: path, newline: "\n", indent: "  "}
	if rest, marked := bytes.CutPrefix(data, byteOrderMark); marked {
		data, f.prefix = rest, byteOrderMark
	}
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}\n")
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, new(json.RawMessage)); dialect == Strict && errors.As(err, &syntax) {
		line := 1 + bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))
		return nil, fmt.Errorf("%s is not valid JSON: line %d: %w", path, line, err)
	}
	f.root, err = hujson.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not valid JSON: %w", path, err)
	}
	object, ok := f.root.Value.(*hujson.Object)
	if !ok {
		return nil, fmt.Errorf("%s does not hold a JSON object", path)
	}
	if bytes.Contains(data, []byte("\r\n")) {
		f.newline = "\r\n"
	}
	if len(object.Members) > 0 {
		before := object.Members[0].Name.BeforeExtra
		if at := bytes.LastIndexByte(before, '\n'); at >= 0 && !hasComment(before[at:]) {
			f.indent = string(before[at+1:])
		}
	}
	f.original = f.root.Pack()
	return f, nil
}

func (f *File) object() *hujson.Object { return f.root.Value.(*hujson.Object) }

// Changed reports whether there is anything to save.
func (f *File) Changed() bool { return !bytes.Equal(f.original, f.root.Pack()) }

// Save writes the file.
func (f *File) Save() error { return Write(f.path, slices.Concat(f.prefix, f.root.Pack())) }

// Write replaces a file whole or not at all. A symbolic link and the file's mode survive.
func Write(name string, content []byte) error {
	path := name
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if target, err := os.Readlink(path); err == nil {
		path = target
		if !filepath.IsAbs(target) {
			path = filepath.Join(filepath.Dir(name), target)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o644, renameio.WithTempDir(filepath.Dir(path)))
}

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

// set gives name a value in an object whose members stand at depth.
func (f *File) set(object *hujson.Object, name string, value hujson.ValueTrimmed, depth int) {
	if existing := member(object, name); existing != nil {
		existing.Value = value
		return
	}
	added := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(name)}, Value: hujson.Value{BeforeExtra: []byte(" "), Value: value}}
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

// Name is backtrail's name as a program and as an MCP server.
const Name = "backtrail"

// SetServer puts backtrail's entry in the top-level object of a name, or removes it if server is nil.
// An entry that says the same stays as it is, with whatever the user has added to it.
func SetServer[T any](f *File, list string, server *T) error {
	var current map[string]*T
	if servers := member(f.object(), list); servers != nil {
		current = decode[map[string]*T](*servers)
	}
	if reflect.DeepEqual(current[Name], server) {
		return nil
	}
	servers, err := container(f, f.object(), list, &hujson.Object{}, 1)
	switch {
	case err != nil:
	case server != nil:
		f.set(servers, Name, encode(f, server, 2).Value, 2)
	case removeMembers(servers, func(m hujson.ObjectMember) bool { return memberName(m) == Name }) && !f.KeepsPlaces:
		removeMembers(f.object(), func(m hujson.ObjectMember) bool { return memberName(m) == list })
	}
	return err
}
