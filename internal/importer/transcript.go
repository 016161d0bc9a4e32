package importer

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/internal/state"
)

// A transcript is one file being read. The client's reader turns its lines into events, which are gathered into parts.
// Each part is turned into rows (rows.go), compared with what the store has (reconcile.go), and queued (store.go).
type transcript struct {
	run    *run
	reader agent.Transcript
	// path is the file's, and clientVersion the latest that its records have named.
	path, clientVersion string
	// saved is the last position that a later read could go on from, and savedState is the reader's state there.
	saved      cursor
	savedState any
	// now is what is known after the last part that was stored, which may be past saved.
	now   progress
	part  part
	about index.Session
	// latestSecrets are those of the last event with a row. They serve what has no folder of its own, such as a title.
	latestSecrets redact.Known

	// isInterrupted is set from when the user stops the agent until either goes on.
	isInterrupted bool
	// turnBegan is the time of the latest prompt that this read has met, as it is stored.
	turnBegan time.Time

	isFromStart bool
	// junctions has this read's own prompts by the records that they follow.
	junctions map[state.Junction]time.Time
	// hadRows says for each session whether it had any before this read.
	hadRows map[string]bool
	turn    unseenTurn
}

// A part is the events from one message of the user's to the next, or some of them.
type part struct {
	// beginning is nil if the part goes on from an earlier one.
	beginning  *agent.Beginning
	copiedFrom string
	events     []capture.Event
	usage      []index.Usage
	bytes      int
	// checkpoint is the last position in the part at which nothing was half read, or nil.
	checkpoint *checkpoint
}

type checkpoint struct {
	offset        int64
	line          int
	state         any
	isInterrupted bool
	// events is how many of the part's came before it.
	events int
}

const (
	// maxPartBytes bounds the memory that one long turn takes, and the work that a hook leaves for its last moment.
	maxPartBytes = 256 << 10
	// eventBytes is about what an event takes besides its text.
	eventBytes = 200
)

// readTranscript reads to the end of the file, or until a hook's time is up.
func (r *run) readTranscript(ctx context.Context, lines *jsonl.Reader, start cursor, problems *lineProblems) error {
	path := r.w.Absolute(problems.file)
	t := &transcript{
		run: r, path: path, reader: start.client.Transcripts.Open(path, start.Reader), saved: start, now: start.progress,
		isInterrupted: start.IsInterrupted,
		isFromStart:   start.Offset == 0, junctions: map[state.Junction]time.Time{}, hadRows: map[string]bool{},
	}
	defer problems.reportTranscript(&r.summary)
	if err := t.readRecords(ctx, problems.early, lines, problems); err != nil {
		return fromStore(err)
	}
	for {
		line, err := lines.Next()
		switch {
		case err == nil:
			if err := t.readLine(ctx, line, lines, problems); err != nil {
				return fromStore(err)
			}
		case errors.Is(err, jsonl.ErrTooLong):
			problems.add(lines.Line, err)
		case errors.Is(err, io.EOF):
			return fromStore(t.finish(ctx, t.reader.End()))
		case errors.Is(err, errOutOfTime):
			// Without these, the next call does not take the file for unchanged.
			t.saved.Size, t.saved.Modified = 0, 0
			return fromStore(t.finish(ctx, nil))
		default:
			return err
		}
	}
}

// gather adds items to the part in hand, and stores that part whenever another begins.
func (t *transcript) gather(ctx context.Context, items []agent.Item) error {
	for _, item := range items {
		if err := t.dropFormerSession(ctx, item.FormerSession); err != nil {
			return err
		}
		isOtherSession := !item.IsEmpty() && len(t.part.events) > 0 && item.Session != t.part.events[0].Session
		if item.Begins != nil || isOtherSession {
			if err := t.storePart(ctx); err != nil {
				return err
			}
			t.part.beginning = item.Begins
		}
		t.part.copiedFrom = cmp.Or(item.CopiedFrom, t.part.copiedFrom)
		t.learn(item.About)
		t.gatherUsage(item)
		t.markCorrection(&item)
		if !item.IsEmpty() || item.Begins != nil {
			t.part.events = append(t.part.events, item.Event)
			t.part.bytes += len(item.Text) + len(item.Before) + len(item.After) + eventBytes
		}
	}
	return nil
}

// learn keeps the latest title, except that the client's never replaces the user's.
func (t *transcript) learn(about index.Session) {
	if about.Title != "" && (about.TitledByUser || !t.about.TitledByUser) {
		t.about.Title, t.about.TitledByUser = about.Title, about.TitledByUser
	}
	t.about.PullRequest = cmp.Or(about.PullRequest, t.about.PullRequest)
}

// finish stores the last items, what the file has said of its session, and the cursor.
func (t *transcript) finish(ctx context.Context, last []agent.Item) error {
	if err := t.gather(ctx, last); err != nil {
		return err
	}
	if err := t.storePart(ctx); err != nil {
		return err
	}
	if name := nameOf(t.saved.client, t.path, t.now.Session); name != "" {
		t.learn(index.Session{Title: name, TitledByUser: true})
		t.saved.Name = index.Key(name)
	}
	if err := t.describeSession(ctx); err != nil {
		return err
	}
	if t.now.HasOffTime && t.now.Session != "" {
		// A hook may bring a summary too, and this may be a fork that no hook found off.
		if err := t.run.off.folder.Touch(t.now.Session); err != nil {
			return fmt.Errorf("record that the session was off: %w", err)
		}
	}
	if t.savedState != nil {
		var err error
		t.saved.Reader, err = json.Marshal(t.savedState)
		if err != nil {
			return fmt.Errorf("encode the reader's state: %w", err)
		}
	}
	t.saved.HasOffTime, t.saved.HasDisabled = t.now.HasOffTime, t.now.HasDisabled
	if t.saved.Offset == 0 {
		// The cursor goes when its session is forgotten.
		t.saved.Session = t.now.Session
	}
	return t.run.saveCursor(t.saved)
}

// describeSession stores what the file has said of its session. A subagent's file says nothing.
func (t *transcript) describeSession(ctx context.Context) error {
	if t.now.Session == "" {
		return nil
	}
	about := index.Session{
		ID: t.now.Session, Client: t.saved.client.Name, Folder: t.now.LaunchDir, Transcript: t.saved.path,
		Parent: t.now.Parent, ForkedAt: t.now.ForkedAt,
	}
	mayQuoteOffTime, err := t.hasOffTime(ctx, about.ID)
	if err != nil {
		return err
	}
	if !mayQuoteOffTime {
		about.Title, about.TitledByUser = t.latestSecrets.Hide(t.about.Title), t.about.TitledByUser
		about.PullRequest = t.about.PullRequest
	}
	t.run.writer.then(func(tx *sql.Tx) error { return index.NoteSession(tx, about) })
	return nil
}

// hadRowsOf reports whether a session had any rows before this read. It saves an import of new sessions a query for each turn.
func (t *transcript) hadRowsOf(ctx context.Context, session string) bool {
	if _, isKnown := t.hadRows[session]; !isKnown {
		t.hadRows[session] = t.run.w.Index.HasSession(ctx, session)
	}
	return t.hadRows[session]
}
