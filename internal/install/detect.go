package install

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// TargetOf returns the project of the working folder, as a place to install in.
func TargetOf(ctx context.Context, config workspace.Config) agent.Target {
	checkout := config.Locate(ctx)
	repo := git.Repo{Root: checkout.Root, GitDir: checkout.GitDir}
	return agent.Target{Root: repo.Root, Main: repo.MainWorktree(), Binary: filepath.Base(os.Args[0])}
}

// defaultClients returns the first client, and each other that is in use.
func defaultClients(target agent.Target) (chosen []*agent.Client) {
	for i, client := range clients.All() {
		if i == 0 || isInUse(client, target) {
			chosen = append(chosen, client)
		}
	}
	return chosen
}

// isInUse reports whether a client's program or settings are on this machine, or the project has backtrail installed for it.
func isInUse(client *agent.Client, target agent.Target) bool {
	setup := client.Installation
	home, err := setup.Home()
	if isRunnable(setup.Program) || err == nil && paths.Exists(home) {
		return true
	}
	return slices.ContainsFunc(setup.Parts(target, agent.Project, home), func(part agent.Part) bool {
		return len(part.Inspect(target).Programs) > 0
	})
}

func hasPlugin(client *agent.Client, target agent.Target, home string) bool {
	plugin := client.Installation.Plugin
	return plugin != nil && plugin.IsEnabled(target, home)
}

func isRunnable(program string) bool {
	// A hook's command may use what only the client's shell expands.
	_, err := exec.LookPath(os.ExpandEnv(strings.Replace(program, "~/", "$HOME/", 1)))
	return err == nil
}

// program returns the words by which a client should run this binary.
func program(config workspace.Config, scope agent.Scope) ([]string, error) {
	// Hooks are silent, so a binary that cannot open a store must say so now.
	if err := index.Supported(); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find this program: %w", err)
	}
	// The name on PATH may be a link that outlives an upgrade. A team's shared file gets the bare name.
	if onPath, err := exec.LookPath("backtrail"); err == nil && isSameFile(onPath, self) {
		self = config.Absolute(onPath)
		if scope == agent.Project {
			self = "backtrail"
		}
	}
	if config.Store != "" {
		return []string{self, "--db", config.Absolute(config.Store)}, nil
	}
	return []string{self}, nil
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
