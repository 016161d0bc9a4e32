package main

import (
	"errors"

	"github.com/backtrail-dev/backtrail/internal/proxy"
)

type proxyCmd struct {
	Command []string `arg:"" passthrough:"partial" help:"The command and its arguments."`
}

func (proxyCmd) Help() string {
	return "The guide shows the last run as a hint of what was being debugged. Output that goes straight to a terminal is not recorded.\n\n" +
		"Example:\n\n  backtrail proxy go test ./..."
}

func (c *proxyCmd) Run(e *env) error {
	if c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	if len(c.Command) == 0 {
		return errors.New("there is no command to run; write it like: backtrail proxy go test")
	}
	result, err := proxy.Run(c.Command)
	proxy.Record(e.ctx, e.config, c.Command, result)
	report(err)
	result.Exit()
	return nil
}
