package settings

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// A Hook is one installed command.
type Hook struct{ Event, Matcher, Command string }

// NeverFails ends a hook line for a client that takes even a missing binary as an order to block.
const NeverFails = " 2>/dev/null || true"

func wordsOf(command string) []string {
	if calls := shell.Parse(strings.TrimSuffix(command, NeverFails)); len(calls) == 1 {
		return calls[0].Args
	}
	return nil
}

// Program returns the binary that a hook runs.
func (h Hook) Program() string { return append(wordsOf(h.Command), "")[0] }

// isOurs recognises a hook command of ours, wherever the binary was at the time.
// binary is the name that it has now, which a user may have changed.
func isOurs(command, binary string) bool {
	args := wordsOf(command)
	if len(args) < 2 || !slices.Contains([]string{Name, binary}, filepath.Base(args[0])) {
		return false
	}
	if args = args[1:]; len(args) > 2 && args[0] == "--db" {
		args = args[2:]
	}
	line := strings.Join(args, " ")
	return slices.Contains([]string{"hook", "session snapshot", "session resume", "session resume --if-snapshot"}, line) ||
		strings.HasPrefix(line, "hook --client ")
}

// A hookGroup is the nested form in which the clients want a hook. They ignore a flat one.
type hookGroup struct {
	Matcher string      `json:"matcher,omitempty"`
	Hooks   []hookEntry `json:"hooks"`
}

type hookEntry struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

// Hooks returns backtrail's hooks in a file.
func (f *File) Hooks(binary string) (hooks []Hook) {
	all := Content[struct {
		Hooks map[string][]hookGroup `json:"hooks"`
	}](f)
	for event, groups := range all.Hooks {
		for _, group := range groups {
			for _, entry := range group.Hooks {
				if entry.Type == "command" && isOurs(entry.Command, binary) {
					hooks = append(hooks, Hook{event, group.Matcher, entry.Command})
				}
			}
		}
	}
	return hooks
}

// SetHooks makes hooks the only ones of ours. New ones go after all others.
func (f *File) SetHooks(hooks []Hook, binary string) error {
	f.removeHooks(hooks, binary)
	present := f.Hooks(binary)
	for _, hook := range hooks {
		if slices.Contains(present, hook) {
			continue
		}
		events, err := container(f, f.object(), "hooks", &hujson.Object{}, 1)
		if err != nil {
			return err
		}
		groups, err := container(f, events, hook.Event, &hujson.Array{}, 2)
		if err != nil {
			return err
		}
		f.push(groups, encode(f, hookGroup{hook.Matcher, []hookEntry{{"command", hook.Command}}}, 3), 3)
	}
	return nil
}

// removeHooks deletes our hooks other than keep, and whatever that leaves empty.
func (f *File) removeHooks(keep []Hook, binary string) {
	emptiesGroup := func(event string, group hujson.Value) bool {
		object, ok := group.Value.(*hujson.Object)
		if !ok {
			return false
		}
		if member(object, "hooks") == nil {
			// A flat entry of ours never ran.
			return isOurs(decode[hookEntry](group).Command, binary)
		}
		entries, ok := member(object, "hooks").Value.(*hujson.Array)
		matcher := decode[hookGroup](group).Matcher
		return ok && removeElements(entries, func(value hujson.Value) bool {
			entry := decode[hookEntry](value)
			return isOurs(entry.Command, binary) && (entry.Type != "command" || !slices.Contains(keep, Hook{event, matcher, entry.Command}))
		})
	}
	removeMembers(f.object(), func(top hujson.ObjectMember) bool {
		events, ok := top.Value.Value.(*hujson.Object)
		return ok && memberName(top) == "hooks" && removeMembers(events, func(event hujson.ObjectMember) bool {
			groups, ok := event.Value.Value.(*hujson.Array)
			if !ok {
				return false
			}
			left := len(groups.Elements)
			return removeElements(groups, func(group hujson.Value) bool {
				left--
				return emptiesGroup(memberName(event), group) && (left == 0 || !f.KeepsPlaces)
			})
		}) && len(keep) == 0
	})
}

