package agent

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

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

// A Namer is a [TranscriptReader] whose client keeps the names that users give sessions outside their transcripts.
type Namer interface {
	// NameOf returns the name of the session in the file at a path, or "".
	NameOf(path, session string) string
}

// An Unpacker is a [TranscriptReader] whose client also keeps history in some other form than plain JSON Lines.
type Unpacker interface {
	// IsPacked recognises such a file by its path, and by its first bytes as text if they are given.
	IsPacked(path string, head []byte) bool
	// Unpack gives each transcript in it. path is empty for a pipe.
	Unpack(ctx context.Context, path string, content io.Reader, visit func(Packed) error) error
}

// A Packed is one transcript in such a file.
type Packed struct {
	// Name distinguishes it from the file's others, and Revision changes whenever it does. Both are empty if the file has only one.
	Name, Revision string
	// Lines returns it as JSON Lines that the reader recognises.
	Lines func() (io.Reader, error)
}

// A Transcript turns the records of one file into the events that hooks would have sent, and those that they miss.
type Transcript interface {
	// Read takes one record.
	Read(record []byte) (Result, error)
	// End returns the items that were still waiting for a later record.
	End() []Item
	// State returns what a later reader needs to go on from the next record, or nil
	// while something is half read. It is stored as JSON, so it holds nothing that anyone said.
	State() any
}

// A Result is what came of reading a record.
type Result struct {
	// Items are those that are now whole. A tool call, for one, waits for its result. They are valid until the next call.
	Items []Item
	Verdict
	// ClientVersion is that of the client that wrote the record, if the file says.
	ClientVersion string
}

// A Verdict accounts for a record. With the zero value, it was used.
type Verdict struct {
	// IsSkipped is set for a kind that holds nothing to store, or that repeats another record.
	IsSkipped bool
	// Unread names a kind that the reader does not know, or of which it cannot store everything.
	Unread string
}

// The verdicts that need no name.
var (
	Used    = Verdict{}
	Skipped = Verdict{IsSkipped: true}
)

// SkippedIfKnown returns the verdict on a record that the reader has no use for. known lists such kinds, with white space between.
// family is what the client calls such records.
func SkippedIfKnown(family, kind, known string) Verdict {
	if kind != "" && slices.Contains(strings.Fields(known), kind) {
		return Skipped
	}
	return Verdict{Unread: fmt.Sprintf("unknown %s %q", family, kind)}
}

// Lacks returns the verdict on a record of a known kind that is without a field that the reader needs.
func Lacks(kind, field string) Verdict {
	return Verdict{Unread: fmt.Sprintf("%s without %q", kind, field)}
}

// An Item is an event, or something else that a transcript says. Its session, folder and time are always set where known.
type Item struct {
	capture.Event
	// Begins is set at each message that is neither the agent's nor a tool's result.
	Begins *Beginning
	// CopiedFrom names the session that wrote this part, if the client copied it here for a fork.
	CopiedFrom string
	// FormerSession is the session that an earlier release took this subagent for.
	FormerSession string
	// About holds what was learned of the session: its title or its pull request.
	About index.Session
	// Usage has the tokens of a request to a model, if its ID is set. The event gives it its session and time.
	Usage index.Usage
	// Interrupts is set where the user has stopped the agent. If the next thing is a prompt, that says why.
	Interrupts bool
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
