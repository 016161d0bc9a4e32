package importer

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io"
	"reflect"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// A Receiver stores what one member of a team sends. It is outside text: it can add
// rows under that member's name, and change those that came from the same member.
type Receiver struct {
	// Sent holds the IDs of all the rows that were read.
	Sent map[string]bool
	// IsShadowed is set if a row was left out because another member had sent it first.
	IsShadowed bool
	// Changed counts the stored rows that were replaced. Overwritten holds what some of those were, if they lost text or a name.
	Changed     int
	Overwritten []index.Row
	// HasLostTitle is set if a title that was stored has been replaced.
	HasLostTitle bool

	// KeepsBranches keeps a stored row's branch when the sender stops naming it, as after a merge.
	KeepsBranches bool
	// Only, unless it is nil, holds the IDs of the rows to take.
	Only map[string]bool

	loader         *loader
	target         *target
	origin, author string
	// owners holds the origin of each session that was met, which is "" for one of this store's own.
	owners map[string]string
}

// NewReceiver returns a receiver for a project's rows from the store origin. Call Finish when all is read.
func NewReceiver(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, origin, author string) *Receiver {
	l := newLoader(timeouts.With(ctx, timeouts.Limits{}), w)
	l.isReceiving = true
	t := &target{Project: p, stamps: map[string]bool{}}
	l.targets[p.ID] = t
	return &Receiver{
		Sent: map[string]bool{}, loader: l, target: t, origin: origin, author: author, owners: map[string]string{},
	}
}

// NewRestorer returns a receiver for rows that this store has signed and sent. They become its own again.
func NewRestorer(ctx context.Context, w *workspace.Workspace, p *ancestry.Project) *Receiver {
	return NewReceiver(ctx, w, p, "", "")
}

// receiveStep is how many rows are compared with the store at once.
const receiveStep = 256

// Read takes lines in the format of an export. It tells skip of each that cannot be read, and goes on.
func (r *Receiver) Read(source io.Reader, skip func(line int, err error)) error {
	var rows []importedRow
	for lines := jsonl.NewReader(source, 0, 0); r.loader.failure() == nil; {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		in, err := parseRow(line)
		switch {
		case errors.Is(err, errNoText) && len(in.Work.Records) > 0:
		case err != nil:
			skip(lines.Line, err)
			continue
		case !index.IsKey(string(in.ID)):
			skip(lines.Line, errors.New("it has no id"))
			continue
		case r.Only == nil || r.Only[string(in.ID)]:
			rows = append(rows, in)
		}
		for _, record := range in.Work.Records {
			r.target.stamps[record.Stamp], r.target.records = true, append(r.target.records, record)
		}
		if len(rows) == receiveStep {
			r.store(rows)
			rows = rows[:0]
		}
	}
	r.store(rows)
	return r.loader.failure()
}

func (r *Receiver) store(rows []importedRow) {
	l, ids := r.loader, []string{}
	for _, in := range rows {
		ids = append(ids, string(in.ID))
	}
	found, err := query.Oldest(l.ctx, l.Index, query.Filter{IDs: ids, Kinds: index.Kinds()}, len(ids))
	l.fail(err)
	stored := map[string]index.Row{}
	for _, row := range found {
		stored[row.ID] = row
	}
	for _, in := range rows {
		row := r.rowOf(in)
		old, isStored := stored[row.ID]
		owner := r.ownerOf(row.Session)
		if r.Sent[row.ID] || owner == "" && r.origin != "" {
			continue
		}
		r.Sent[row.ID] = true
		switch {
		case !isStored:
			l.add(r.target, r.withConsent(row, old))
		case old.Origin != r.origin || old.Project != r.target.ID:
			r.IsShadowed = r.IsShadowed || old.Origin != ""
		default:
			r.replace(old, r.withConsent(row, old))
		}
		if in.About != nil && owner == r.origin {
			r.describe(row.Session, *in.About)
		}
	}
}

func (r *Receiver) replace(old, row index.Row) {
	if row.Branch == "" && r.KeepsBranches {
		row.Branch = old.Branch
	}
	clean := row.Clean()
	if !differ(old, clean) {
		return
	}
	r.Changed++
	if clean.Text != old.Text || old.Branch != "" && clean.Branch != old.Branch {
		old.Text = ""
		r.Overwritten = append(r.Overwritten, old)
	}
	r.loader.next.replaced = append(r.loader.next.replaced, row.ID)
	r.loader.add(r.target, row)
}

func (r *Receiver) describe(session string, about index.Session) {
	l := r.loader
	old, err := l.Index.Session(l.ctx, session)
	l.fail(err)
	r.HasLostTitle = r.HasLostTitle || old.Title != "" && old.Title != about.Title
	about.ID, about.Folder = session, ""
	if r.origin == "" {
		// The store may know more of its own session than it sent.
		l.then(func(tx *sql.Tx) error { return index.NoteSession(tx, about) })
	} else {
		l.then(func(tx *sql.Tx) error { return index.ReplaceSession(tx, about) })
	}
}

// withConsent leaves a teammate's note pinned only if the user has agreed to those very words. Otherwise the pin is on offer.
func (r *Receiver) withConsent(row, old index.Row) index.Row {
	if r.origin == "" {
		return row
	}
	if row.Kind != index.Note {
		row.Pinned = false
		return row
	}
	choice := r.loader.recalled(workspace.PinChoice(row.ID))
	isWanted := choice == "true" || choice == "" && row.Pinned
	row.Pinned = isWanted && old.Pinned && old.Text == row.Clean().Text
	r.loader.then(func(tx *sql.Tx) error { return index.OfferPin(tx, row.ID, isWanted && !row.Pinned) })
	return row
}

// rowOf gives a line its sender, whatever it says of that itself.
func (r *Receiver) rowOf(in importedRow) index.Row {
	l, row := r.loader, in.Row
	row.ID, row.Stamp = string(in.ID), cmp.Or(in.Work.Stamp, in.CommitSHA)
	row = capture.Hidden(row, l.secrets.Of(r.target.Checkout))
	// With no worktree, no session of another's passes for the last one here.
	row.Origin, row.Author, row.Worktree = r.origin, r.author, ""
	if row.Kind == index.Snapshot && l.MayQuoteForgotten(l.ctx, r.target.ID, row.Time) {
		row.Text = ""
	}
	return row
}

func (r *Receiver) ownerOf(session string) string {
	owner, known := r.owners[session]
	if known {
		return owner
	}
	owner = r.origin
	if session != "" {
		first, err := query.Oldest(r.loader.ctx, r.loader.Index, query.Filter{Session: session}, 1)
		r.loader.fail(err)
		if len(first) > 0 {
			owner = first[0].Origin
		}
	}
	r.owners[session] = owner
	return owner
}

func differ(stored, sent index.Row) bool {
	sent.Project, sent.Time, stored.Time = stored.Project, time.UnixMilli(sent.Time.UnixMilli()), time.UnixMilli(stored.Time.UnixMilli())
	return !reflect.DeepEqual(stored, sent)
}

// Finish waits until all is stored, and returns how many rows were new.
func (r *Receiver) Finish() (added int, err error) {
	summary, err := r.loader.finish()
	return max(summary.Added, 0), err
}
