package opencode

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/hint"
)

//go:embed plugin.js
var pluginTemplate string

const (
	commandLine = "const COMMAND = "
	signature   = "// Written by `backtrail init`"
)

func plugin(command []string) string {
	return strings.Replace(pluginTemplate, commandLine+"[]", commandLine+string(agent.Encode(command, "")), 1)
}

type server struct {
	Type    string   `json:"type"`
	Command []string `json:"command"`
}

// paths returns where a scope's plugin and settings are.
func paths(site agent.Site, scope agent.Scope) (pluginPath, configPath string, err error) {
	dir, err := folder("XDG_CONFIG_HOME", ".config")
	plugins := dir
	if scope == agent.Project {
		dir, plugins, err = site.Root, filepath.Join(site.Root, ".opencode"), nil
	}
	configPath = filepath.Join(dir, "opencode.json")
	if _, err := os.Stat(configPath + "c"); err == nil {
		configPath += "c"
	}
	return filepath.Join(plugins, "plugins", "backtrail.js"), configPath, err
}

// IsInstalled implements [agent.Adapter].
func (Adapter) IsInstalled(site agent.Site) bool {
	dir, _ := folder("XDG_CONFIG_HOME", ".config")
	project, _, _ := paths(site, agent.Project)
	return settings.IsInstalled("opencode", dir) || settings.NamesUs(project)
}

// Wire implements [agent.Adapter].
func (a Adapter) Wire(_ context.Context, site agent.Site, w agent.Wiring) ([]string, error) {
	if w.Scope == agent.Local {
		return agent.NoLocalScope(a.Title()), nil
	}
	pluginPath, configPath, err := paths(site, w.Scope)
	if err != nil {
		return nil, err
	}
	var wanted string
	var entry *server
	if !w.Uninstall {
		wanted, entry = plugin(w.HookLine(a.Name())), &server{"local", w.ServerLine()}
	}
	present, pluginErr := readPlugin(pluginPath)
	f, err := settings.Read(configPath, settings.Loose)
	if err == nil {
		err = settings.SetServer(f, "mcp", entry)
	}
	if err := errors.Join(pluginErr, err); err != nil {
		return nil, hint.With(err, "nothing was changed for OpenCode; correct the file and run this again")
	}
	switch {
	case w.DryRun || present == wanted:
	case w.Uninstall:
		err = os.Remove(pluginPath)
	default:
		err = settings.Write(pluginPath, []byte(wanted))
	}
	if err != nil {
		return nil, err
	}
	done, err := f.Commit(w, "the MCP server")
	if err != nil {
		return nil, err
	}
	return []string{w.Say(present != wanted, "the plugin", filepath.Dir(pluginPath)), done}, nil
}

// readPlugin returns "" if there is none.
func readPlugin(path string) (string, error) {
	text, err := os.ReadFile(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", nil
	case err == nil && !strings.Contains(string(text), signature):
		return "", fmt.Errorf("%s was not written by backtrail; rename it", path)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err
}

// Check implements [agent.Adapter].
func (a Adapter) Check(site agent.Site) []agent.Finding {
	return settings.CheckScopes(a.Name(), func(found *agent.Findings, scope agent.Scope, again string) (hasHooks, hasServer bool) {
		pluginPath, configPath, err := paths(site, scope)
		if err != nil {
			return false, false
		}
		text, _ := readPlugin(pluginPath)
		_, line, _ := strings.Cut(text, commandLine)
		line, _, _ = strings.Cut(line, "\n")
		switch command := agent.Decode[[]string]([]byte(line)); {
		case text == "":
		case len(command) == 0 || text != plugin(command):
			found.Add(agent.Warning, "hooks", pluginPath+" is not the plugin of this version", again)
		case !settings.IsRunnable(command[0]):
			found.Add(agent.Problem, "hooks", pluginPath+" names "+command[0]+", which cannot be run", again)
		default:
			found.Add(agent.OK, "hooks", "the plugin is "+pluginPath, "")
		}
		f, err := settings.Read(configPath, settings.Loose)
		if err != nil {
			found.Add(agent.Problem, "MCP server", err.Error(), "correct the file")
			return text != "", false
		}
		config := settings.Content[struct {
			Servers map[string]server `json:"mcp"`
		}](f)
		return text != "", settings.CheckServer(found, configPath, append(config.Servers[settings.Name].Command, "")[0], again)
	})
}
