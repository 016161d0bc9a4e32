// Package toolchain knows what the commands of common build tools mean: which
// build or test, which change dependencies, and which write files.
package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// launchers run the tool that follows them.
var launchers = [][]string{
	{"npx"}, {"bunx"}, {"uvx"}, {"pnpm", "exec"}, {"pnpm", "dlx"}, {"uv", "run"}, {"poetry", "run"},
	{"bundle", "exec"}, {"go", "tool"}, {"python", "-m"}, {"mise", "exec", "--"},
}

// checkers build, test or lint. A tool with no subcommands listed always does.
var checkers = map[string][]string{
	"go": {"build", "test", "vet", "install"}, "cargo": {"build", "test", "check", "clippy", "nextest", "bench"},
	"npm": scripts, "pnpm": scripts, "yarn": scripts, "bun": scripts,
	"deno": {"test", "check", "lint"}, "dotnet": {"build", "test"}, "swift": {"build", "test"}, "mix": {"test", "compile"},
	"mise": {"run", "test", "lint", "build"}, "zig": {"build", "test"}, "bazel": {"build", "test"},
	"make": nil, "just": nil, "task": nil, "cmake": nil, "ctest": nil, "ninja": nil, "mvn": nil, "gradle": nil, "gradlew": nil,
	"pytest": nil, "unittest": nil, "tox": nil, "mypy": nil, "ruff": nil, "pyright": nil, "rspec": nil, "phpunit": nil,
	"jest": nil, "vitest": nil, "mocha": nil, "tsc": nil, "eslint": nil, "playwright": nil, "golangci-lint": nil,
	"gotestsum": nil, "gcc": nil, "g++": nil, "cc": nil, "clang": nil, "clang++": nil, "rustc": nil, "javac": nil,
}

var (
	scripts      = []string{"test", "t", "run", "build", "lint", "check", "typecheck", "vitest", "jest", "tsc"}
	interpreters = []string{"sh", "bash", "python", "node", "ruby"}
	// shellSetup prepares a command or labels its output.
	shellSetup = []string{"cd", "pushd", "popd", "echo", "printf", "true", ":", "set", "export", "source", ".", "sleep", "clear"}
	// probes answer "no" with exit code 1.
	probes = []string{"grep", "egrep", "fgrep", "rg", "ag", "test", "[", "diff", "cmp", "which", "type", "command", "pgrep", "lsof"}
	// viewers only look around.
	viewers = []string{
		"ls", "cat", "head", "tail", "find", "fd", "wc", "pwd", "tree", "stat", "file", "du", "df", "ps", "date",
		"jq", "sort", "awk", "nl", "less", "readlink", "xxd", "sed", "cut", "uniq", "tr", "od", "hexdump", "strings", "realpath",
		"basename", "dirname", "printenv", "env", "uname", "whoami", "id", "hostname", "sha256sum", "shasum", "md5sum", "md5", "man", "yq",
	}
	gitViewers = []string{
		"status", "log", "diff", "show", "grep", "blame", "ls-files", "ls-tree", "rev-parse", "rev-list", "cat-file",
		"merge-base", "reflog", "check-ignore", "show-ref", "for-each-ref", "diff-tree", "describe", "shortlog", "fsck",
		"count-objects", "verify-pack", "ls-remote",
	}
	// askingWords make any tool only answer, as in "gh pr view" and "git stash list".
	askingWords = []string{
		"list", "ls", "view", "show", "status", "version", "help", "info", "doc", "env", "ps", "logs", "checks", "diff", "get-url",
	}
)

// tool returns a call without its launcher, and with one name for python3.12, pip3 and the like.
func tool(call shell.Call) shell.Call {
	if name := strings.TrimRight(call.Program(), ".0123456789"); name == "python" || name == "pip" {
		call.Args = append([]string{name}, call.Args[1:]...)
	}
	for _, launcher := range launchers {
		n := len(launcher)
		if len(call.Args) > n && call.Program() == launcher[0] && slices.Equal(call.Args[1:n], launcher[1:]) {
			for n < len(call.Args)-1 && strings.HasPrefix(call.Args[n], "-") {
				n++
				if takesValue(call, call.Args[n-1]) && n < len(call.Args)-1 {
					n++
				}
			}
			call.Args = call.Args[n:]
			return tool(call)
		}
	}
	return call
}

// valueFlags take the next argument, which is therefore no subcommand or package. Those under "" do so for every tool.
var valueFlags = map[string][]string{
	"": {
		"-C", "--package", "--filter", "--prefix", "--dir", "--cwd", "--features", "--manifest-path", "--path", "--git",
		"--index-url", "--extra-index-url", "--registry", "--group", "--extra", "--python", "--target", "--branch", "--rename",
		"--precise", "--with", "--loglevel", "--omit", "--include", "--only-binary", "--no-binary", "--tag", "--rev",
		"--index", "--constraint", "--requirement", "--find-links",
	},
	"go":  {"-o", "-p", "-run", "-tags", "-timeout", "-count", "-bench", "-ldflags", "-coverprofile"},
	"git": {"-c"}, "npm": {"-w"}, "pnpm": {"-F"}, "npx": {"-p"}, "cargo": {"-p", "-F"},
	"pip": {"-r", "-c", "-e", "-i", "-t", "-f"},
	"uv":  {"-r", "-c", "-e", "-i", "-p", "-P", "--upgrade-package"},
}

