// Package agent is the seam between backtrail and the coding agents that it serves.
// Each of them is a [Client], defined in a package of its own. Nothing outside that package knows its payloads, transcripts or settings.
package agent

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

	Hooks        HookReader
	Transcripts  TranscriptReader
	Installation Installation
}
