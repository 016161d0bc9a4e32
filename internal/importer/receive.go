package importer

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
	"github.com/backtrail-dev/backtrail/internal/reach"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Sender is the store that some rows come from. The zero value is this store, whose rows a remote gives back.
type Sender struct{ Origin, Author string }

// A Receiver stores what one member of a team sends. That is outside text:
// it can add rows under that member's name, and change only those that came from the same member.
type Receiver struct {
	// KeepsBranches keeps a stored row's branch when the sender stops naming it, as after a merge.
	KeepsBranches bool
	// Only, unless it is nil, has the IDs of the rows to take.
	Only map[string]bool

	ix     *index.Index
	writer *writer
	target *target
	sender Sender
	// owners has the origin of each session so far, which is "" for one of this store's own.
	owners   map[string]string
	received Received
}

// Received says what a [Receiver] did.
type Received struct {
	// Sent has the IDs of all the rows that were read.
	Sent map[string]bool
	// Added counts the new rows, and Changed the stored ones that were replaced.
	Added, Changed int
	// Overwritten has, without their text, the replaced rows that lost text or a branch's name.
	Overwritten []index.Row
	// HasLostTitle is set if a stored title was replaced.
	HasLostTitle bool
	// IsShadowed is set if a row was left out because another member had sent it first.
	IsShadowed bool
}

// NewReceiver returns a receiver for a project's rows. Call Finish when all is read.
func NewReceiver(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, sender Sender) *Receiver {
	t := newTarget(p)
	t.saveWork = p.Receive
	return &Receiver{
		ix: w.Index, writer: startWriter(timeouts.With(ctx, timeouts.Limits{}), w), target: t, sender: sender,
		owners: map[string]string{}, received: Received{Sent: map[string]bool{}},
	}
}

// Finish waits until all is stored.
func (r *Receiver) Finish(ctx context.Context) (Received, error) {
	totals, err := r.writer.finish(ctx)
	r.received.Added = max(totals.added, 0)
	if err == nil && totals.added > 0 {
		err = reach.Forget(ctx, r.ix)
	}
	return r.received, err
}

// receiveStep is how many rows are compared with the store at once.
const receiveStep = 256

// Read takes lines in the format of an export. It calls skip for each that cannot be read, and goes on.
func (r *Receiver) Read(ctx context.Context, source io.Reader, skip func(line int, err error)) error {
	var step []rowLine
	lines := jsonl.NewReader(source, 0, 0)
	for {
		data, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return r.storeAll(ctx, step)
		}
		if err != nil {
			return err
		}
		line, err := parseRow(data)
		switch {
		case errors.Is(err, errNoText) && len(line.Work.Records) > 0:
			// The line has only git work.
		case err != nil:
			skip(lines.Line, err)
			continue
		case !index.IsKey(string(line.ID)):
			skip(lines.Line, errors.New("it has no id"))
			continue
		case r.Only == nil || r.Only[string(line.ID)]:
			step = append(step, line)
		}
		for _, record := range line.Work.Records {
			r.writer.addWork(r.target, record)
		}
		if len(step) == receiveStep {
			if err := r.storeAll(ctx, step); err != nil {
				return err
			}
			step = step[:0]
		}
	}
}

func (r *Receiver) storeAll(ctx context.Context, lines []rowLine) error {
	ids := []string{}
	for _, line := range lines {
		ids = append(ids, string(line.ID))
	}
	found, err := query.Oldest(ctx, r.ix, query.Filter{IDs: ids, Kinds: index.Kinds()}, len(ids))
	if err != nil {
		return fmt.Errorf("read the stored rows: %w", err)
	}
	stored := map[string]*index.Row{}
	for i, row := range found {
		stored[row.ID] = &found[i]
	}
	for _, line := range lines {
		if err := r.store(ctx, line, stored[string(line.ID)]); err != nil {
			return err
		}
	}
	return nil
}

// store takes one line. old is the stored row with its ID, or nil.
func (r *Receiver) store(ctx context.Context, line rowLine, old *index.Row) error {
	row, err := r.rowOf(ctx, line)
	if err != nil {
		return err
	}
	owner, err := r.ownerOf(ctx, row.Session)
	if err != nil {
		return err
	}
	joinsOwnSession := owner == "" && r.sender.Origin != ""
	if r.received.Sent[row.ID] || joinsOwnSession {
		return nil
	}
	r.received.Sent[row.ID] = true
	if old == nil || old.Origin == r.sender.Origin && old.Project == r.target.project.ID {
		err = r.addOrReplace(ctx, row, old)
		r.storeUsage(row, line.usageOf(row))
	} else if old.Origin != "" {
		r.received.IsShadowed = true
	}
	if err != nil || line.About == nil || owner != r.sender.Origin {
		return err
	}
	return r.describeSession(ctx, row.Session, *line.About)
}

