package codex

import (
	"slices"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

const howToTrust = `start codex and accept them at "Hooks need review", or later with /hooks`

func installation() agent.Installation {
	return agent.Installation{
		Program: "codex",
		Home:    home,
		Scopes:  []agent.Scope{agent.User, agent.Project},
		Parts: func(target agent.Target, scope agent.Scope, home string) []agent.Part {
			folder := settingsFolder(target, scope, home)
			return []agent.Part{hookFile(folder), serverTable{paths.Join(folder, "config.toml")}}
		},
		AfterChange: "Codex runs no hook until you trust it: " + howToTrust + ".",
		Check:       checkTrust,
	}
}

func settingsFolder(target agent.Target, scope agent.Scope, home string) string {
	if scope == agent.Project {
		return paths.Join(target.Root, ".codex")
	}
	return home
}

func hookFile(folder string) settings.HookFile {
	return settings.HookFile{
		Path:   paths.Join(folder, "hooks.json"),
		Client: name,
		Hooks:  settings.OnEach("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SubagentStop", "PreCompact"),
		// The user's trust in another tool's hook is tied to its position.
		KeepsPositions: true,
	}
}

func checkTrust(found *agent.Findings, target agent.Target, home string, hasHooks bool) {
	if !hasHooks {
		return
	}
	var ours []settings.Hook
	for _, folder := range slices.Compact([]string{home, settingsFolder(target, agent.Project, home)}) {
		// A file that cannot be read has a finding of its own.
		hooks, _ := hookFile(folder).Installed(target)
		ours = append(ours, hooks...)
	}
	switch trusted, err := countTrusted(target.Root, ours); {
	case err != nil:
		found.Add(agent.Warning, "trust", "could not ask codex whether you trust the hooks: "+err.Error(), "if you have not, "+howToTrust)
	case trusted < len(ours):
		found.Add(agent.Problem, "trust", "Codex does not run the hooks, because they or this project are not trusted, or hooks are turned off", howToTrust)
	default:
		found.Add(agent.OK, "trust", "you have accepted the hooks", "")
	}
}
