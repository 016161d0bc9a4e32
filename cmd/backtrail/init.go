package main

import (
	"os"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/install"
)

type initCmd struct {
	Agents     []string `name:"agent" enum:"${agents}" help:"Set up only this client: ${agents}. Repeatable (default: ${usual}, and each other one that is installed)." placeholder:"NAME"`
	Scope      string   `enum:"user,project,local" default:"user" help:"Which settings to edit: user (all projects), project (shared with the team) or local."`
	NoBriefing bool     `help:"Do not brief new sessions on earlier work."`
	DryRun     bool     `help:"Say what would change, and change nothing."`
	Uninstall  bool     `help:"Remove backtrail's hooks and MCP server. History stays."`
	Import     *bool    `negatable:"" help:"Also bring in your past sessions (default: ask, on a terminal)."`
}

func (initCmd) Help() string {
	return "It adds hooks and an MCP server, and leaves your other settings as they are.\n\nExample:\n\n  backtrail init --agent " + clients.Names()[1]
}

func (c *initCmd) Run(e *env) error {
	lines, err := install.Run(e.ctx, e.config, install.Options{
		Agents: c.Agents, Scope: agent.Scope(c.Scope), NoBriefing: c.NoBriefing, DryRun: c.DryRun, Uninstall: c.Uninstall,
	})
	for _, line := range lines {
		say("%s", line)
	}
	switch {
	case err != nil || c.Uninstall:
		return err
	case !c.DryRun && c.wantsImport():
		if err = (&importCmd{}).Run(e); err == nil {
			say("Start a new session of your agent. In a project, try: backtrail log")
		}
		return err
	}
	say("To make your past sessions searchable, run: backtrail import")
	return nil
}

// wantsImport asks only where there is something to import, and someone to answer.
func (c *initCmd) wantsImport() bool {
	if c.Import != nil {
		return *c.Import
	}
	past, _ := importer.Locations()
	if len(past) == 0 || !isTerminal(os.Stdin) || !isTerminal(os.Stderr) {
		return false
	}
	answer, isGiven := ask("Import your past sessions now? They stay on this machine. [Y/n]")
	return isGiven && (answer == "" || isYes(answer))
}
