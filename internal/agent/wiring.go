package agent

import (
	"fmt"
	"slices"
)

// A Site is where wiring is installed or checked.
type Site struct {
	// Root is the top of the worktree.
	Root string
	// Main is the worktree, or the bare repository, that a linked worktree belongs to. Elsewhere it is Root.
	Main string
	// Binary is the name of backtrail's file, which a user may have changed.
	Binary string
}

// A Scope says who gets the wiring.
type Scope string

// The scopes, from the widest to the narrowest.
const (
	User    Scope = "user"    // this user, in every project
	Project Scope = "project" // everyone who clones the project
	Local   Scope = "local"   // this user, in this project
)

// Wiring says what to install.
type Wiring struct {
	Scope Scope
	// Program is the words that run backtrail: the binary and its global flags.
	Program                     []string
	Briefing, DryRun, Uninstall bool
}

// Say words one change to a client's settings.
func (w Wiring) Say(changed bool, what, where string) string {
	switch {
	case !changed && w.Uninstall:
		return fmt.Sprintf("Nothing to remove: %s does not have %s.", where, what)
	case !changed:
		return fmt.Sprintf("Nothing to change: %s already has %s.", where, what)
	case w.Uninstall && w.DryRun:
		return fmt.Sprintf("Would remove %s from %s.", what, where)
	case w.Uninstall:
		return fmt.Sprintf("Removed %s from %s.", what, where)
	case w.DryRun:
		return fmt.Sprintf("Would add %s to %s.", what, where)
	}
	return fmt.Sprintf("Added %s to %s.", what, where)
}

// The levels of a finding. Only a problem makes doctor fail.
const (
	OK      = "ok"
	Warning = "warning"
	Problem = "problem"
)

// A Finding is the result of one check.
type Finding struct{ Level, Subject, Detail, Fix string }

// Findings collect the results of checks.
type Findings []Finding

// Add appends a finding.
func (f *Findings) Add(level, subject, detail, fix string) {
	*f = append(*f, Finding{level, subject, detail, fix})
}

// NoHooks is the detail of the finding that a client has none of backtrail's hooks.
const NoHooks = "none are installed, so nothing is recorded"

// HookLine returns the words of the one command that all of a client's hooks run.
func (w Wiring) HookLine(client string) []string {
	line := slices.Concat(w.Program, []string{"hook", "--client", client})
	if !w.Briefing {
		line = append(line, "--no-briefing")
	}
	return line
}

// ServerLine returns the words that run the MCP server.
func (w Wiring) ServerLine() []string { return slices.Concat(w.Program, []string{"mcp"}) }

// NoLocalScope is what a client says that has only the user's settings and the project's shared ones.
func NoLocalScope(title string) []string {
	return []string{title + " has no local scope, so it was left as it is. Use --scope user or --scope project for it."}
}
