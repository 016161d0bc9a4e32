package install

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// TargetOf returns the project of the working folder, as a place to install in.
func TargetOf(ctx context.Context, config workspace.Config) agent.Target {
	checkout := config.Locate(ctx)
	repo := git.Repo{Root: checkout.Root, GitDir: checkout.GitDir}
	return agent.Target{Root: repo.Root, Main: repo.MainWorktree(), Binary: filepath.Base(os.Args[0]), IsWindows: runtime.GOOS == "windows"}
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
	_, err := exec.LookPath(settings.Expanded(program))
	// A $ may also be part of a folder's name.
	_, asWritten := exec.LookPath(program)
	return err == nil || asWritten == nil
}
