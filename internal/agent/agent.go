// Package agent is the seam between backtrail and the coding agents that it
// serves. Each client has an [Adapter] in a package of its own, and nothing
// outside that package knows the client's payloads, transcripts or settings.
package agent

import (
	"context"
	"errors"
	"time"

	"github.com/backtrail-dev/backtrail/internal/capture"
)

// An Adapter speaks for one client.
type Adapter interface {
	// Name is the client's name in rows and flags, and Title its name for people.
	Name() string
	Title() string

	// ReadHook reads a hook's payload. It returns [ErrNotMine] for another client's.
	ReadHook(payload []byte, now time.Time) (Hook, error)
	// Tell returns the hook output that passes text on to the model, within the client's limit.
	Tell(hook Hook, text string) string
	// LaunchDir returns the folder in which the client was started, if this process is its child.
	LaunchDir() string

	// Resume returns the client's command to go on with a session.
	Resume(session string) []string

	// History returns the folders in which the client keeps its transcripts.
	History() ([]string, error)
	// Recognises reports whether a line is from one of the client's transcripts.
	Recognises(line []byte) bool
	// Transcript returns a reader that starts a file, or goes on from what [Transcript.State] returned, as JSON.
	Transcript(state []byte) Transcript
	// Version rises when transcripts that were read before would now give more.
	Version() int

	// Wire installs or removes backtrail's hooks and MCP server, and returns what it did, line by line.
	Wire(ctx context.Context, site Site, wiring Wiring) (report []string, err error)
	// Check says what is right and wrong with the wiring.
	Check(site Site) []Finding
}

// ErrNotMine is an adapter's answer to another client's payload.
var ErrNotMine = errors.New("the hook payload is of no known client")

// A Hook is one call from a client.
type Hook struct {
	// Name is the client's own name for the occasion.
	Name string
	// Transcript is the session's file, which may not exist yet.
	Transcript string
	// Event is what the call reports. Its session and folder are set even if there is nothing to store.
	capture.Event
}
