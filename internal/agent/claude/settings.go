package claude

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/backtrail-dev/backtrail/internal/agent"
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
	Hooks []Hook
	// Plugin is nil if the scope does not mention backtrail's plugin.
	Plugin   *bool
	HooksOff bool
}

// Read returns a scope's settings.
func (s Setup) Read(scope agent.Scope) (Settings, error) {
	f, err := readJSONFile(s.SettingsPath(scope))
	if err != nil {
		return Settings{}, err
	}
	return s.settingsIn(f), nil
}

func (s Setup) settingsIn(f *jsonFile) (settings Settings) {
	all := decode[struct {
		Hooks    map[string][]hookGroup `json:"hooks"`
		Plugins  map[string]bool        `json:"enabledPlugins"`
		HooksOff bool                   `json:"disableAllHooks"`
	}](f.root.Pack())
	for event, groups := range all.Hooks {
		for _, group := range groups {
			for _, entry := range group.Hooks {
				if entry.Type == "command" && isOurs(entry.Command, s.Binary) {
					settings.Hooks = append(settings.Hooks, Hook{event, group.Matcher, entry.Command})
				}
			}
		}
	}
	for name, enabled := range all.Plugins {
		if strings.HasPrefix(name, serverName+"@") && (settings.Plugin == nil || enabled) {
			settings.Plugin = &enabled
		}
	}
	settings.HooksOff = all.HooksOff
	return settings
}

// HasPlugin reports whether backtrail's plugin is on. The narrowest scope that mentions it decides.
func (s Setup) HasPlugin() bool {
	for _, scope := range []agent.Scope{agent.Local, agent.Project, agent.User} {
		if settings, _ := s.Read(scope); settings.Plugin != nil {
			return *settings.Plugin
		}
	}
	return false
}

// SetHooks makes hooks the only ones of ours in a scope, and leaves all else as
// it is. It reports whether the file changed, or with dryRun, would change.
func (s Setup) SetHooks(scope agent.Scope, hooks []Hook, dryRun bool) (changed bool, err error) {
	f, err := readJSONFile(s.SettingsPath(scope))
	if err != nil {
		return false, err
	}
	s.removeHooks(f, hooks)
	present := s.settingsIn(f).Hooks
	for _, hook := range hooks {
		if slices.Contains(present, hook) {
			continue
		}
		events, err := container(f, f.object(), "hooks", &hujson.Object{}, 1)
		if err != nil {
			return false, err
		}
		groups, err := container(f, events, hook.Event, &hujson.Array{}, 2)
		if err != nil {
			return false, err
		}
		f.push(groups, encode(f, hook.group(), 3), 3)
	}
	if !f.changed() || dryRun {
		return f.changed(), nil
	}
	return true, f.save()
}

// removeHooks deletes our hooks other than keep, and whatever that leaves empty.
func (s Setup) removeHooks(f *jsonFile, keep []Hook) {
	emptiesGroup := func(event string, group hujson.Value) bool {
		object, ok := group.Value.(*hujson.Object)
		if !ok {
			return false
		}
		if member(object, "hooks") == nil {
			// A flat entry of ours never ran.
			return isOurs(decode[hookEntry](group.Pack()).Command, s.Binary)
		}
		entries, ok := member(object, "hooks").Value.(*hujson.Array)
		matcher := decode[hookGroup](group.Pack()).Matcher
		return ok && removeElements(entries, func(value hujson.Value) bool {
			entry := decode[hookEntry](value.Pack())
			return isOurs(entry.Command, s.Binary) && (entry.Type != "command" || !slices.Contains(keep, Hook{event, matcher, entry.Command}))
		})
	}
	removeMembers(f.object(), func(top hujson.ObjectMember) bool {
		events, ok := top.Value.Value.(*hujson.Object)
		return ok && memberName(top) == "hooks" && removeMembers(events, func(event hujson.ObjectMember) bool {
			groups, ok := event.Value.Value.(*hujson.Array)
			return ok && removeElements(groups, func(group hujson.Value) bool { return emptiesGroup(memberName(event), group) })
		}) && len(keep) == 0
	})
}