// IsRunnable reports whether a program can be found.
func IsRunnable(program string) bool {
	// A hook line may use what only the client's shell expands.
	_, err := exec.LookPath(os.ExpandEnv(strings.Replace(program, "~/", "$HOME/", 1)))
	return err == nil
}

// IsInstalled reports whether a client's program is on PATH, or its settings folder exists.
func IsInstalled(program, folder string) bool {
	_, err := os.Stat(folder)
	return IsRunnable(program) || filepath.IsAbs(folder) && err == nil
}

// NamesUs reports whether a file mentions backtrail.
func NamesUs(path string) bool {
	text, _ := os.ReadFile(path)
	return strings.Contains(string(text), Name)
}

// OnEach returns the hooks that run one command on each event.
func OnEach(events []string, command string) (hooks []Hook) {
	for _, event := range events {
		hooks = append(hooks, Hook{Event: event, Command: command})
	}
	return hooks
}

// CheckHooks judges a file that should run one command on each of some events. It returns the hooks of ours in it.
func CheckHooks(found *agent.Findings, path string, dialect Dialect, events []string, binary, again string) []Hook {
	f, err := Read(path, dialect)
	if err != nil {
		found.Add(agent.Problem, "hooks", err.Error(), "correct the file")
		return nil
	}
	hooks := f.Hooks(binary)
	missing := slices.DeleteFunc(slices.Clone(events), func(event string) bool {
		return slices.ContainsFunc(hooks, func(h Hook) bool { return h.Event == event })
	})
	switch gone := slices.IndexFunc(hooks, func(h Hook) bool { return !IsRunnable(h.Program()) }); {
	case len(hooks) == 0:
	case gone >= 0:
		found.Add(agent.Problem, "hooks", path+" names "+hooks[gone].Program()+", which cannot be run", again)
	case len(missing) > 0:
		found.Add(agent.Problem, "hooks", path+" lacks "+strings.Join(missing, ", "), again)
	case len(hooks) > len(events):
		found.Add(agent.Problem, "hooks", path+" has more than are needed, perhaps copied from another client", again)
	default:
		found.Add(agent.OK, "hooks", fmt.Sprintf("%d in %s", len(hooks), path), "")
	}
	return hooks
}

// CheckServer judges the command of an MCP server's entry in a file. It reports whether there is one.
func CheckServer(found *agent.Findings, path, command, again string) bool {
	switch {
	case command == "":
		return false
	case !IsRunnable(command):
		found.Add(agent.Problem, "MCP server", path+" names "+command+", which cannot be run", again)
	default:
		found.Add(agent.OK, "MCP server", "registered in "+path, "")
	}
	return true
}

// CheckScopes runs check for the user's scope and the project's, and says what neither has.
// again is how to mend that scope.
func CheckScopes(client string, check func(found *agent.Findings, scope agent.Scope, again string) (hasHooks, hasServer bool)) (found agent.Findings) {
	run := "run `backtrail init --agent " + client
	userHooks, userServer := check(&found, agent.User, run+"`")
	projectHooks, projectServer := check(&found, agent.Project, run+" --scope project`")
	switch {
	case !userHooks && !projectHooks:
		found.Add(agent.Problem, "hooks", agent.NoHooks, run+"`")
	case userHooks && projectHooks:
		found.Add(agent.Warning, "hooks", "both the user's and the project's settings have them, so the agent may be briefed twice", run+" --uninstall`")
	case !userServer && !projectServer:
		found.Add(agent.Warning, "MCP server", "not registered, so the agent can search only through its shell", run+"`")
	}
	return found
}

// Commit saves a file if it has changed, unless this is a dry run, and says so.
func (f *File) Commit(w agent.Wiring, what string) (report string, err error) {
	if f.Changed() && !w.DryRun {
		err = f.Save()
	}
	return w.Say(f.Changed(), what, f.path), err
}