func takesValue(call shell.Call, flag string) bool {
	switch flag {
	case "--optional":
		return call.Program() == "uv"
	case "--workspace":
		return call.Program() == "npm"
	}
	return slices.Contains(valueFlags[""], flag) || slices.Contains(valueFlags[call.Program()], flag)
}

func operands(call shell.Call) []string {
	var out []string
	for i := 1; i < len(call.Args); i++ {
		switch arg := call.Args[i]; {
		case arg == "--":
			return out
		case takesValue(call, arg), arg == "workspace" && call.Program() == "yarn":
			i++
		case arg != "" && arg[0] != '-' && arg[0] != '+':
			out = append(out, arg)
		}
	}
	return out
}

func subcommand(call shell.Call) string {
	if words := operands(call); len(words) > 0 {
		return words[0]
	}
	return ""
}

// IsCheck reports whether a call builds, tests or lints.
func IsCheck(call shell.Call) bool {
	call = tool(call)
	if subcommands, known := checkers[call.Program()]; known {
		name, _, _ := strings.Cut(subcommand(call), ":")
		return subcommands == nil || slices.Contains(subcommands, name)
	}
	// A project's own script is known by its name.
	script := ""
	if slices.Contains(interpreters, call.Program()) && len(call.Args) > 1 {
		script = call.Args[1]
		if script == "manage.py" && len(call.Args) > 2 {
			script = call.Args[2]
		}
	} else if len(call.Args) > 0 && strings.Contains(call.Args[0], "/") && !strings.HasSuffix(call.Args[0], "/bin/test") {
		script = call.Args[0]
	}
	return slices.ContainsFunc([]string{"test", "build", "lint", "check"}, func(word string) bool {
		return strings.Contains(path.Base(script), word)
	})
}

// isProbe reports whether exit code 1 from a call means "no", and not a failure.
func isProbe(call shell.Call) bool {
	if call.Program() == "git" {
		return lists.IsOneOf(subcommand(call), "grep", "diff", "check-ignore", "merge-base")
	}
	return slices.Contains(probes, call.Program()) ||
		call.Program() == "xargs" && slices.ContainsFunc(call.Args, func(arg string) bool { return arg == "grep" || arg == "rg" })
}

// IsReadOnly reports whether calls change nothing.
func IsReadOnly(calls []shell.Call) bool { return !slices.ContainsFunc(calls, mayChangeSomething) }

func mayChangeSomething(call shell.Call) bool {
	program := call.Program()
	isInPlace := program == "sed" && writers[program].isOn(call)
	switch {
	case len(Written(call)) > 0, isInPlace, hasFlag(call, "-delete"):
		return true
	case slices.Contains(viewers, program), slices.Contains(probes, program), slices.Contains(shellSetup, program):
		return false
	case program == "git" && slices.Contains(gitViewers, subcommand(call)), onlyAsks(call):
		return false
	case program == "xargs" && call.Piped:
		return !isProbe(call)
	}
	// Any other program after a pipe is taken for a filter.
	return !call.Piped
}

func onlyAsks(call shell.Call) bool {
	words := operands(call)
	if _, isWriter := writers[call.Program()]; isWriter || IsCheck(call) || call.Program() == "mkdir" {
		return false
	}
	if call.Program() == "gh" && subcommand(call) == "api" {
		return !hasFlag(call, "-X", "--method", "-f", "-F", "--field", "--raw-field", "--input")
	}
	if call.Program() == "git" {
		// With no name to act on, these list what there is.
		if lists.IsOneOf(subcommand(call), "branch", "remote", "tag", "config") {
			return len(words) == 1 || hasFlag(call, "--list", "-l", "--get", "--contains", "--merged")
		}
		return len(words) > 1 && (subcommand(call) == "stash" || subcommand(call) == "worktree") && slices.Contains(askingWords, words[1])
	}
	isAsking := func(word string) bool { return slices.Contains(askingWords, word) }
	return hasFlag(call, "--help", "--version") || slices.ContainsFunc(words[:min(len(words), 2)], isAsking)
}

// Steps returns the calls that do a command line's work: not its changes of
// folder, its labels, or the filters after a pipe.
func Steps(calls []shell.Call) []shell.Call {
	steps := lists.Without(calls, func(call shell.Call) bool {
		return !IsCheck(call) && (call.Piped || slices.Contains(shellSetup, call.Program()))
	})
	if len(steps) == 0 {
		return calls
	}
	return steps
}
