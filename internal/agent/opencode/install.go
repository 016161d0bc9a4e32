package opencode

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"strings"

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
		pluginFile{paths.Join(plugins, "backtrail.js")},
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
var pluginTemplate string

const (
	commandLine = "const COMMAND = "
	signature   = "// Written by `backtrail init`"
)

// plugin returns the text of the plugin that runs a command for each event.
func plugin(command []string) string {
	return strings.Replace(pluginTemplate, commandLine+"[]", commandLine+string(agent.Encode(command, "")), 1)
}

// A pluginFile is an [agent.Part]: the script that stands in for hooks.
type pluginFile struct{ path string }

// read returns "" if there is no such file.
func (p pluginFile) read() (string, error) {
	text, err := os.ReadFile(p.path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case !strings.Contains(string(text), signature):
		return "", fmt.Errorf("%s was not written by backtrail; rename it", p.path)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n"), nil
}

func (p pluginFile) Apply(_ context.Context, request agent.Request) (agent.Change, error) {
	change := agent.Change{What: "the plugin", Where: paths.Dir(p.path)}
	present, err := p.read()
	if err != nil {
		return change, err
	}
	wanted := ""
	if !request.Uninstall {
		wanted = plugin(request.HookCommand(name))
	}
	change.IsNeeded = present != wanted
	switch {
	case request.DryRun || !change.IsNeeded:
		return change, nil
	case request.Uninstall:
		return change, os.Remove(p.path)
	}
	return change, settings.Write(p.path, []byte(wanted))
}

func (p pluginFile) Inspect(agent.Target) agent.Status {
	status := agent.Status{Subject: agent.HooksSubject, Where: p.path, Summary: "the plugin is " + p.path}
	// Another program's file of that name is no fault of the installation.
	text, _ := p.read()
	if text == "" {
		return status
	}
	_, line, _ := strings.Cut(text, commandLine)
	line, _, _ = strings.Cut(line, "\n")
	command := agent.Decode[[]string]([]byte(line))
	status.Programs = append(command, settings.Name)[:1]
	if text != plugin(command) {
		status.Warning = "is not the plugin of this version"
	}
	return status
}
