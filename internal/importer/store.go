package importer

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

// storePart queues the rows of the part in hand, and moves the cursor to the part's checkpoint.
func (t *transcript) storePart(ctx context.Context) error {
	p := t.part
	t.part = part{}
	if len(p.events) == 0 {
		t.moveCursor(p.checkpoint)
		t.storeUsage(p)
		return nil
	}
	rows, err := t.rowsOf(ctx, p.events)
	if err != nil {
		return err
	}
	touchesOffTime, err := t.run.off.mark(ctx, p, rows, t.saved.client.HasBareTranscripts)
	if err != nil {
		return err
	}
	if err := t.admit(ctx, p, rows, touchesOffTime); err != nil {
		return err
	}
	if touchesOffTime && t.now.IsLeftOut {
		t.now.HasOffTime = true
	}
	// The cursor must not know of the rows past its checkpoint, since the next read meets them again.
	covered := 0
	for p.checkpoint != nil && covered < len(rows) && rows[covered].event < p.checkpoint.events {
		covered++
	}
	if err := t.storeRows(ctx, rows[:covered]); err != nil {
		return err
	}
	t.moveCursor(p.checkpoint)
	if err := t.storeRows(ctx, rows[covered:]); err != nil {
		return err
	}
	t.storeUpdates(p.events, !t.now.IsLeftOut && !touchesOffTime)
	if len(rows) > 0 && conversation.IsPrompt(rows[0].Row) {
		t.turnBegan = rows[0].Time
	}
	if !touchesOffTime && !slices.ContainsFunc(rows, func(row pendingRow) bool { return row.isOff || row.target.isDisabled }) {
		t.storeUsage(p)
	}
	return nil
}

func (t *transcript) moveCursor(to *checkpoint) {
	if to != nil {
		t.saved.Offset, t.saved.Line, t.saved.progress = to.offset, to.line, t.now
		t.savedState, t.saved.IsInterrupted = to.state, to.isInterrupted
	}
}

// storeUpdates queues what events change in earlier rows: a rewind, or the end of a background command with its output.
func (t *transcript) storeUpdates(events []capture.Event, mayStoreText bool) {
	for _, e := range events {
		if !e.UndoneSince.IsZero() {
			t.rewind(e.Session, e.UndoneSince, e.Time.Add(time.Millisecond))
		}
		for _, period := range e.Redone {
			t.run.writer.then(func(tx *sql.Tx) error { return index.Restore(tx, e.Session, period.From, period.Until) })
		}
		if e.Finishes != nil && mayStoreText {
			t.run.writer.then(func(tx *sql.Tx) error { return e.Finishes.Store(tx, e.Session, e.Text, e.Secrets) })
		}
	}
}

func (t *transcript) rewind(session string, from, until time.Time) {
	t.run.writer.then(func(tx *sql.Tx) error { return index.Rewind(tx, session, from, until) })
}

func (t *transcript) storeRows(ctx context.Context, rows []pendingRow) error {
	for _, row := range rows {
		if row.isDisowned {
			t.dropDisowned(row)
			continue
		}
		t.advance(row)
		if err := t.storeRow(ctx, row); err != nil {
			return err
		}
		if row.target.isDisabled {
			t.now.HasDisabled = true
		}
	}
	return nil
}

