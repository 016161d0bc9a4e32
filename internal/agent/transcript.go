package agent

import (
	"context"
	"io"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// A TranscriptReader knows the files in which a client keeps its sessions.
type TranscriptReader interface {
	// Locations returns the folders and files that have them on this machine. They need not exist.
	Locations() ([]string, error)
	// Recognises reports whether a line is from one of them.
	Recognises(line []byte) bool
	// Open starts on a file, or goes on from what [Transcript.State] returned, as JSON.
	Open(path string, state []byte) Transcript
	// Version is raised when the reader learns to read more, so that files that an older one read are read again.
	Version() int
}

// An Unpacker is a [TranscriptReader] whose client also keeps history in some other form than plain JSON Lines.
type Unpacker interface {
	// IsPacked recognises such a file by its name, or by its first bytes if they are given.
	IsPacked(name string, head []byte) bool
	// Unpack gives each transcript in it as JSON Lines that the reader recognises.
	Unpack(ctx context.Context, path string, visit func(lines io.Reader) error) error
}

// A Transcript turns the lines of one file into the events that hooks would have sent, and those that they miss.
type Transcript interface {
	// Read takes one line, and returns the items that are now whole. A tool call, for one, waits for its result.
	// The items are valid until the next call.
	Read(line []byte) ([]Item, error)
	// End returns the items that were still waiting for a later line.
	End() []Item
	// State returns what a later reader needs to go on from the next line, or nil
	// while something is half read. It is stored as JSON, so it holds nothing that anyone said.
	State() any
}

// An Item is an event, or something else that a transcript says. Its session, folder and time are always set where known.
type Item struct {
	capture.Event
	// Begins is set at each message that is neither the agent's nor a tool's result.
	Begins *Beginning
	// CopiedFrom names the session that wrote this part, if the client copied it here for a fork.
	CopiedFrom string
	// About holds what was learned of the session: its title or its pull request.
	About index.Session
}

// A Beginning places a message in the tree of a conversation.
type Beginning struct {
	// Record is the message's id. A fork's copy has the same one.
	Record string
	// Follows is set for a prompt: the ids of its parent record, and of that one's parents back to the agent's last message.
	// Two prompts that follow one record are a rewind.
	Follows []string
	// DeletesUndone is set if the client deletes the turns that the user takes back.
	DeletesUndone bool
}
