package main

import "github.com/backtrail-dev/backtrail/internal/app/setup"

type initCmd struct {
	Agents     []string `name:"agent" enum:"${agents}" help:"Wire only this client: ${agents}. Repeatable (default: Claude Code, and each other one that is installed)." placeholder:"NAME"`
	Scope      string   `enum:"user,project,local" default:"user" help:"Which settings to edit: user (all projects), project (shared with the team) or local."`
	NoBriefing bool     `help:"Do not brief new sessions on earlier work."`
	DryRun     bool     `help:"Say what would change, and change nothing."`
	Uninstall  bool     `help:"Remove backtrail's hooks and MCP server. History stays."`
}

func (initCmd) Help() string {
	return "It adds hooks and an MCP server, and leaves your other settings as they are.\n\nExample:\n\n  backtrail init --agent codex"
}

func (c *initCmd) Run(e *env) error {
	lines, err := setup.Init(e.ctx, e.config, setup.InitRequest(*c))
	for _, line := range lines {
		say("%s", line)
	}
	return err
}
