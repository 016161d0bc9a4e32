package transfer

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"os"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/text/jsonl"
)

// bookmarkHead is how much of a file's beginning tells it from another at the same path.
const bookmarkHead = 1024

// A bookmark says how far a transcript has been imported.
type bookmark struct {
	Size, Modified int64
	Head           string
	// Offset and Line are where its last turn begins. That turn may have grown, so it is read again.
	Offset    int64
	Line      int
	LaunchDir string

	name string
}

// findPlace returns where to start in a file. It is nil for a pipe.
func (l *loader) findPlace(path string, file *os.File, head []byte) (place *bookmark, isUnchanged bool, err error) {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, false, err
	}
	place = &bookmark{Size: info.Size(), Modified: info.ModTime().UnixNano(), Head: index.Key(string(head)), name: "transcript " + l.Absolute(path)}
	stored, err := l.Index.Bookmark(l.ctx, place.name)
	var old bookmark
	if json.Unmarshal([]byte(stored), &old) == nil && old.Head == place.Head && old.Size < place.Size {
		place.Offset, place.Line, place.LaunchDir = old.Offset, old.Line, old.LaunchDir
	}
	return place, old.Head == place.Head && old.Size == place.Size && old.Modified == place.Modified, err
}

// A transcriptFile passes one transcript's events down the same path as a hook's.
type transcriptFile struct {
	*loader
	transcript agent.Transcript
	place      bookmark
	checkouts  map[string]ancestry.Checkout
	// skipped is set if rows were dropped that a later import should try again.
	skipped bool
	// A turn is stamped as a whole for as long as it stays on one branch.
	turn struct {
		id, branch string
		target     *target
		work       ancestry.Work
	}
}

func newTranscriptFile(l *loader, place *bookmark) *transcriptFile {
	return &transcriptFile{loader: l, place: *cmp.Or(place, &bookmark{}), checkouts: map[string]ancestry.Checkout{}}
}

func (t *transcriptFile) read(line []byte, at *jsonl.Reader) error {
	events, startsTurn, err := t.transcript.Read(line)
	if startsTurn {
		t.place.Offset, t.place.Line = at.Start, at.Line-1
	}
	return cmp.Or(err, t.events(events))
}

func (t *transcriptFile) end() error {
	if err := t.events(t.transcript.End()); err != nil || t.place.name == "" || t.skipped {
		return err
	}
	name := t.place.name
	value, err := json.Marshal(t.place)
	t.next.after = append(t.next.after, func(tx *sql.Tx) error { return index.SetBookmark(tx, name, string(value)) })
	return err
}

func (t *transcriptFile) events(events []capture.Event) error {
	for _, e := range events {
		if e.Finishes != "" {
			t.next.after = append(t.next.after, func(tx *sql.Tx) error { return index.Finish(tx, capture.CallID(e.Finishes), *e.ExitCode) })
		}
		if e.Kind == "" {
			continue
		}
		t.place.LaunchDir = cmp.Or(t.place.LaunchDir, e.Dir)
		e.Dir = cmp.Or(e.Dir, t.place.LaunchDir, t.Absolute("."))
		if e.Time.IsZero() {
			e.Time = time.Unix(0, cmp.Or(t.place.Modified, time.Now().UnixNano()))
		}
		c, known := t.checkouts[e.Dir]
		if !known {
			c = workspace.LocateFrom(t.ctx, e.Dir, t.place.LaunchDir)
			t.checkouts[e.Dir] = c
		}
		target, err := t.checkout(c)
		if err != nil {
			return err
		}
		t.skipped = t.skipped || target.disabled
		if turn := &t.turn; turn.id != e.Turn || turn.branch != e.Branch || turn.target != target {
			turn.id, turn.branch, turn.target, turn.work = e.Turn, e.Branch, target, target.WorkAt(t.ctx, e.Branch, e.Time)
		}
		// The branch that is checked out today says nothing of the past.
		c.Branch = ""
		if e.Branch == "HEAD" {
			e.Branch = ""
		}
		for _, row := range capture.Rows(e, c) {
			if row.Kind != index.Doc {
				row.Stamp = t.turn.work.Stamp
			}
			t.add(target, row, t.turn.work.Records...)
		}
	}
	return nil
}