// advance moves the times up to which the transcript has been compared with the store.
func (t *transcript) advance(row pendingRow) {
	at := row.Time
	if row.stored != nil {
		at = row.stored.Time
	}
	t.now.Last = later(t.now.Last, at)
	if conversation.IsPrompt(row.Row) {
		t.now.LastPrompt = later(t.now.LastPrompt, at)
	}
	if conversation.IsReply(row.Row) {
		t.now.LastReply = later(t.now.LastReply, at)
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func (t *transcript) storeRow(ctx context.Context, row pendingRow) (err error) {
	isOff := row.isOff || t.now.IsOffTurn
	if !isOff && row.Kind == index.Summary {
		// A summary covers the whole session.
		isOff, err = t.hasOffTime(ctx, row.Session)
		if err != nil {
			return err
		}
	}
	switch {
	case row.stored != nil && !isOff && !t.now.IsLeftOut && !row.isRemoved && row.corrects():
		return t.correct(ctx, row)
	case isOff && row.stored == nil:
		t.run.summary.Off++
		t.now.HasOffTime = true
		return nil
	case t.now.IsLeftOut || row.isRemoved:
		t.run.summary.Known++
		return nil
	case row.stored != nil:
		t.run.summary.Known++
		return t.improveStored(ctx, row)
	case row.Kind == index.Doc:
		// Every branch sees a web page, so it gets no stamp.
		return t.run.writer.add(ctx, row.target, row.Row)
	case row.neighbour != nil && !ancestry.IsPast(row.neighbour.Stamp, row.Session, row.neighbour.Branch):
		return t.addBesideNeighbour(ctx, row)
	}
	work, err := t.workOf(ctx, row)
	if err != nil {
		return err
	}
	row.Stamp = work.Stamp
	return t.run.writer.add(ctx, row.target, row.Row, work.Records...)
}

// improveStored gives a stored row what it lacks: a stamp or a repository, or else its client and line hashes.
func (t *transcript) improveStored(ctx context.Context, row pendingRow) error {
	writer, project := t.run.writer, row.target.project
	writer.count(row.target, row.Session)
	row.ID = row.stored.ID
	if row.stored.Stamp == "" && row.Kind != index.Doc && !row.target.isDisabled {
		work, err := t.workOf(ctx, row)
		if err != nil {
			return err
		}
		joinsRepository := row.stored.Project != project.ID && project.Checkout.GitDir != ""
		if work.Stamp != "" || joinsRepository {
			row.Stamp, row.Rewound = work.Stamp, row.stored.Rewound
			t.run.summary.Linked++
			return writer.replace(ctx, row.target, row.Row, work.Records...)
		}
	}
	if row.Status == index.AfterInterruption && row.stored.Status == "" {
		writer.then(func(tx *sql.Tx) error { return index.MarkAfterInterruption(tx, row.ID) })
	}
	if row.stored.Client == "" {
		writer.then(func(tx *sql.Tx) error { return index.Complete(tx, row.Row) })
	}
	return nil
}

// addBesideNeighbour stores a row with the stamp that hooks gave its turn.
func (t *transcript) addBesideNeighbour(ctx context.Context, row pendingRow) error {
	row.Stamp, row.Branch = row.neighbour.Stamp, row.neighbour.Branch
	row.target.stamps[row.Stamp] = true
	if ancestry.IsProvisional(row.Stamp) {
		// The step is queued first, so that it is committed with the row.
		t.run.writer.then(func(tx *sql.Tx) error {
			// Another process may have finalized the turn since it was read.
			if err := index.StampLike(tx, row.ID, row.neighbour.ID); err != nil {
				return err
			}
			return row.target.project.Backdate(tx, row.Stamp, row.Time)
		})
	}
	return t.run.writer.add(ctx, row.target, row.Row)
}

// An unseenTurn is one that no hook saw. It is stamped as a whole for as long as it stays on one branch.
type unseenTurn struct {
	id, branch string
	target     *target
	began      time.Time
}

// workOf stamps a row of such a turn by its branch and time.
func (t *transcript) workOf(ctx context.Context, row pendingRow) (ancestry.Work, error) {
	if t.turn.id != row.turn || t.turn.branch != row.Branch || t.turn.target != row.target {
		t.turn = unseenTurn{row.turn, row.Branch, row.target, row.Time}
	}
	if t.now.Began.IsZero() {
		t.now.Began = row.Time
	}
	var edits []ancestry.Edit
	if row.Lines != "" && filepath.IsLocal(row.Path) && !redact.IsSecretFile(row.Path) {
		edits = []ancestry.Edit{{Path: row.Path, Lines: []byte(row.Lines)}}
	}
	ctx, cancel := timeouts.ForGit(ctx)
	defer cancel()
	work, err := row.target.project.PastWork(ctx, row.Session, row.Branch, t.now.Began, t.turn.began, edits)
	// A wrong stamp would be for good. Only where there is no git at all does a row go without one.
	if err != nil && !git.IsMissing(err) {
		return work, fmt.Errorf("find the turn's place in git: %w", err)
	}
	return work, nil
}
