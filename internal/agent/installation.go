package agent

import (
	"context"
	"slices"
)

// An Installation says what init puts where for one client. The install package applies it and checks it.
type Installation struct {
	// Program is the name of the client's binary, and Home finds its settings folder. Either shows that the client is in use.
	Program string
	Home    func() (string, error)
	// Scopes are those that the client has.
	Scopes []Scope
	// Parts returns what goes into a scope. home is what Home returned.
	Parts func(target Target, scope Scope, home string) []Part

	// AfterChange is what the user must know once something has been installed.
	AfterChange string
	// NeedsRootLaunch is set if the client reads the project's scope only when it is started at the top of the worktree.
	NeedsRootLaunch bool
	// MergesScopes is set if the client runs a hook once even when two scopes have it.
	MergesScopes bool
	// Plugin is set if backtrail can also be installed through the client's own plugin system.
	Plugin *Plugin
	// Check adds the findings that only this client has, such as whether it trusts the hooks. It may be nil.
	Check func(found *Findings, target Target, home string, hasHooks bool)
}

// A Plugin provides both the hooks and the MCP server, in place of init.
type Plugin struct {
	IsEnabled func(target Target, home string) bool
	// Uninstall is the client's command to remove it.
	Uninstall string
}

// A Target is the project in which backtrail is installed or checked.
type Target struct {
	// Root is the top of the worktree.
	Root string
	// Main is the worktree, or the bare repository, that a linked worktree belongs to. Elsewhere it is Root.
	Main string
	// Binary is the name of backtrail's file, which a user may have changed.
	Binary string
	// IsWindows is set where no client runs a hook in a POSIX shell.
	IsWindows bool
}

// A Scope says who gets the installation.
type Scope string

// The scopes, from the widest to the narrowest.
const (
	User    Scope = "user"    // this user, in every project
	Project Scope = "project" // everyone who clones the project
	Local   Scope = "local"   // this user, in this project
)

// A Part is one entry in a client's settings: its hooks, or its MCP server. The settings package has the usual kinds.
type Part interface {
	// Apply installs or removes the part.
	Apply(ctx context.Context, request Request) (Change, error)
	// Inspect says what is installed now.
	Inspect(target Target) Status
}

// A Request says what to do with a part.
type Request struct {
	Target
	// Program is the words that run backtrail: the binary and its global flags.
	Program                     []string
	Briefing, DryRun, Uninstall bool
}

// Command returns the words that run backtrail with some arguments.
func (r Request) Command(args ...string) []string { return slices.Concat(r.Program, args) }

// HookCommand returns the words of the one command that all of a client's hooks run.
func (r Request) HookCommand(client string) []string {
	if r.Briefing {
		return r.Command("hook", "--client", client)
	}
	return r.Command("hook", "--client", client, "--no-briefing")
}

// A Change is what applying a part did, or would do in a dry run.
type Change struct {
	// What and Where complete a sentence such as "Added the hooks to FILE".
	What, Where string
	// IsNeeded is false if the part was as requested already.
	IsNeeded bool
	// IsCleanup is set for a part that is removed even by an install. It is mentioned only if that was needed.
	IsCleanup bool
	// Details are the lines that were added.
	Details []string
	// Left are the hooks that were not removed, because they also run commands of the user's own.
	Left []string
	// Manual are the commands that the user must run, because the client's program is not on PATH.
	Manual []string
}

// The subjects of a [Status].
const (
	HooksSubject  = "hooks"
	ServerSubject = "MCP server"
)

// A Status is what is installed of a part.
type Status struct {
	Subject, Where string
	// Err is set if its file cannot be read.
	Err error
	// Programs are the binaries that it runs. There are none if it is not installed.
	Programs []string
	// Problem says why it does not work, and Warning how it falls short. Both follow Where in a sentence.
	Problem, Warning string
	// Summary describes it if it is sound.
	Summary string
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
