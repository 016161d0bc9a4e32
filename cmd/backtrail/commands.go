package main

import (
	"slices"

	"github.com/alecthomas/kong"
)

// A listing is a command as the help lists it.
type listing struct {
	group, name string
	// flags points to the struct that kong fills and runs.
	flags any
	help  string
}

func listings() []listing {
	const (
		setUp   = "Set up:"
		ask     = "Ask the history:"
		add     = "Add to it:"
		share   = "Share it:"
		control = "Control what is kept:"
		agent   = "Run by your agent:"
	)
	return []listing{
		{setUp, "init", &initCmd{}, "Install backtrail's hooks and MCP server in ${clients}."},
		{setUp, "import", &importCmd{}, "Bring in past sessions, exports and other tools' history."},
		{setUp, "doctor", &doctorCmd{}, "Say what is wrong and how to fix it."},
		{setUp, "completion", &completionCmd{}, "Print the shell code for tab completion."},
		{ask, "search", &searchCmd{}, "Search history and fetched documents."},
		{ask, "why", &whyCmd{}, "Find the conversation behind a line, a file or a commit."},
		{ask, "log", &logCmd{}, "List the work that was done, by day and branch."},
		{ask, "pr", &prCmd{}, "Say what was asked for a pull request, what was kept, and what it cost."},
		{ask, "usage", &usageCmd{}, "Count tokens and their list price."},
		{ask, "corrections", &correctionsCmd{}, "List what you said when you refused or interrupted the agent."},
		{ask, "open", &openCmd{}, "Pick a session, and start its client on it."},
		{ask, "web", &webCmd{}, "See it all in a browser."},
		{ask, "show", &showCmd{}, "Print whole rows, and with --around those next to them."},
		{ask, "session", &sessionCmd{}, "List and read sessions, and print or store their guides."},
		{add, "note", &noteCmd{}, "Store a fact or decision."},
		{add, "fetch", &fetchCmd{}, "Index web pages, sites, PDFs and local documents."},
		{add, "proxy", &proxyCmd{}, "Run a command untouched, and record it."},
		{share, "sync", &syncCmd{}, "Exchange this project's memory over git remotes."},
		{share, "export", &exportCmd{}, "Write history as JSON Lines."},
		{control, "stats", &statsCmd{}, "Say what is stored."},
		{control, "forget", &forgetCmd{}, "Remove rows for good."},
		{control, "prune", &pruneCmd{}, "Drop old activity and shrink the store."},
		{control, "disable", &disableCmd{}, "Stop recording in this project and below its folder."},
		{control, "enable", &enableCmd{}, "Record in this project again."},
		{agent, "hook", &hookCmd{}, "Record the hook event on stdin."},
		{agent, "mcp", &mcpCmd{}, "Serve the agent over MCP on stdio."},
	}
}

// commandsFor returns the grammar that some arguments need. All of it takes two milliseconds to build, and one command far less.
func commandsFor(args []string) (options []kong.Option) {
	all := listings()
	if at := slices.IndexFunc(all, func(l listing) bool { return len(args) > 0 && l.name == args[0] }); at >= 0 {
		all = all[at : at+1]
	}
	for _, l := range all {
		options = append(options, kong.DynamicCommand(l.name, l.help, l.group, l.flags))
	}
	return options
}
