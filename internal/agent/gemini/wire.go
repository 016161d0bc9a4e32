package gemini

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

var events = []string{"BeforeAgent", "BeforeModel", "AfterTool", "AfterAgent"}

type server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func settingsPath(site agent.Site, scope agent.Scope) (string, error) {
	if scope == agent.Project {
		return filepath.Join(site.Root, ".gemini", "settings.json"), nil
	}
	dir, err := home()
	return filepath.Join(dir, "settings.json"), err
}

// IsInstalled implements [agent.Adapter].
func (Adapter) IsInstalled(site agent.Site) bool {
	dir, _ := home()
	project, _ := settingsPath(site, agent.Project)
	return settings.IsInstalled("gemini", dir) || settings.NamesUs(project)
}

// Wire implements [agent.Adapter].
func (a Adapter) Wire(_ context.Context, site agent.Site, w agent.Wiring) ([]string, error) {
	if w.Scope == agent.Local {
		return agent.NoLocalScope(a.Title()), nil
	}
	path, err := settingsPath(site, w.Scope)
	if err != nil {
		return nil, err
	}
	var hooks []settings.Hook
	var entry *server
	if !w.Uninstall {
		hooks = settings.OnEach(events, shell.Join(w.HookLine(a.Name())...)+settings.NeverFails)
		entry = &server{w.Program[0], w.ServerLine()[1:]}
	}
	f, err := settings.Read(path, settings.Loose)
	if err == nil {
		err = errors.Join(f.SetHooks(hooks, site.Binary), settings.SetServer(f, "mcpServers", entry))
	}
	if err != nil {
		return nil, hint.With(err, "nothing was changed for Gemini CLI; correct the file and run this again")
	}
	done, err := f.Commit(w, "the hooks and the MCP server")
	if err != nil {
		return nil, err
	}
	report := []string{done}
	if f.Changed() && !w.Uninstall {
		report = append(report, "Gemini CLI runs them only in folders that you trust. It asks when it first starts in one.")
	}
	if w.Scope == agent.Project && !w.Uninstall {
		report = append(report, "Gemini CLI reads this scope only when it is started in "+site.Root+".")
	}
	return report, nil
}

// config is what doctor reads of the settings.
type config struct {
	Servers map[string]server `json:"mcpServers"`
	Hooks   struct {
		Enabled *bool `json:"enabled"`
	} `json:"hooksConfig"`
	Security struct {
		FolderTrust struct {
			Enabled *bool `json:"enabled"`
		} `json:"folderTrust"`
	} `json:"security"`
}

// Check implements [agent.Adapter].
func (a Adapter) Check(site agent.Site) []agent.Finding {
	isWired, asksForTrust := false, true
	user, _ := settingsPath(site, agent.User)
	found := settings.CheckScopes(a.Name(), func(found *agent.Findings, scope agent.Scope, again string) (hasHooks, hasServer bool) {
		path, err := settingsPath(site, scope)
		if err != nil || scope == agent.Project && path == user {
			return false, false
		}
		hasHooks = len(settings.CheckHooks(found, path, settings.Loose, events, site.Binary, again)) > 0
		isWired = isWired || hasHooks
		f, err := settings.Read(path, settings.Loose)
		if err != nil {
			return false, false
		}
		c := settings.Content[config](f)
		if on := c.Hooks.Enabled; on != nil && !*on {
			found.Add(agent.Problem, "hooks", "hooksConfig.enabled is false in "+path, "remove that setting")
		}
		if on := c.Security.FolderTrust.Enabled; on != nil && scope == agent.User {
			asksForTrust = *on
		}
		return hasHooks, settings.CheckServer(found, path, c.Servers[settings.Name].Command, again)
	})
	if isWired && asksForTrust && !isTrusted(site.Root) {
		found.Add(agent.Warning, "trust", "Gemini CLI runs no hook in "+site.Root+" until you trust that folder", "start gemini there and answer its question")
	}
	return found
}

// isTrusted applies the nearest of the user's answers to a folder.
func isTrusted(dir string) (trusted bool) {
	if forced := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); forced != "" {
		return forced == "true"
	}
	folder, _ := home()
	f, err := settings.Read(filepath.Join(folder, "trustedFolders.json"), settings.Loose)
	if err != nil {
		return false
	}
	nearest := -1
	for path, answer := range settings.Content[map[string]string](f) {
		covered := path
		if answer == "TRUST_PARENT" {
			covered = filepath.Dir(path)
		}
		if strings.HasPrefix(dir+"/", strings.TrimSuffix(covered, "/")+"/") && len(path) > nearest {
			nearest, trusted = len(path), answer != "DO_NOT_TRUST"
		}
	}
	return trusted
}
