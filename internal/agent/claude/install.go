package claude

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

func installation() agent.Installation {
	return agent.Installation{
		Program:         "claude",
		Home:            home,
		Scopes:          scopes,
		Parts:           parts,
		NeedsRootLaunch: true,
		MergesScopes:    true,
		Plugin:          &agent.Plugin{IsEnabled: hasPlugin, Uninstall: "claude plugin uninstall backtrail"},
		Check:           checkHooksAreOn,
	}
}

var scopes = []agent.Scope{agent.User, agent.Project, agent.Local}

// hookSpecs is the one list of hooks. A test checks that the plugin has the same.
var hookSpecs = []settings.HookSpec{
	{Event: "UserPromptSubmit", Args: []string{"hook"}},
	{Event: "PostToolUse", Args: []string{"hook"}},
	{Event: "PostToolUseFailure", Args: []string{"hook"}},
	{Event: "Stop", Args: []string{"hook"}},
	{Event: "SubagentStop", Args: []string{"hook"}},
	{Event: "PostCompact", Args: []string{"hook"}},
	{Event: "PreCompact", Args: []string{"session", "snapshot"}},
	// Not every compaction is announced by a PreCompact, so its guide must not wait for a snapshot.
	{Event: "SessionStart", Matcher: "compact", Args: []string{"session", "resume"}},
	{Event: "SessionStart", Matcher: "resume", Args: []string{"session", "resume", "--if-snapshot"}},
	{Event: "SessionStart", Matcher: "startup|clear", Args: []string{"session", "resume"}, IsBriefing: true},
}

func home() (string, error) {
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		return dir, nil
	}
	dir, err := paths.Home()
	if err != nil {
		return "", errors.New("cannot find Claude Code's settings; set HOME or CLAUDE_CONFIG_DIR")
	}
	return paths.Join(dir, ".claude"), nil
}

func parts(target agent.Target, scope agent.Scope, home string) []agent.Part {
	hooks := settings.HookFile{Path: settingsPath(target, scope, home), Hooks: hookSpecs, TakesArgs: true}
	if scope == agent.Project {
		path := paths.Join(target.Root, ".mcp.json")
		return []agent.Part{hooks, settings.ServerFile[server]{Path: path, List: "mcpServers", KeepsList: true, NewEntry: newServer}}
	}
	registered := registeredServer{scope: scope, home: home}
	if own := localSettings(target.Root); scope == agent.Local && own != hooks.Path {
		// The client reads a linked worktree's own file too, so hooks in it would outlast an uninstall.
		return []agent.Part{hooks, settings.HookFile{Path: own, Hooks: hookSpecs, IsObsolete: true}, registered}
	}
	return []agent.Part{hooks, registered}
}

func settingsPath(target agent.Target, scope agent.Scope, home string) string {
	switch {
	case scope == agent.User:
		return paths.Join(home, "settings.json")
	case scope == agent.Project:
		return paths.Join(target.Root, ".claude", "settings.json")
	case paths.Exists(paths.Join(target.Main, ".git")):
		// The main worktree's file applies to all of them. A bare repository is no place for one.
		return localSettings(target.Main)
	}
	return localSettings(target.Root)
}

func localSettings(root string) string { return paths.Join(root, ".claude", "settings.local.json") }

// switches are the settings that turn things on and off.
type switches struct {
	Plugins  map[string]bool `json:"enabledPlugins"`
	HooksOff bool            `json:"disableAllHooks"`
}

// switchesIn returns none for a file that cannot be read, which the client ignores too.
func switchesIn(path string) switches {
	f, err := settings.Read(path, settings.Strict)
	if err != nil {
		return switches{}
	}
	return settings.Content[switches](f)
}

// hasPlugin lets the narrowest scope that mentions backtrail's plugin decide.
func hasPlugin(target agent.Target, home string) bool {
	for _, scope := range slices.Backward(scopes) {
		var states []bool
		for name, isEnabled := range switchesIn(settingsPath(target, scope, home)).Plugins {
			if strings.HasPrefix(name, settings.Name+"@") {
				states = append(states, isEnabled)
			}
		}
		if len(states) > 0 {
			return slices.Contains(states, true)
		}
	}
	return false
}

func checkHooksAreOn(found *agent.Findings, target agent.Target, home string, _ bool) {
	files := []string{localSettings(target.Root)}
	for _, scope := range scopes {
		files = append(files, settingsPath(target, scope, home))
	}
	slices.Sort(files)
	for _, path := range slices.Compact(files) {
		if switchesIn(path).HooksOff {
			found.Add(agent.Problem, agent.HooksSubject, "disableAllHooks is set in "+path, "remove that setting")
		}
	}
}
