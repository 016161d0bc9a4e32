// Package agent is the seam between backtrail and the coding agents that it serves.
// Each of them is a [Client], defined in a package of its own. Nothing outside that package knows its payloads, transcripts or settings.
package agent

import (
	"os"

	"github.com/backtrail-dev/backtrail/internal/paths"
)

// A Client is a coding agent's program, such as Claude Code.
type Client struct {
	// Name is for rows and flags, and Title for people.
	Name, Title string
	// Resume is the client's command to go on with a session, without the session's id at its end.
	Resume []string
	// Start is its command to begin a session on a terminal, without the first prompt at its end.
	Start []string
	// LaunchDirVariable names the environment variable in which the client gives its children the folder that it was started in.
	LaunchDirVariable string
	// RepeatsHooks is set if it also runs the hooks in another client's settings, so that each event can come twice.
	RepeatsHooks bool
	// IgnoresMatchers is set if it runs those whatever their conditions, so that they do not show whether a briefing is wanted.
	IgnoresMatchers bool
	// HasBareTranscripts is set if its transcripts lack the results of calls, and any time finer than a prompt's minute.
	HasBareTranscripts bool

	Hooks        HookReader
	Transcripts  TranscriptReader
	Installation Installation
}

// Folder returns the one that an environment variable names, or else the usual one below the home folder.
func Folder(variable, usual string) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return paths.Native(dir), nil
	}
	home, err := paths.Home()
	return paths.Join(home, usual), err
}
