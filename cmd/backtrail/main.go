// Reading the limits of its container would cost each hook a fiftieth of its time.
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0

// Command backtrail gives a coding agent its place back.
package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/alecthomas/kong"
	completion "github.com/jotaen/kong-completion"

	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// cli holds the flags that every command has.
type cli struct {
	DB      string           `help:"The store (default: $$BACKTRAIL_DB, else backtrail/history.db in your data folder)." placeholder:"FILE"`
	Version kong.VersionFlag `help:"Print the version."`
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	e := &env{ctx: workspace.Interactive(context.Background()), config: workspace.Config{LaunchDir: clients.LaunchDir()}}
	defer e.leave()
	if command, ok := parseHookLine(args, &e.config); ok {
		return report(command.Run(e))
	}
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(len(args), 1):], "--help")
	}
	var grammar cli
	parser := newParser(&grammar, args)
	if os.Getenv("COMP_LINE") != "" {
		completion.Register(parser, completion.WithPredictors(predictors(e.ctx)))
	}
	parsed, err := parser.Parse(escapeExclusions(args))
	var usage *kong.ParseError
	if errors.As(err, &usage) {
		command := "backtrail"
		if selected := usage.Context.Selected(); selected != nil {
			command += " " + selected.Path()
		}
		// Never 2, which the client takes as an order to block.
		report(err)
		if command == "backtrail search" && strings.HasPrefix(err.Error(), "unknown flag") {
			warn("hint: to search for a word that begins with two dashes, put -- before the words")
		}
		warn("hint: see `%s --help`", command)
		return 1
	}
	e.config.Store = grammar.DB
	if err == nil {
		err = parsed.Run(e)
	}
	return report(err)
}

func newParser(grammar *cli, args []string) *kong.Kong {
	return kong.Must(grammar, append(commandsFor(args),
		kong.Name("backtrail"),
		kong.Description("backtrail gives a coding agent its place back. Start with: backtrail init"),
		kong.Vars{
			"version": versionLine(), "clients": clients.Titles(), "agents": strings.Join(clients.Names(), ", "),
			"usual": clients.All()[0].Title,
		},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)...)
}