func (r *Receiver) storeUsage(row index.Row, requests []index.Usage) {
	switch {
	case r.sender.Origin != "" && row.Kind == index.Prompt:
		// The sender may have stopped sharing its tokens.
		r.writer.then(func(tx *sql.Tx) error { return index.ReplaceUsage(tx, row.ID, requests) })
	case len(requests) > 0:
		r.writer.then(func(tx *sql.Tx) error { return index.AddUsage(tx, requests) })
	}
}

// rowOf gives a line its sender, whatever the line says of that itself.
func (r *Receiver) rowOf(ctx context.Context, line rowLine) (index.Row, error) {
	row := line.Row
	row.ID = string(line.ID)
	row.Stamp = cmp.Or(line.Work.Stamp, line.CommitSHA)
	row = capture.Hidden(row, r.writer.secrets.Of(r.target.project.Checkout))
	row.Origin, row.Author = r.sender.Origin, r.sender.Author
	// With no worktree, a teammate's session never passes for the last one here.
	row.Worktree = ""
	err := blankIfForgotten(ctx, r.ix, r.target.project.ID, &row)
	return row, err
}

// ownerOf returns the origin of a session's first row, or the sender's for a new session.
func (r *Receiver) ownerOf(ctx context.Context, session string) (string, error) {
	if session == "" {
		return r.sender.Origin, nil
	}
	if owner, isKnown := r.owners[session]; isKnown {
		return owner, nil
	}
	first, err := query.Oldest(ctx, r.ix, query.Filter{Session: session}, 1)
	if err != nil {
		return "", fmt.Errorf("find whose a session is: %w", err)
	}
	r.owners[session] = r.sender.Origin
	if len(first) > 0 {
		r.owners[session] = first[0].Origin
	}
	return r.owners[session], nil
}

func (r *Receiver) addOrReplace(ctx context.Context, row index.Row, old *index.Row) (err error) {
	if r.sender.Origin != "" {
		row.Pinned, err = r.offerPin(ctx, row, old)
		if err != nil {
			return err
		}
	}
	if old == nil {
		return r.writer.add(ctx, r.target, row)
	}
	if row.Branch == "" && r.KeepsBranches {
		row.Branch = old.Branch
	}
	clean := row.Clean()
	if isSameRow(*old, clean) {
		return nil
	}
	r.received.Changed++
	if losesBranch := old.Branch != "" && clean.Branch != old.Branch; losesBranch || clean.Text != old.Text {
		overwritten := *old
		overwritten.Text = ""
		r.received.Overwritten = append(r.received.Overwritten, overwritten)
	}
	return r.writer.replace(ctx, r.target, row)
}

// offerPin reports whether a teammate's note is pinned here: only if the user has agreed to those very words.
// Otherwise a pin that is wanted goes on offer.
func (r *Receiver) offerPin(ctx context.Context, row index.Row, old *index.Row) (isPinned bool, err error) {
	if row.Kind != index.Note {
		return false, nil
	}
	isWanted, hasChosen, err := state.PinChoice(ctx, r.ix, row.ID)
	if err != nil {
		return false, err
	}
	if !hasChosen {
		isWanted = row.Pinned
	}
	hasAgreed := old != nil && old.Pinned && old.Text == row.Clean().Text
	r.writer.then(func(tx *sql.Tx) error { return index.OfferPin(tx, row.ID, isWanted && !hasAgreed) })
	return isWanted && hasAgreed, nil
}

func isSameRow(stored, sent index.Row) bool {
	sent.Project = stored.Project
	// The store keeps milliseconds, and no zone.
	sent.Time = time.UnixMilli(sent.Time.UnixMilli())
	stored.Time = time.UnixMilli(stored.Time.UnixMilli())
	return reflect.DeepEqual(stored, sent)
}

func (r *Receiver) describeSession(ctx context.Context, session string, about index.Session) error {
	old, err := r.ix.Session(ctx, session)
	if err != nil {
		return err
	}
	if old.Title != "" && old.Title != about.Title {
		r.received.HasLostTitle = true
	}
	about.ID, about.Folder = session, ""
	store := index.ReplaceSession
	if r.sender.Origin == "" {
		// The store may know more of its own session than it sent.
		store = index.NoteSession
	}
	r.writer.then(func(tx *sql.Tx) error { return store(tx, about) })
	return nil
}
