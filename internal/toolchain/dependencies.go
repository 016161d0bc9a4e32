package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/shell"
)

// What can happen to a package.
const (
	Added   = "added"
	Removed = "removed"
	Updated = "updated"
	Built   = "built"
	Tested  = "tested"
)

// A Dependency is a package that a command or an edit named.
type Dependency struct{ Manager, Name, Action string }

// Package returns the name without its version or extras.
func (d Dependency) Package() string {
	if end := strings.IndexAny(d.Name[1:], "@=<>~["); end >= 0 {
		return d.Name[:end+1]
	}
	return d.Name
}

// A manager lists a package manager's subcommands.
type manager struct {
	add, remove, update []string
	// selectors are the flags that name the package to build or test.
	selectors []string
}

var managers = map[string]manager{
	"cargo": {[]string{"add"}, []string{"remove", "rm"}, []string{"update", "upgrade"}, []string{"-p", "--package"}},
	"npm": {
		[]string{"install", "i", "add"}, []string{"uninstall", "remove", "rm", "un"}, []string{"update", "up"},
		[]string{"-w", "--workspace"},
	},
	"pnpm": {
		[]string{"add", "install", "i"}, []string{"remove", "rm", "uninstall"}, []string{"update", "up", "upgrade"},
		[]string{"--filter", "-F"},
	},
	"yarn": {[]string{"add"}, []string{"remove"}, []string{"upgrade", "up"}, []string{"workspace"}},
	"bun":  {[]string{"add", "install", "i"}, []string{"remove", "rm"}, []string{"update"}, []string{"--filter"}},
	"go":   {add: []string{"get"}},
	"pip":  {add: []string{"install"}, remove: []string{"uninstall"}},
	"uv":   {[]string{"add", "install"}, []string{"remove", "uninstall"}, []string{"lock", "sync"}, []string{"--package"}},
}

// Dependencies returns the packages that a call adds, removes, updates, builds or tests by name.
func Dependencies(call shell.Call) []Dependency {
	if call.Program() != "uv" {
		call = tool(call)
	}
	name := call.Program()
	m, known := managers[name]
	words := operands(call)
	switch {
	case !known || slices.Contains(call.Args, "--dry-run"):
		return nil
	case name == "uv" && len(words) > 0 && words[0] == "pip":
		words = words[1:]
	}
	if len(words) == 0 {
		return nil
	}
	action, packages := m.read(call, words)
	var out []Dependency
	for _, pkg := range packages {
		if pkg, dropped := strings.CutSuffix(pkg, "@none"); dropped && pkg != "" {
			out = append(out, Dependency{name, pkg, Removed})
		} else if strings.Trim(pkg, "./") != "" && !strings.Contains(pkg, "$") {
			out = append(out, Dependency{name, pkg, action})
		}
	}
	return out
}

func (m manager) read(call shell.Call, words []string) (action string, packages []string) {
	upgrades := slices.ContainsFunc(call.Args, func(arg string) bool { return arg == "-u" || arg == "-U" || arg == "--upgrade" })
	isTest := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "test") })
	switch verb := words[0]; {
	case slices.Contains(m.add, verb) && !upgrades:
		return Added, words[1:]
	case slices.Contains(m.add, verb):
		return Updated, words[1:]
	case slices.Contains(m.remove, verb):
		return Removed, words[1:]
	case slices.Contains(m.update, verb) && call.Program() == "cargo":
		return Updated, append(words[1:], flagValues(call, m.selectors)...)
	case slices.Contains(m.update, verb):
		return Updated, slices.Compact(append(words[1:], flagValues(call, []string{"--upgrade-package", "-P"})...))
	case !IsCheck(call):
	case call.Program() != "go":
		packages = flagValues(call, m.selectors)
	default:
		isTest = verb == "test"
		packages = slices.DeleteFunc(words[1:], func(word string) bool { return !strings.Contains(word, "/") })
	}
	if isTest {
		return Tested, packages
	}
	return Built, packages
}

func flagValues(call shell.Call, flags []string) (values []string) {
	for i, arg := range call.Args {
		if flag, value, joined := strings.Cut(arg, "="); joined && slices.Contains(flags, flag) {
			values = append(values, value)
		} else if slices.Contains(flags, arg) && i+1 < len(call.Args) {
			values = append(values, call.Args[i+1])
		}
	}
	return values
}

var manifests = []string{"Cargo.toml", "package.json", "pnpm-workspace.yaml", "go.mod", "pyproject.toml", "Pipfile", "setup.py"}

// IsManifest reports whether a file declares a project's dependencies.
func IsManifest(file string) bool {
	name := path.Base(file)
	return slices.Contains(manifests, name) || strings.HasPrefix(name, "requirements") && path.Ext(name) == ".txt"
}
