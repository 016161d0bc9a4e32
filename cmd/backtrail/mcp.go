package main

import (
	"os"
	"os/signal"

	"github.com/backtrail-dev/backtrail/internal/mcp"
)

type mcpCmd struct {
	AllowPrivate bool `help:"Let the agent fetch loopback and private addresses."`
}

func (mcpCmd) Help() string {
	return "Its tools are search, show, why, sessions, session, note, fetch and guide. backtrail init registers it with your agent.\n\nExample:\n\n  backtrail mcp"
}

func (c *mcpCmd) Run(e *env) error {
	// The client stops its servers with SIGINT, which is no failure.
	ctx, stop := signal.NotifyContext(e.ctx, os.Interrupt)
	defer stop()
	err := mcp.Serve(ctx, mcp.Options{Config: e.config, Version: version, AllowPrivate: c.AllowPrivate})
	if ctx.Err() != nil {
		return nil
	}
	return err
}
