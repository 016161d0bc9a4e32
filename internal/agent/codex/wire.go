package codex

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

var events = []string{"SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SubagentStop", "PreCompact"}

const howToTrust = "start codex and accept them at \"Hooks need review\", or later with /hooks"

// folder returns where a scope's settings are.
func folder(site agent.Site, scope agent.Scope) (string, error) {
	if scope == agent.Project {
		return filepath.Join(site.Root, ".codex"), nil
	}
	return home()
}

// IsInstalled implements [agent.Adapter].
func (Adapter) IsInstalled(site agent.Site) bool {
	dir, _ := home()
	return settings.IsInstalled("codex", dir) || settings.NamesUs(filepath.Join(site.Root, ".codex", "hooks.json"))
}

// Wire implements [agent.Adapter].
func (a Adapter) Wire(_ context.Context, site agent.Site, w agent.Wiring) ([]string, error) {
	if w.Scope == agent.Local {
		return agent.NoLocalScope(a.Title()), nil
	}
	dir, err := folder(site, w.Scope)
	if err != nil {
		return nil, err
	}
	var hooks []settings.Hook
	var server []string
	if !w.Uninstall {
		hooks, server = settings.OnEach(events, shell.Join(w.HookLine(a.Name())...)), w.ServerLine()
	}
	f, hooksErr := settings.Read(filepath.Join(dir, "hooks.json"), settings.Strict)
	if hooksErr == nil {
		// The user's trust in another tool's hook is tied to its position.
		f.KeepsPlaces = true
		hooksErr = f.SetHooks(hooks, site.Binary)
	}
	configPath := filepath.Join(dir, "config.toml")
	config, isChanged, configErr := withServer(configPath, server)
	if err := errors.Join(hooksErr, configErr); err != nil {
		return nil, hint.With(err, "nothing was changed for Codex; correct the file and run this again")
	}
	done, err := f.Commit(w, "the hooks")
	if err == nil && isChanged && !w.DryRun {
		err = settings.Write(configPath, config)
	}
	if err != nil {
		return nil, err
	}
	report := []string{done, w.Say(isChanged, "the MCP server", configPath)}
	if f.Changed() && !w.Uninstall {
		report = append(report, "Codex runs no hook until you trust it: "+howToTrust+".")
	}
	return report, nil
}

// Check implements [agent.Adapter].
func (a Adapter) Check(site agent.Site) []agent.Finding {
	var ours []settings.Hook
	user, _ := home()
	found := settings.CheckScopes(a.Name(), func(found *agent.Findings, scope agent.Scope, again string) (hasHooks, hasServer bool) {
		dir, err := folder(site, scope)
		if err != nil || scope == agent.Project && dir == user {
			return false, false
		}
		hooks := settings.CheckHooks(found, filepath.Join(dir, "hooks.json"), settings.Strict, events, site.Binary, again)
		ours = append(ours, hooks...)
		path := filepath.Join(dir, "config.toml")
		_, line, err := readConfig(path)
		if err != nil {
			found.Add(agent.Problem, "MCP server", err.Error(), "correct the file")
		}
		return len(hooks) > 0, settings.CheckServer(found, path, append(line, "")[0], again)
	})
	if len(ours) == 0 {
		return found
	}
	switch trusted, err := countTrusted(site.Root, ours); {
	case err != nil:
		found.Add(agent.Warning, "trust", "could not ask codex whether you trust the hooks: "+err.Error(), "if you have not, "+howToTrust)
	case trusted < len(ours):
		found.Add(agent.Problem, "trust", "Codex does not run the hooks, because they or this project are not trusted, or hooks are turned off", howToTrust)
	default:
		found.Add(agent.OK, "trust", "you have accepted the hooks", "")
	}
	return found
}
