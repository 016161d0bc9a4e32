package claude

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
)

// A Setup is the client's configuration as seen from one project.
type Setup struct {
	agent.Site
	configDir string
	stateFile string
}

// NewSetup finds the client's configuration, honouring CLAUDE_CONFIG_DIR.
func NewSetup(site agent.Site) (Setup, error) {
	dir := os.Getenv("CLAUDE_CONFIG_DIR")
	home, err := os.UserHomeDir()
	if dir == "" && err != nil {
		return Setup{}, errors.New("cannot find Claude Code's settings; set HOME or CLAUDE_CONFIG_DIR")
	}
	return Setup{site, cmp.Or(dir, filepath.Join(home, ".claude")), filepath.Join(cmp.Or(dir, home), ".claude.json")}, nil
}

// SettingsPath returns a scope's settings file.
func (s Setup) SettingsPath(scope agent.Scope) string {
	switch scope {
	case agent.Project:
		return filepath.Join(s.Root, ".claude", "settings.json")
	case agent.Local:
		// The main worktree's file holds for all of them. A bare repository is no place for one.
		if _, err := os.Stat(filepath.Join(s.Main, ".git")); err == nil {
			return filepath.Join(s.Main, ".claude", "settings.local.json")
		}
		return filepath.Join(s.Root, ".claude", "settings.local.json")
	default:
		return filepath.Join(s.configDir, "settings.json")
	}
}

// alone returns the setup of a linked worktree by itself, whose local settings the client reads as well.
// It reports false if those are no file of their own.
func (s Setup) alone() (Setup, bool) {
	own := s
	own.Main = s.Root
	return own, own.SettingsPath(agent.Local) != s.SettingsPath(agent.Local)
}

// Settings are what one scope says that concerns backtrail.
type Settings struct {
	Hooks []settings.Hook
	// Plugin is nil if the scope does not mention backtrail's plugin.
	Plugin   *bool
	HooksOff bool
}

// Read returns a scope's settings.
func (s Setup) Read(scope agent.Scope) (Settings, error) {
	f, err := settings.Read(s.SettingsPath(scope), settings.Strict)
	if err != nil {
		return Settings{}, err
	}
	return s.settingsIn(f), nil
}

func (s Setup) settingsIn(f *settings.File) (found Settings) {
	all := settings.Content[struct {
		Plugins  map[string]bool `json:"enabledPlugins"`
		HooksOff bool            `json:"disableAllHooks"`
	}](f)
	for name, enabled := range all.Plugins {
		if strings.HasPrefix(name, serverName+"@") && (found.Plugin == nil || enabled) {
			found.Plugin = &enabled
		}
	}
	found.Hooks, found.HooksOff = f.Hooks(s.Binary), all.HooksOff
	return found
}

// HasPlugin reports whether backtrail's plugin is on. The narrowest scope that mentions it decides.
func (s Setup) HasPlugin() bool {
	for _, scope := range []agent.Scope{agent.Local, agent.Project, agent.User} {
		if read, _ := s.Read(scope); read.Plugin != nil {
			return *read.Plugin
		}
	}
	return false
}

// SetHooks makes hooks the only ones of ours in a scope, and leaves all else as
// it is. It reports whether the file changed, or with dryRun, would change.
func (s Setup) SetHooks(scope agent.Scope, hooks []settings.Hook, dryRun bool) (changed bool, err error) {
	f, err := settings.Read(s.SettingsPath(scope), settings.Strict)
	if err != nil {
		return false, err
	}
	if err := f.SetHooks(hooks, s.Binary); err != nil {
		return false, err
	}
	if !f.Changed() || dryRun {
		return f.Changed(), nil
	}
	return true, f.Save()
}
