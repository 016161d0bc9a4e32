package opencode

import (
	_ "embed"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

func installation() agent.Installation {
	return agent.Installation{
		Program: "opencode",
		Home:    func() (string, error) { return folder("XDG_CONFIG_HOME", ".config") },
		Scopes:  []agent.Scope{agent.User, agent.Project},
		Parts:   parts,
	}
}

func parts(target agent.Target, scope agent.Scope, home string) []agent.Part {
	config, plugins := paths.Join(home, "opencode.json"), paths.Join(home, "plugins")
	if scope == agent.Project {
		config, plugins = paths.Join(target.Root, "opencode.json"), paths.Join(target.Root, ".opencode", "plugins")
	}
	if paths.Exists(config + "c") {
		config += "c"
	}
	return []agent.Part{
		settings.ScriptFile{Path: paths.Join(plugins, "backtrail.js"), Noun: "plugin", Client: name, Template: plugin},
		settings.ServerFile[server]{Path: config, Dialect: settings.Loose, List: "mcp", NewEntry: newServer},
	}
}

type server struct {
	Type    string   `json:"type"`
	Command []string `json:"command"`
}

func newServer(command []string) server { return server{"local", command} }

func (s server) Words() []string { return s.Command }

//go:embed plugin.js
var plugin string
