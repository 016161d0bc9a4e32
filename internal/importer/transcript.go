package importer

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
	"github.com/backtrail-dev/backtrail/internal/redact"
)

// A transcriptFile passes one transcript's events down the same path as a hook's.
// It gathers them into parts, each of which runs from one of the user's messages to the next.
type transcriptFile struct {
	*loader
	progress
	path    string
	adapter agent.Adapter
	reader  agent.Transcript
	// place is the last one to go on from, and state is the reader's there.
	place *bookmark
	state any
	// open is the latest place within the part being gathered. It counts once the part is stored.
	open *resumePoint

	part  part
	about index.Session
	// latestSecrets are those of the last event with a place, for what has none.
	latestSecrets redact.Known
	// follows remembers this file's prompts by the records that they follow; see noteBranch.
	follows     map[string]time.Time
	isFromStart bool
	// hasRows says for each session whether it had any before this read.
	hasRows map[string]bool
	// A turn is stamped as a whole for as long as it stays on one branch.
	turn struct {
		id, branch string
		target     *target
		began      time.Time
	}
}

type resumePoint struct {
	offset int64
	line   int
	state  any
	// events is how many of the part's came before it.
	events int
}

// A part is the events from one beginning to the next, or some of them.
type part struct {
	// beginning is nil if the part goes on from an earlier one.
	beginning  *agent.Beginning
	copiedFrom string
	events     []capture.Event
	bytes      int
}

// maxPart bounds the memory that one long turn takes, and the work that a hook leaves for its last moment.
const maxPart = 256 << 10

func newTranscriptFile(l *loader, path string, place *bookmark) *transcriptFile {
	t := &transcriptFile{
		loader: l, path: path, progress: place.progress, place: place, isFromStart: place.Offset == 0,
		follows: map[string]time.Time{}, hasRows: map[string]bool{},
	}
	if place.Offset > 0 {
		t.adapter = clients.Named(place.parser.Name)
		t.reader = t.adapter.Transcript(path, place.Reader)
	}
	return t
}

// begin reports whether a line is some client's, and if so takes the file for its transcript.
func (t *transcriptFile) begin(line []byte) bool {
	t.adapter = clients.Recognising(line)
	if t.adapter == nil {
		return false
	}
	t.reader = t.adapter.Transcript(t.path, nil)
	t.place.parser = index.Parser{Name: t.adapter.Name(), Version: t.adapter.Version()}
	return true
}

func (t *transcriptFile) read(line []byte, at *jsonl.Reader) error {
	items, err := t.reader.Read(line)
	if err != nil && at.IsCut {
		// The client may still be writing this line.
		return err
	}
	t.take(items)
	if state := t.reader.State(); state != nil {
		t.open = &resumePoint{at.End, at.Line, state, len(t.part.events)}
		if t.part.bytes >= maxPart {
			t.storePart()
		}
	}
	return err
}

func (t *transcriptFile) take(items []agent.Item) {
	for _, item := range items {
		if item.Begins != nil || !item.IsEmpty() && len(t.part.events) > 0 && item.Session != t.part.events[0].Session {
			t.storePart()
			t.part.beginning = item.Begins
		}
		t.part.copiedFrom = cmp.Or(item.CopiedFrom, t.part.copiedFrom)
		if item.About.Title != "" && (item.About.TitledByUser || !t.about.TitledByUser) {
			t.about.Title, t.about.TitledByUser = item.About.Title, item.About.TitledByUser
		}
		t.about.PullRequest = cmp.Or(item.About.PullRequest, t.about.PullRequest)
		if !item.IsEmpty() || item.Begins != nil {
			t.part.events = append(t.part.events, item.Event)
			t.part.bytes += len(item.Text) + len(item.Before) + len(item.After) + 200
		}
	}
}

// end finishes a file that was read to its end.
func (t *transcriptFile) end() error {
	t.take(t.reader.End())
	t.storePart()
	return t.leave()
}

// pause finishes a file of which the rest is left for the next hook.
func (t *transcriptFile) pause() error {
	t.storePart()
	t.place.Size, t.place.Modified = 0, 0
	return t.leave()
}

func (t *transcriptFile) leave() (err error) {
	t.noteSession()
	if t.HasOffTime && t.Session != "" {
		// A hook may bring a summary too, and this may be a fork that no hook found off.
		t.fail(t.OffTime().Touch(t.Session))
	}
	if t.state != nil {
		t.place.Reader, err = json.Marshal(t.state)
	}
	t.place.HasOffTime, t.place.HasDisabled = t.HasOffTime, t.HasDisabled
	return cmp.Or(err, t.save(*t.place))
}

// noteSession stores what the file has said of its session. A subagent's file says nothing.
func (t *transcriptFile) noteSession() {
	about := t.about
	about.Title = t.latestSecrets.Hide(about.Title)
	if t.mayQuoteOffTime(t.Session) {
		about = index.Session{}
	}
	about.ID, about.Client, about.Folder, about.Transcript = t.Session, t.adapter.Name(), t.LaunchDir, t.place.path
	about.Parent, about.ForkedAt = t.Parent, t.ForkedAt
	if about.ID != "" {
		t.then(func(tx *sql.Tx) error { return index.NoteSession(tx, about) })
	}
}

// storePart queues the rows of the part in hand, and moves the bookmark to the last resume point in it.
func (t *transcriptFile) storePart() {
	p, resume := t.part, t.open
	t.part, t.open = part{}, nil
	rows := t.rowsOf(p.events)
	touchesOffTime := len(p.events) > 0 && t.markOff(p, rows)
	if len(p.events) > 0 {
		t.admit(p, rows, touchesOffTime)
		t.HasOffTime = t.HasOffTime || touchesOffTime && t.IsLeftOut
	}
	covered := 0
	if resume != nil {
		covered = slices.IndexFunc(append(rows, pending{event: len(p.events)}), func(row pending) bool { return row.event >= resume.events })
	}
	t.store(rows[:covered])
	if resume != nil {
		t.place.Offset, t.place.Line, t.place.progress, t.state = resume.offset, resume.line, t.progress, resume.state
	}
	t.store(rows[covered:])
	for _, e := range p.events {
		if !e.UndoneSince.IsZero() {
			t.then(func(tx *sql.Tx) error {
				return index.Rewind(tx, e.Session, e.UndoneSince, e.Time.Add(time.Millisecond))
			})
		}
		if e.Finishes != nil && !t.IsLeftOut && !touchesOffTime {
			t.then(func(tx *sql.Tx) error { return e.Finishes.Store(tx, e.Session, e.Text, e.Secrets) })
		}
	}
}
