package importer

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/state"
)

// headBytes is how much of a file's beginning distinguishes it from another at the same path.
const headBytes = 1024

// A cursor says how far a transcript has been read. Import and the hooks' catch-up share it. It is stored as JSON.
type cursor struct {
	// Size and Modified are the file's, and are stored only once it was read to its end. Head is a hash of its beginning.
	Size, Modified int64
	Head           string
	// Offset and Line are the last position at which nothing was half read, and Reader is the client reader's state there.
	Offset int64
	Line   int
	Reader json.RawMessage
	// Tail is a hash of the bytes before Offset. A client may cut the file's end off, and then write past it again.
	Tail string `json:",omitempty"`
	progress
	// Name is a hash of the session's name, if the client keeps that in another file.
	Name string `json:",omitempty"`
	// Unread counts the records up to the offset Counted that were not understood.
	Unread  []Unread `json:",omitempty"`
	Counted int64    `json:",omitempty"`

	// key is what it is stored under. It is empty for a source that gets no cursor, such as a pipe.
	// path is set if the transcript is a file of its own.
	key, path string
	// client is nil until a line has been recognised.
	client *agent.Client
}

// progress is what has been learned of a transcript up to a position in it.
type progress struct {
	Session, LaunchDir string
	// Branch is the last one that it named, and BranchRoot the checkout that was on it.
	Branch, BranchRoot string `json:",omitempty"`
	// Parent is the session that the file's first turns were copied from. IsOwn is set once a part of its own has been read.
	Parent   string    `json:",omitempty"`
	ForkedAt time.Time `json:",omitzero"`
	IsOwn    bool
	// IsInterrupted is set if the user had just stopped the agent.
	IsInterrupted bool `json:",omitempty"`
	// HasOtherSource is set within a turn of a bare transcript that hooks, or another file, have recorded too.
	HasOtherSource bool `json:",omitempty"`
	// IsLeftOut is set within a turn of which nothing is stored, and IsOffTurn if that is because recording was off.
	IsLeftOut, IsOffTurn bool `json:",omitempty"`
	// HasDisabled is set if any rows were left out because their project is off, and HasOffTime if because recording was.
	HasDisabled, HasOffTime bool `json:",omitempty"`
	// Began is the time of the first row that no hook had stamped.
	Began time.Time `json:",omitzero"`
	// Last is the time of the last row, and LastPrompt and LastReply of the last of those kinds.
	Last, LastPrompt, LastReply time.Time
}

// seek moves source, which buffers file, to where the last read stopped, and returns the cursor there.
// It starts over if the file was replaced, if its reader has a new version, or if mustReread says so.
func (r *run) seek(
	ctx context.Context, file *os.File, source *bufio.Reader, mustReread func(progress) bool,
) (start cursor, isUnchanged bool, err error) {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return cursor{}, false, err
	}
	head, _ := source.Peek(headBytes)
	start = cursor{Size: info.Size(), Modified: info.ModTime().UnixNano(), Head: index.Key(string(head)), path: r.realPath(file.Name())}
	start.key = start.path
	last, err := r.loadCursor(ctx, start.key)
	switch {
	case err != nil:
		return start, false, fromStore(err)
	case last.client == nil, last.Head != start.Head, mustReread(last.progress), last.isRenamed(start.path):
		return start, false, nil
	case last.Size == start.Size && last.Modified == start.Modified:
		return start, true, nil
	case last.Offset == 0, max(last.Size, last.Offset) >= start.Size:
		// A file that has changed without growing was rewritten.
		return start, false, nil
	case last.Tail != "" && last.Tail != hashBefore(start.path, last.Offset):
		return start, false, nil
	}
	if _, err := file.Seek(last.Offset, io.SeekStart); err != nil {
		return start, false, err
	}
	source.Reset(file)
	last.Size, last.Modified, last.key, last.path = start.Size, start.Modified, start.key, start.path
	return last, false, nil
}

// hashBefore returns a hash of the bytes that lead up to an offset in a file, or "".
func hashBefore(path string, offset int64) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	tail := make([]byte, min(offset, headBytes))
	if _, err := file.ReadAt(tail, offset-int64(len(tail))); err != nil {
		return ""
	}
	return index.Key(string(tail))
}

// nameOf returns the name that a client keeps for the session of the file at a path, or "".
func nameOf(client *agent.Client, path, session string) string {
	if namer, isNamer := client.Transcripts.(agent.Namer); isNamer && session != "" {
		return namer.NameOf(path, session)
	}
	return ""
}

// isRenamed reports whether the user has given the session another name, which leaves its file as it was.
func (c cursor) isRenamed(path string) bool {
	name := nameOf(c.client, path, c.Session)
	return name != "" && index.Key(name) != c.Name
}

// loadCursor returns one without a client if there is none that this version can go on from.
func (r *run) loadCursor(ctx context.Context, path string) (cursor, error) {
	stored, err := state.TranscriptAt(ctx, r.w.Index, path)
	if err != nil {
		return cursor{}, err
	}
	var last struct {
		cursor
		// Format 2 set HasGaps if it left out turns because recording was off.
		HasGaps bool
	}
	if json.Unmarshal(stored.Cursor, &last) != nil {
		return cursor{}, nil //nolint:nilerr // The file is read again.
	}
	if last.HasGaps {
		until := later(last.Last, time.Unix(0, last.Modified)).Add(time.Millisecond)
		return cursor{}, r.off.addUnknownPeriod(last.Session, until)
	}
	if client := clients.Named(stored.Client); client != nil && client.Transcripts.Version() == stored.Version {
		last.client = client
	}
	return last.cursor, nil
}

// saveCursor queues a cursor behind the rows that it covers.
func (r *run) saveCursor(c cursor) error {
	if c.key == "" {
		return nil
	}
	c.Tail = hashBefore(c.path, c.Offset)
	data, err := json.Marshal(c)
	if err != nil {
		return fmt.Errorf("encode the cursor: %w", err)
	}
	stored := state.Transcript{Session: c.Session, Client: c.client.Name, Version: c.client.Transcripts.Version(), Cursor: data}
	r.writer.then(func(tx *sql.Tx) error { return state.SetTranscript(tx, c.key, stored) })
	return nil
}
