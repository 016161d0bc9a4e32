package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/claude"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// An InitRequest says how to wire backtrail into the client.
type InitRequest struct {
	Scope                         string
	NoBriefing, DryRun, Uninstall bool
}

func (c Config) setup(ctx context.Context) (claude.Setup, error) {
	return claude.NewSetup(c.Locate(ctx).Root, filepath.Base(os.Args[0]))
}

// Init adds or removes backtrail's hooks and MCP server, and returns what it did, line by line.
func Init(ctx context.Context, config Config, request InitRequest) (report []string, err error) {
	setup, err := config.setup(ctx)
	if err != nil {
		return nil, err
	}
	scope := claude.Scope(request.Scope)
	var hooks []claude.Hook
	var server *claude.Server
	if !request.Uninstall {
		if setup.HasPlugin() {
			return []string{"The backtrail plugin is enabled, and already provides the hooks and the MCP server. Nothing was changed.",
				"To use init instead, first run: claude plugin uninstall backtrail"}, nil
		}
		program, err := config.program(scope)
		if err != nil {
			return nil, err
		}
		hooks, server = claude.Hooks(program, !request.NoBriefing), claude.NewServer(program)
	}
	// A dry run of both first, so that a bad file leaves the other one alone too.
	_, hooksErr := setup.SetHooks(scope, hooks, true)
	if _, serverErr := setup.SetServer(ctx, scope, server, true); hooksErr != nil || serverErr != nil {
		return nil, hinted(errors.Join(hooksErr, serverErr), "nothing was changed; correct the file and run this again")
	}
	changed, err := setup.SetHooks(scope, hooks, request.DryRun)
	if err != nil {
		return nil, err
	}
	report = append(report, request.say(changed, "the hooks", setup.SettingsPath(scope)))
	for _, hook := range hooks {
		if changed {
			report = append(report, fmt.Sprintf("  %-28s %s", plain.Line(hook.Event+" "+hook.Matcher), hook.Command))
		}
	}
	change, err := setup.SetServer(ctx, scope, server, request.DryRun)
	switch {
	case err != nil:
		return report, hinted(err, "the hooks are in place; run that command yourself to finish")
	case len(change.Manual) > 0:
		report = append(report, "claude is not on PATH, so the MCP server was left as it is. To finish, run:")
		for _, command := range change.Manual {
			report = append(report, "  "+command)
		}
	default:
		report = append(report, request.say(change.Changed, "the MCP server", "the "+request.Scope+" scope"))
	}
	if request.Uninstall {
		return report, nil
	}
	if scope == claude.Project {
		report = append(report, "Claude Code reads this scope's hooks only when it is started in "+setup.Root+".")
	}
	return append(report, "To make your past sessions searchable, run: backtrail import"), nil
}

func (r InitRequest) say(changed bool, what, where string) string {
	switch {
	case !changed && r.Uninstall:
		return fmt.Sprintf("Nothing to remove: %s does not have %s.", where, what)
	case !changed:
		return fmt.Sprintf("Nothing to change: %s already has %s.", where, what)
	case r.Uninstall && r.DryRun:
		return fmt.Sprintf("Would remove %s from %s.", what, where)
	case r.Uninstall:
		return fmt.Sprintf("Removed %s from %s.", what, where)
	case r.DryRun:
		return fmt.Sprintf("Would add %s to %s.", what, where)
	}
	return fmt.Sprintf("Added %s to %s.", what, where)
}

// program returns the words by which the client should run this binary.
func (c Config) program(scope claude.Scope) ([]string, error) {
	// Hooks are silent, so a binary that cannot open a store must say so now.
	if err := index.Supported(); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// The name on PATH may be a link that outlives an upgrade. A team's shared file gets the bare name.
	if onPath, err := exec.LookPath("backtrail"); err == nil && isSameFile(onPath, self) {
		if self = c.absolute(onPath); scope == claude.Project {
			self = "backtrail"
		}
	}
	if c.Store != "" {
		return []string{self, "--db", c.absolute(c.Store)}, nil
	}
	return []string{self}, nil
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
