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
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
)

type cli struct {
	DB      string           `help:"The store (default: $$BACKTRAIL_DB, else backtrail/history.db in your data folder)." placeholder:"FILE"`
	Version kong.VersionFlag `help:"Print the version."`

	Init       initCmd       `cmd:"" group:"Set up:" help:"Wire backtrail into ${clients}."`
	Import     importCmd     `cmd:"" group:"Set up:" help:"Bring in past sessions, exports and other tools' history."`
	Doctor     doctorCmd     `cmd:"" group:"Set up:" help:"Say what is wrong and how to fix it."`
	Completion completionCmd `cmd:"" group:"Set up:" help:"Print the shell code for tab completion."`

	Search  searchCmd  `cmd:"" group:"Ask the history:" help:"Search history and fetched documents."`
	Why     whyCmd     `cmd:"" group:"Ask the history:" help:"Find the conversation behind a line, a file or a commit."`
	Log     logCmd     `cmd:"" group:"Ask the history:" help:"List the work that was done, by day and branch."`
	Web     webCmd     `cmd:"" group:"Ask the history:" help:"See it all in a browser."`
	Show    showCmd    `cmd:"" group:"Ask the history:" help:"Print whole rows, and what happened around them."`
	Session sessionCmd `cmd:"" group:"Ask the history:" help:"List and read sessions, and print or store their guides."`

	Note  noteCmd  `cmd:"" group:"Add to it:" help:"Store a fact or decision."`
	Fetch fetchCmd `cmd:"" group:"Add to it:" help:"Index web pages, sites, PDFs and local documents."`
	Proxy proxyCmd `cmd:"" group:"Add to it:" help:"Run a command untouched, and record it."`

	Sync   syncCmd   `cmd:"" group:"Share it:" help:"Exchange this project's memory over git remotes."`
	Export exportCmd `cmd:"" group:"Share it:" help:"Write history as JSON Lines."`

	Stats   statsCmd   `cmd:"" group:"Control what is kept:" help:"Say what is stored."`
	Forget  forgetCmd  `cmd:"" group:"Control what is kept:" help:"Remove rows for good."`
	Prune   pruneCmd   `cmd:"" group:"Control what is kept:" help:"Drop old activity and shrink the store."`
	Disable disableCmd `cmd:"" group:"Control what is kept:" help:"Stop recording in this project and below its folder."`
	Enable  enableCmd  `cmd:"" group:"Control what is kept:" help:"Record in this project again."`

	Hook hookCmd `cmd:"" group:"Run by your agent:" help:"Record the hook event on stdin."`
	MCP  mcpCmd  `cmd:"" group:"Run by your agent:" name:"mcp" help:"Serve the agent over MCP on stdio."`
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
