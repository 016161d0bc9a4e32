package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
	"github.com/tailscale/hujson"
)

// A jsonFile is one of the client's files, edited in place: whatever is not
// touched keeps its order and its white space.
type jsonFile struct {
	path     string
	original []byte
	// prefix is the byte-order mark, if the file has one.
	prefix []byte
	root   hujson.Value
	// newline and indent are the file's own style.
	newline, indent string
}

var byteOrderMark = []byte("\uFEFF")

func readJSONFile(path string) (*jsonFile, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	f := &jsonFile{path: path, newline: "\n", indent: "  "}
	if rest, marked := bytes.CutPrefix(data, byteOrderMark); marked {
		data, f.prefix = rest, byteOrderMark
	}
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}\n")
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, new(json.RawMessage)); errors.As(err, &syntax) {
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
		if _, indent, found := bytes.Cut(object.Members[0].Name.BeforeExtra, []byte("\n")); found {
			f.indent = string(bytes.TrimLeft(indent, "\r\n"))
		}
	}
	f.original = f.root.Pack()
	return f, nil
}

func (f *jsonFile) object() *hujson.Object { return f.root.Value.(*hujson.Object) }

func (f *jsonFile) changed() bool { return !bytes.Equal(f.original, f.root.Pack()) }

// save replaces the file whole or not at all. A symbolic link and the file's mode survive.
func (f *jsonFile) save() error {
	path := f.path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if target, err := os.Readlink(path); err == nil {
		path = target
		if !filepath.IsAbs(target) {
			path = filepath.Join(filepath.Dir(f.path), target)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, slices.Concat(f.prefix, f.root.Pack()), 0o644, renameio.WithTempDir(filepath.Dir(path)))
}

func (f *jsonFile) lineAt(depth int) []byte {
	return append([]byte(f.newline), bytes.Repeat([]byte(f.indent), depth)...)
}

// encode returns a value laid out to stand at depth.
func encode[T any](f *jsonFile, value T, depth int) hujson.Value {
	parsed, _ := hujson.Parse(bytes.ReplaceAll(marshal(value, "", f.indent), []byte("\n"), f.lineAt(depth)))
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
func (f *jsonFile) set(object *hujson.Object, name string, value hujson.ValueTrimmed, depth int) {
	if existing := member(object, name); existing != nil {
		existing.Value = value
		return
	}
	if len(object.Members) == 0 {
		object.AfterExtra = f.lineAt(depth - 1)
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: f.lineAt(depth), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: []byte(" "), Value: value},
	})
}

// container returns the object or array under name, and adds empty if there is none.
func container[T hujson.ValueTrimmed](f *jsonFile, object *hujson.Object, name string, empty T, depth int) (T, error) {
	if existing := member(object, name); existing == nil || existing.Value.Kind() == 'n' {
		f.set(object, name, empty, depth)
	}
	value, ok := member(object, name).Value.(T)
	if !ok {
		return value, fmt.Errorf("%s: %q does not have the type that Claude Code expects", f.path, name)
	}
	return value, nil
}

func (f *jsonFile) push(array *hujson.Array, value hujson.Value, depth int) {
	if len(array.Elements) == 0 {
		array.AfterExtra = f.lineAt(depth - 1)
	}
	value.BeforeExtra = f.lineAt(depth)
	array.Elements = append(array.Elements, value)
}

// removeMembers deletes the members that drop selects, and reports whether that emptied the object.
func removeMembers(object *hujson.Object, drop func(hujson.ObjectMember) bool) (emptied bool) {
	before := len(object.Members)
	object.Members = slices.DeleteFunc(object.Members, drop)
	if len(object.Members) > 0 {
		// White space after the last value would be written as a trailing comma.
		object.Members[len(object.Members)-1].Value.AfterExtra = nil
	} else if before > 0 {
		object.AfterExtra = nil
	}
	return before > 0 && len(object.Members) == 0
}

// removeElements does the same for an array.
func removeElements(array *hujson.Array, drop func(hujson.Value) bool) (emptied bool) {
	before := len(array.Elements)
	array.Elements = slices.DeleteFunc(array.Elements, drop)
	if len(array.Elements) > 0 {
		array.Elements[len(array.Elements)-1].AfterExtra = nil
	}
	return before > 0 && len(array.Elements) == 0
}
