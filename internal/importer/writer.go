package importer

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/secrets"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A writer stores rows in short transactions while its caller reads on.
// It has two goroutines: one redacts the next batch, and one writes the batch before it.
type writer struct {
	w       *workspace.Workspace
	secrets *secrets.Finder
	totals  totals

	next batch
	// withWork are the targets whose records of git work are not saved yet.
	withWork map[*target]bool

	queue chan batch
	// added gets the number of new rows once all is written.
	added chan int
	// failure is the first error of the goroutine that writes. Nothing is written after it.
	failure atomic.Pointer[error]
}

// totals count what a writer was given.
type totals struct {
	// offered counts the rows that were queued, added those of them that were new, and replaced those that took another's place.
	offered, added, replaced int
	// disabled counts the rows that were dropped because their project is off.
	disabled           int
	sessions, projects map[string]bool
}

func (t totals) projectIDs() []string { return slices.Sorted(maps.Keys(t.projects)) }

// A batch is one transaction.
type batch struct {
	rows  []index.Row
	bytes int
	// replaced are the IDs of stored rows that some of these take the place of.
	replaced []string
	// steps run in the transaction after the rows, and committed once it has ended.
	steps     []func(*sql.Tx) error
	committed []func()
	// ended, unless it is nil, is closed once the batch is written or given up.
	ended chan struct{}
}

// A batch of this size is full for the index too.
const maxBatchRows, maxBatchBytes = 800, 420 << 10

func (b batch) isFull() bool {
	return len(b.rows) >= maxBatchRows || len(b.steps) >= maxBatchRows || b.bytes >= maxBatchBytes
}

// A cleanBatch is a batch whose rows are redacted.
type cleanBatch struct {
	batch
	clean *index.Batch
}

// startWriter must be followed by finish.
func startWriter(ctx context.Context, w *workspace.Workspace) *writer {
	wr := &writer{
		w: w, secrets: secrets.NewFinder(w.Store), withWork: map[*target]bool{},
		totals: totals{sessions: map[string]bool{}, projects: map[string]bool{}},
		queue:  make(chan batch, 1), added: make(chan int),
	}
	cleaned := make(chan cleanBatch)
	go func() {
		defer close(cleaned)
		for b := range wr.queue {
			cleaned <- cleanBatch{b, b.toIndex()}
		}
	}()
	go func() { wr.added <- wr.writeAll(ctx, cleaned) }()
	return wr
}

func (b batch) toIndex() *index.Batch {
	clean := index.NewBatch(b.rows...)
	clean.Before = func(tx *sql.Tx) error { return index.Unlink(tx, b.replaced) }
	clean.After = func(tx *sql.Tx) error {
		for _, step := range b.steps {
			if err := step(tx); err != nil {
				return err
			}
		}
		return nil
	}
	return clean
}

// writeAll returns how many rows were new.
func (wr *writer) writeAll(ctx context.Context, batches <-chan cleanBatch) (total int) {
	var second *workspace.Workspace
	ix := wr.w.Index
	for b := range batches {
		// A second connection lets the reader query while a large batch is written. The first will do if there can be no other.
		if wr.err() == nil && b.clean.Full() && second == nil {
			if second, _ = workspace.Open(ctx, wr.w.Config); second != nil {
				ix = second.Index
			}
		}
		total += wr.write(ctx, ix, b)
	}
	if second != nil {
		// The rows are committed, and the first connection closes the store last.
		_ = second.Close()
	}
	return total
}

func (wr *writer) write(ctx context.Context, ix *index.Index, b cleanBatch) (added int) {
	if b.ended != nil {
		defer close(b.ended)
	}
	if wr.err() != nil {
		return 0
	}
	added, err := ix.Write(ctx, b.clean)
	if err != nil {
		wr.failure.Store(new(fmt.Errorf("store the rows: %w", err)))
		return 0
	}
	for _, notify := range b.committed {
		notify()
	}
	return added - len(b.replaced)
}

func (wr *writer) err() error {
	if err := wr.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// add queues a row with what is known of its stamp.
func (wr *writer) add(ctx context.Context, t *target, row index.Row, records ...ancestry.Record) error {
	if t.isDisabled {
		wr.totals.disabled++
		return nil
	}
	for _, record := range records {
		if !t.stamps[record.Stamp] || len(record.Lines) > 0 || len(record.Links) > 0 {
			wr.addWork(t, record)
		}
	}
	if row.Stamp != "" && !t.stamps[row.Stamp] {
		wr.addWork(t, ancestry.Record{Stamp: row.Stamp, Branch: row.Branch, Time: row.Time.UnixMilli()})
	}
	row = capture.Hidden(row, wr.secrets.Of(t.project.Checkout))
	row.Project = t.project.ID
	wr.count(t, row.Session)
	wr.totals.offered++
	wr.next.rows = append(wr.next.rows, row)
	wr.next.bytes += len(row.Text)
	if wr.next.isFull() {
		return wr.flush(ctx)
	}
	return nil
}

// replace is add for a row that takes the place of the stored one with its ID.
func (wr *writer) replace(ctx context.Context, t *target, row index.Row, records ...ancestry.Record) error {
	if !t.isDisabled {
		wr.next.replaced = append(wr.next.replaced, row.ID)
		wr.totals.replaced++
	}
	return wr.add(ctx, t, row, records...)
}

// count adds a session and its project to the totals.
func (wr *writer) count(t *target, session string) {
	wr.totals.projects[t.project.ID] = true
	if session != "" {
		wr.totals.sessions[session] = true
	}
}

// addWork queues what a stamp stands for.
func (wr *writer) addWork(t *target, record ancestry.Record) {
	t.stamps[record.Stamp] = true
	t.unsaved = append(t.unsaved, record)
	wr.withWork[t] = true
}

// then queues a step that is committed with the rows so far, or later.
func (wr *writer) then(step func(*sql.Tx) error) { wr.next.steps = append(wr.next.steps, step) }

// whenCommitted has notify called, from another goroutine, once all that is queued so far is in the store.
func (wr *writer) whenCommitted(notify func()) { wr.next.committed = append(wr.next.committed, notify) }

// flush saves the stamps before their rows, or an interrupted import would leave rows that no branch sees.
func (wr *writer) flush(ctx context.Context) error {
	if err := wr.err(); err != nil {
		return err
	}
	for t := range wr.withWork {
		if err := t.saveWork(ctx, t.unsaved); err != nil {
			return fmt.Errorf("store the git work: %w", err)
		}
		t.unsaved = nil
	}
	clear(wr.withWork)
	if len(wr.next.rows) > 0 || len(wr.next.steps) > 0 {
		wr.queue <- wr.next
		wr.next = batch{}
	}
	return nil
}

// drain waits until all that is queued is in the store, or has failed.
func (wr *writer) drain(ctx context.Context) error {
	done := make(chan struct{})
	wr.next.ended = done
	// The step makes sure that there is a batch.
	wr.then(func(*sql.Tx) error { return nil })
	if err := wr.flush(ctx); err != nil {
		return err
	}
	<-done
	return wr.err()
}

// finish waits until all is stored.
func (wr *writer) finish(ctx context.Context) (totals, error) {
	flushErr := wr.flush(ctx)
	close(wr.queue)
	wr.totals.added = <-wr.added
	if flushErr != nil {
		return wr.totals, flushErr
	}
	return wr.totals, wr.err()
}
