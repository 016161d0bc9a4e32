// Package settings edits the clients' JSON settings as a careful guest: comments, order and others' entries survive.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// A File is one of the client's files, edited in place: whatever is not
// touched keeps its order and its white space.
type File struct {
	// KeepsPositions leaves an emptied entry where it is, for a client that knows the others by their positions.
	KeepsPositions bool
	// IsFlat is set for a file with a "version", whose hooks stand in no groups.
	IsFlat bool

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
	return parse(path, data, dialect)
}

func parse(path string, data []byte, dialect Dialect) (f *File, err error) {
	f = &File{path: path, newline: "\n", indent: "  "}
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

func (f *File) isChanged() bool { return !bytes.Equal(f.original, f.root.Pack()) }

// saveUnless writes the file if it has changed, except in a dry run.
func (f *File) saveUnless(dryRun bool) error {
	if dryRun || !f.isChanged() {
		return nil
	}
	return Write(f.path, slices.Concat(f.prefix, f.root.Pack()))
}

// Write replaces a file whole or not at all. A symbolic link and the file's mode survive.
func Write(name string, content []byte) error {
	path := name
	if target, err := paths.EvalSymlinks(path); err == nil {
		path = target
	} else if target, err := os.Readlink(path); err == nil {
		path = target
		if !paths.IsAbs(target) {
			path = paths.Join(paths.Dir(name), target)
		}
	}
	if err := os.MkdirAll(paths.Dir(path), 0o755); err != nil {
		return err
	}
	return system.WriteFile(path, content, 0o644)
}
