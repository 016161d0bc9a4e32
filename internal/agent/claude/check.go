package claude

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
)

// Check implements [agent.Adapter].
func (Adapter) Check(site agent.Site) []agent.Finding {
	var found agent.Findings
	setup, err := NewSetup(site)
	if err != nil {
		found.Add(agent.Problem, "hooks", err.Error(), "set HOME")
		return found
	}
	checkHooks(&found, setup)
	checkServer(&found, setup)
	return found
}

var scopes = []agent.Scope{agent.User, agent.Project, agent.Local}

func checkHooks(found *agent.Findings, setup Setup) {
	hasPlugin, wired := setup.HasPlugin(), false
	type place struct {
		Setup
		scope agent.Scope
	}
	places := []place{{setup, agent.User}, {setup, agent.Project}, {setup, agent.Local}}
	if own, ok := setup.alone(); ok {
		places = append(places, place{own, agent.Local})
	}
	for _, at := range places {
		setup, scope := at.Setup, at.scope
		path, again := setup.SettingsPath(scope), "run `backtrail init --scope "+string(scope)
		if scope == agent.Project && path == setup.SettingsPath(agent.User) {
			continue
		}
		read, err := setup.Read(scope)
		missing := Missing(read.Hooks)
		gone := slices.IndexFunc(read.Hooks, func(hook settings.Hook) bool { return !settings.IsRunnable(hook.Program()) })
		switch {
		case err != nil:
			found.Add(agent.Problem, "hooks", err.Error(), "correct the file; until then Claude Code ignores it")
		case read.HooksOff:
			found.Add(agent.Problem, "hooks", "disableAllHooks is set in "+path, "remove that setting")
		case len(read.Hooks) == 0:
			continue
		case hasPlugin:
			found.Add(agent.Problem, "hooks", "both the plugin and "+path+" have them, so the agent gets each guide twice", again+" --uninstall`")
		case gone >= 0:
			found.Add(agent.Problem, "hooks", path+" names "+read.Hooks[gone].Program()+", which cannot be run", again+"`")
		case len(missing) > 0:
			found.Add(agent.Problem, "hooks", path+" lacks "+strings.Join(missing, ", "), again+"`")
		case waitsForSnapshot(read.Hooks):
			found.Add(agent.Warning, "hooks", "those in "+path+" work, but give no guide after a compaction that was not announced", again+"`")
		default:
			found.Add(agent.OK, "hooks", fmt.Sprintf("%d in %s", len(read.Hooks), path), "")
		}
		wired = true
	}
	switch {
	case hasPlugin && !settings.IsRunnable("backtrail"):
		found.Add(agent.Problem, "plugin", "it is enabled, but backtrail is not on PATH", "run `make install`, and add its bin folder to PATH")
	case hasPlugin:
		found.Add(agent.OK, "plugin", "it provides the hooks and the MCP server", "")
	case !wired:
		found.Add(agent.Problem, "hooks", agent.NoHooks, "run `backtrail init`")
	}
}

func checkServer(found *agent.Findings, setup Setup) {
	registered := setup.HasPlugin()
	for _, scope := range scopes {
		server := setup.Server(scope)
		switch again := "run `backtrail init --scope " + string(scope); {
		case server == nil:
			continue
		case setup.HasPlugin():
			found.Add(agent.Problem, "MCP server", "both the plugin and the "+string(scope)+" scope have it", again+" --uninstall`")
		case !settings.IsRunnable(server.Command):
			found.Add(agent.Problem, "MCP server", "the "+string(scope)+" scope names "+server.Command+", which cannot be run", again+"`")
		default:
			found.Add(agent.OK, "MCP server", "registered in the "+string(scope)+" scope", "")
		}
		registered = true
	}
	if !registered {
		found.Add(agent.Warning, "MCP server", "not registered, so the agent can search only through its shell", "run `backtrail init` with claude on PATH")
	}
}
