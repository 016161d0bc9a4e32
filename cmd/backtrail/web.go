package main

import (
	"fmt"
	"math"
	"os"
	"os/signal"
	"syscall"

	"github.com/backtrail-dev/backtrail/internal/system"
	"github.com/backtrail-dev/backtrail/internal/web"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

type webCmd struct {
	Port   *int `help:"The port (default: 7457, or any that is free)." placeholder:"N"`
	NoOpen bool `help:"Only print the address."`
}

func (webCmd) Help() string {
	return "It listens on loopback only, and the address holds a key that is new at each start. Stop it with Ctrl-C.\n\nExample:\n\n  backtrail web"
}

func (c *webCmd) Validate() error {
	if c.Port != nil && (*c.Port < 0 || *c.Port > math.MaxUint16) {
		return fmt.Errorf("the port is %d, and must be from 0 to %d", *c.Port, math.MaxUint16)
	}
	return nil
}

func (c *webCmd) Run(e *env) error {
	// A store that cannot be opened is better reported here than on each page.
	if err := e.withClosing(func(*workspace.Workspace) error { return nil }); err != nil {
		return err
	}
	server, err := web.Listen(e.config, c.Port)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(e.ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	fmt.Println(server.Address())
	if !c.NoOpen {
		page, err := server.WriteOpener()
		defer os.Remove(page)
		go openBrowser(page, err)
	}
	return server.Serve(ctx)
}

func openBrowser(page string, err error) {
	if err == nil {
		err = system.OpenInBrowser(page)
	}
	if err != nil {
		warn("no browser could be started (%v), so open that address yourself", err)
	}
}
