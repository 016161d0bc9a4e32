// Package agent is the seam between backtrail and the coding agents that it
// serves. Each client has an [Adapter] in a package of its own, and nothing
// outside that package knows the client's payloads, transcripts or settings.
package agent

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/internal/capture"
)

// An Adapter speaks for one client.
type Adapter interface {
	// Name is the client's name in rows and flags, and Title its name for people.
	Name() string
	Title() string

	// Claims says from a payload's top-level fields whether it is this client's.
	Claims(fields Fields) Claim
	// ReadHook reads a hook's payload.
	ReadHook(payload []byte, now time.Time) (Hook, error)
	// Tell returns the hook output that passes text on to the model, within the client's limit.
	Tell(hook Hook, text string) string
	// LaunchDir returns the folder in which the client was started, if this process is its child.
	LaunchDir() string

	// Resume returns the client's command to go on with a session.
	Resume(session string) []string

	// History returns the folders and files in which the client keeps its transcripts.
	History() ([]string, error)
	// Recognises reports whether a line is from one of the client's transcripts.
	Recognises(line []byte) bool
	// Transcript returns a reader that starts a file, or goes on from what [Transcript.State] returned, as JSON.
	Transcript(path string, state []byte) Transcript
	// Version rises when transcripts that were read before would now give more.
	Version() int

	// IsInstalled reports whether there is any sign of the client on this machine, or of backtrail's wiring for it in the project.
	IsInstalled(site Site) bool
	// Wire installs or removes backtrail's hooks and MCP server, and returns what it did, line by line.
	Wire(ctx context.Context, site Site, wiring Wiring) (report []string, err error)
	// Check says what is right and wrong with the wiring.
	Check(site Site) []Finding
}

// An Unpacker is an adapter whose client keeps history in some other form than plain JSON Lines.
type Unpacker interface {
	// IsPacked tells such a file by its name, or by its first bytes if they are given.
	IsPacked(name string, head []byte) bool
	// Unpack gives each transcript in it as JSON Lines that the adapter recognises.
	Unpack(ctx context.Context, path string, visit func(lines io.Reader) error) error
}

// Fields are the members of a payload.
type Fields map[string]json.RawMessage

// Has reports whether a payload has any of the fields.
func (f Fields) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return f[name] != nil })
}

// A Claim says how sure an adapter is that a payload is its client's.
type Claim int

// The claims, from the weakest.
const (
	NotMine Claim = iota
	IfNamed       // it could be, and is if the hook line says so
	Likely        // it is, unless the hook line names another that it could be
	Mine
)

// A Hook is one call from a client.
type Hook struct {
	// Name is the client's own name for the occasion.
	Name string
	// Transcript is the session's file, which may not exist yet.
	Transcript string
	// Event is what the call reports. Its session and folder are set even if there is nothing to store.
	capture.Event
	// Earlier are events that the same call reports first.
	Earlier []capture.Event
	Wants
	// MaxBytes is the most that the client passes on, if it counts in bytes.
	MaxBytes int
	// Request is what the adapter needs of the payload to answer it.
	Request json.RawMessage
}

// Wants are what a hook asks for besides being recorded. They serve a client whose hooks all run one command.
type Wants struct {
	// Briefs asks for the briefing, if the session is new. Compacts asks for a snapshot.
	Briefs, Compacts bool
	// IsGuideDue is set if the hook can pass a guide on. It is given the mark that it last returned for this session.
	IsGuideDue func(mark string) (isDue bool, next string)
	// IsPolled is set if the client announces no compaction, so that hook after hook must look for one.
	IsPolled bool
}

// Asks reports whether anything is wanted.
func (w Wants) Asks() bool { return w.Briefs || w.Compacts || w.IsGuideDue != nil }
