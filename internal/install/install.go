// Package install wires backtrail into the clients.
package install

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// An InitRequest says how to wire backtrail into the clients.
type InitRequest struct {
	// Agents names them. None means the usual one and each other that is installed.
	Agents                        []string
	Scope                         string
	NoBriefing, DryRun, Uninstall bool
}

// Init adds or removes backtrail's hooks and MCP server, and returns what it did, line by line.
func Init(ctx context.Context, config workspace.Config, request InitRequest) (report []string, err error) {
	wiring := agent.Wiring{Scope: agent.Scope(request.Scope), Briefing: !request.NoBriefing, DryRun: request.DryRun, Uninstall: request.Uninstall}
	if !request.Uninstall {
		wiring.Program, err = program(config, wiring.Scope)
		if err != nil {
			return nil, err
		}
	}
	// One client's broken file does not keep the others from being wired.
	var problems error
	for _, adapter := range request.adapters(config.Site(ctx)) {
		done, err := adapter.Wire(ctx, config.Site(ctx), wiring)
		report, problems = append(report, done...), errors.Join(problems, err)
	}
	return report, problems
}

func (r InitRequest) adapters(site agent.Site) []agent.Adapter {
	if len(r.Agents) == 0 {
		return clients.InUse(site)
	}
	return slices.DeleteFunc(clients.All(), func(adapter agent.Adapter) bool { return !slices.Contains(r.Agents, adapter.Name()) })
}

// program returns the words by which the client should run this binary.
func program(c workspace.Config, scope agent.Scope) ([]string, error) {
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
		self = c.Absolute(onPath)
		if scope == agent.Project {
			self = "backtrail"
		}
	}
	if c.Store != "" {
		return []string{self, "--db", c.Absolute(c.Store)}, nil
	}
	return []string{self}, nil
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
