package agent

import (
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// A Transcript turns the lines of one file into the events that hooks would have sent, and those that they miss.
type Transcript interface {
	// Read returns what a line completes. The items are valid until the next call.
	Read(line []byte) ([]Item, error)
	// End returns what the end of the file completes.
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
	// Follows is set for a prompt: the records that lead to it from the agent's last message.
	// Two prompts that follow one record are a rewind.
	Follows []string
	// IsPruned is set if the client deletes the turns that the user takes back.
	IsPruned bool
}
