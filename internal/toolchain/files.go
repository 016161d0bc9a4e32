package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// A writer is a program that changes the files among its operands.
type writer struct {
	// flags are those of which one makes it write; with none, it always does.
	flags []string
	// script is set when the first operand is a program, and last when only the last operand is written.
	script, last bool
}

var writers = map[string]writer{
	"sed":  {flags: []string{"-i", "--in-place", "-Ei", "-ri"}, script: true},
	"perl": {flags: []string{"-i", "-pi", "-0pi"}, script: true},
	"tee":  {}, "touch": {}, "rm": {}, "mv": {}, "cp": {last: true}, "rustfmt": {}, "black": {},
	"gofmt": {flags: []string{"-w"}}, "goimports": {flags: []string{"-w"}}, "clang-format": {flags: []string{"-i"}},
	"prettier": {flags: []string{"-w", "--write"}}, "eslint": {flags: []string{"--fix"}},
}

// Written returns the files that a call names and changes. It leaves out globs,
// variables, logs, and what looks like a folder.
func Written(call shell.Call) []string {
	files := slices.Clone(call.Writes)
	call = tool(call)
	if call.Program() == "git" && len(call.Args) > 1 && (call.Args[1] == "mv" || call.Args[1] == "rm") {
		call.Args = call.Args[1:]
	}
	if w, known := writers[call.Program()]; known && w.isOn(call) {
		files = append(files, w.files(call)...)
	}
	return slices.DeleteFunc(files, func(file string) bool {
		return file == "" || strings.ContainsAny(file, "*?$`{~\n") || strings.HasSuffix(file, "/") || strings.HasSuffix(file, ".") ||
			strings.HasPrefix(file, "/dev/") || isLog(file)
	})
}

func (w writer) isOn(call shell.Call) bool {
	if call.Program() == "rm" && slices.ContainsFunc(call.Args, isRecursive) {
		return false
	}
	return w.flags == nil || slices.ContainsFunc(call.Args, func(arg string) bool {
		return slices.ContainsFunc(w.flags, func(flag string) bool { return strings.HasPrefix(arg, flag) })
	})
}

func isRecursive(arg string) bool {
	return strings.HasPrefix(arg, "-") && strings.ContainsAny(strings.TrimPrefix(arg, "--force"), "rR")
}

func (w writer) files(call shell.Call) []string {
	var files []string
	needsScript := w.script
	for i := 1; i < len(call.Args); i++ {
		switch arg := call.Args[i]; {
		case w.script && lists.IsOneOf(arg, "-e", "-pe", "-f"):
			needsScript = false
			i++
		case arg == "" || arg[0] == '-':
		case needsScript:
			needsScript = false
		default:
			files = append(files, arg)
		}
	}
	if w.last && len(files) > 0 {
		return files[len(files)-1:]
	}
	return files
}

func isLog(file string) bool {
	return lists.IsOneOf(path.Ext(file), ".log", ".out", ".tmp")
}

// Removes reports whether the run deletes a file of that name. It does not compare folders, since the run may change its own.
func (r Run) Removes(file string) bool {
	return slices.ContainsFunc(r.Calls, func(call shell.Call) bool {
		isRemoval := call.Program() == "rm" || call.Program() == "git" && subcommand(call) == "rm" && !hasFlag(call, "--cached")
		return isRemoval && slices.ContainsFunc(call.Operands(), func(name string) bool { return path.Base(name) == path.Base(file) })
	})
}
