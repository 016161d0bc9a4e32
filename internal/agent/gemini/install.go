package gemini

import (
	"os"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

var events = []string{"BeforeAgent", "BeforeModel", "AfterTool", "AfterAgent"}

func installation() agent.Installation {
	return agent.Installation{
		Program: "gemini",
		Home:    home,
		Scopes:  []agent.Scope{agent.User, agent.Project},
		Parts: func(target agent.Target, scope agent.Scope, home string) []agent.Part {
			path := settingsPath(target, scope, home)
			return []agent.Part{
				settings.HookFile{Path: path, Dialect: settings.Loose, Client: name, Hooks: settings.OnEach(events...), NeverFails: true},
				settings.Servers(path),
			}
		},
		AfterChange:     "Gemini CLI runs them only in folders that you trust. It asks when it first starts in one.",
		NeedsRootLaunch: true,
		Check:           checkSwitches,
	}
}

func settingsPath(target agent.Target, scope agent.Scope, home string) string {
	if scope == agent.Project {
		return paths.Join(target.Root, ".gemini", "settings.json")
	}
	return paths.Join(home, "settings.json")
}

// A toggle is on unless it says otherwise.
type toggle struct {
	Enabled *bool `json:"enabled"`
}

func (t toggle) isOn() bool { return t.Enabled == nil || *t.Enabled }

// switches are the settings that can keep hooks from running.
type switches struct {
	Hooks    toggle `json:"hooksConfig"`
	Security struct {
		FolderTrust toggle `json:"folderTrust"`
	} `json:"security"`
}

// switchesIn returns the defaults for a file that cannot be read, which has a finding of its own.
func switchesIn(path string) switches {
	f, err := settings.Read(path, settings.Loose)
	if err != nil {
		return switches{}
	}
	return settings.Content[switches](f)
}

func checkSwitches(found *agent.Findings, target agent.Target, home string, hasHooks bool) {
	user := settingsPath(target, agent.User, home)
	for _, path := range slices.Compact([]string{user, settingsPath(target, agent.Project, home)}) {
		if !switchesIn(path).Hooks.isOn() {
			found.Add(agent.Problem, agent.HooksSubject, "hooksConfig.enabled is false in "+path, "remove that setting")
		}
	}
	if hasHooks && switchesIn(user).Security.FolderTrust.isOn() && !isTrusted(target.Root, home) {
		detail := "Gemini CLI runs no hook in " + target.Root + " until you trust that folder"
		found.Add(agent.Warning, "trust", detail, "start gemini there and answer its question")
	}
}

// isTrusted applies the nearest of the user's answers to a folder.
func isTrusted(dir, home string) (trusted bool) {
	if forced := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); forced != "" {
		return forced == "true"
	}
	f, err := settings.Read(paths.Join(home, "trustedFolders.json"), settings.Loose)
	if err != nil {
		return false
	}
	nearest := -1
	for path, answer := range settings.Content[map[string]string](f) {
		covered := path
		if answer == "TRUST_PARENT" {
			covered = paths.Dir(path)
		}
		if paths.IsWithin(dir+"/", covered) && len(path) > nearest {
			nearest, trusted = len(path), answer != "DO_NOT_TRUST"
		}
	}
	return trusted
}
