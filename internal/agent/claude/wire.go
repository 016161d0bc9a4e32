package claude

import (
	"context"
	"errors"
	"fmt"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// Wire implements [agent.Adapter].
func (Adapter) Wire(ctx context.Context, site agent.Site, w agent.Wiring) (report []string, err error) {
	setup, err := NewSetup(site)
	if err != nil {
		return nil, err
	}
	var hooks []settings.Hook
	var server *Server
	if !w.Uninstall {
		if setup.HasPlugin() {
			return []string{"The backtrail plugin is enabled, and already provides the hooks and the MCP server. Nothing was changed.",
				"To use init instead, first run: claude plugin uninstall backtrail"}, nil
		}
		hooks, server = Hooks(w.Program, w.Briefing), NewServer(w.Program)
	}
	// A dry run of both first, so that a bad file leaves the other one alone too.
	_, hooksErr := setup.SetHooks(w.Scope, hooks, true)
	_, serverErr := setup.SetServer(ctx, w.Scope, server, true)
	if err := errors.Join(hooksErr, serverErr); err != nil {
		return nil, hint.With(err, "nothing was changed; correct the file and run this again")
	}

	changed, err := setup.SetHooks(w.Scope, hooks, w.DryRun)
	if err != nil {
		return nil, err
	}
	report = append(report, w.Say(changed, "the hooks", setup.SettingsPath(w.Scope)))
	for _, hook := range hooks {
		if changed {
			report = append(report, fmt.Sprintf("  %-28s %s", plain.Line(hook.Event+" "+hook.Matcher), hook.Command))
		}
	}
	if own, ok := setup.alone(); ok && w.Scope == agent.Local {
		// Hooks that were put in this worktree's own file would outlast an uninstall.
		if changed, err := own.SetHooks(w.Scope, nil, w.DryRun); err != nil {
			return report, err
		} else if changed {
			report = append(report, agent.Wiring{Uninstall: true, DryRun: w.DryRun}.Say(true, "the hooks", own.SettingsPath(w.Scope)))
		}
	}

	change, err := setup.SetServer(ctx, w.Scope, server, w.DryRun)
	switch {
	case err != nil:
		return report, hint.With(err, "the hooks are in place; run that command yourself to finish")
	case len(change.Manual) > 0:
		report = append(report, "claude is not on PATH, so the MCP server was left as it is. To finish, run:")
		for _, command := range change.Manual {
			report = append(report, "  "+command)
		}
	default:
		report = append(report, w.Say(change.Changed, "the MCP server", "the "+string(w.Scope)+" scope"))
	}
	if w.Scope == agent.Project && !w.Uninstall {
		report = append(report, "Claude Code reads this scope's hooks only when it is started in "+setup.Root+".")
	}
	return report, nil
}
