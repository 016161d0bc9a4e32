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
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
)

type cli struct {
	DB      string           `help:"The store (default: $$BACKTRAIL_DB, else backtrail/history.db in your data folder)." placeholder:"FILE"`
	Version kong.VersionFlag `help:"Print the version."`

	Init    initCmd    `cmd:"" help:"Wire backtrail into ${clients}."`
	Search  searchCmd  `cmd:"" help:"Search history and fetched documents."`
	Show    showCmd    `cmd:"" help:"Print whole rows, and what happened around them."`
	Why     whyCmd     `cmd:"" help:"Find the conversation behind a line, a file or a commit."`
	Log     logCmd     `cmd:"" help:"List the work that was done, by day and branch."`
	Web     webCmd     `cmd:"" help:"See the history in a browser."`
	Note    noteCmd    `cmd:"" help:"Store a fact or decision."`
	Session sessionCmd `cmd:"" help:"List and read sessions, and print or store their guides."`
	Fetch   fetchCmd   `cmd:"" help:"Index web pages and local documents."`
	Proxy   proxyCmd   `cmd:"" help:"Run a command untouched, and record it."`
	Import  importCmd  `cmd:"" help:"Bring in past transcripts, exports and other tools' history."`
	Export  exportCmd  `cmd:"" help:"Write history as JSON Lines."`
	Sync    syncCmd    `cmd:"" help:"Exchange this project's memory over git remotes."`
	Forget  forgetCmd  `cmd:"" help:"Remove rows for good."`
	Prune   pruneCmd   `cmd:"" help:"Drop old activity and shrink the store."`
	Disable disableCmd `cmd:"" help:"Stop recording in this project and below its folder."`
	Enable  enableCmd  `cmd:"" help:"Record in this project again."`
	Doctor  doctorCmd  `cmd:"" help:"Say what is wrong and how to fix it."`
	Stats   statsCmd   `cmd:"" help:"Say what is stored."`
	Hook    hookCmd    `cmd:"" help:"Record the hook event on stdin."`
	MCP     mcpCmd     `cmd:"" name:"mcp" help:"Serve the agent over MCP on stdio."`

	Completion completionCmd `cmd:"" help:"Print the shell code for tab completion."`
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	e := &env{ctx: workspace.ForPerson(context.Background())}
	defer e.leave()
	if command, ok := parseHookLine(args, &e.config); ok {
		return report(command.Run(e))
	}
	var grammar cli
	parser := kong.Must(&grammar, kong.Name("backtrail"), kong.Vars{"version": versionLine(), "clients": clients.Titles(), "agents": strings.Join(clients.Names(), ",")},
		kong.Description("backtrail gives a coding agent its place back. Start with: backtrail init"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	if os.Getenv("COMP_LINE") != "" {
		completion.Register(parser)
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := parser.Parse(freeExclusions(args))
	var usage *kong.ParseError
	if errors.As(err, &usage) {
		command := "backtrail"
		if selected := usage.Context.Selected(); selected != nil {
			command += " " + selected.Path()
		}
		// Never 2, which the client takes as an order to block.
		report(err)
		warn("hint: see `%s --help`", command)
		return 1
	}
	e.config = (workspace.Config{Store: grammar.DB})
	if err == nil {
		err = parsed.Run(e)
	}
	return report(err)
}
