package main

import (
	"github.com/alecthomas/kong"
	completion "github.com/jotaen/kong-completion"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCmd) Help() string {
	return "Examples, for your shell's start-up file:\n\n  source <(backtrail completion bash)\n  source <(backtrail completion zsh)\n  backtrail completion fish | source"
}

func (c *completionCmd) Run(ctx *kong.Context) error {
	return (&completion.Completion{Shell: c.Shell, Code: true}).Run(ctx)
}
