package importer

import (
	"context"
	"database/sql"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/offtime"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A loader takes rows from any importer and writes them in short transactions,
// while the importer reads on.
type loader struct {
	*workspace.Workspace
	ctx     context.Context
	summary ImportSummary
	// hook is set when the loader catches a session up, and nil in an import.
	hook *catchUp
	// hasTombstones saves most stores a query for each turn.
	hasTombstones bool
	// isReceiving is set when the rows are from a member of the team.
	isReceiving bool
	// includesOff lets in what was said while recording was off. Otherwise pastRules and offTimes say when that was.
	includesOff bool
	pastRules   workspace.PastRules
	offTimes    map[string]offtime.Session

	secrets *workspace.Secrets

	targets map[string]*target
	// checkouts are found once for each folder and launch folder, and clones once for each worktree that is gone.
	checkouts map[[2]string]ancestry.Checkout
	clones    map[string]ancestry.Checkout
	headLogs  map[string][]git.Move
	// waiting are rows behind one whose commit id is still to be expanded.
	waiting  []importedRow
	sessions map[string]bool
	offered  int

	next load
	// inFlight are the bookmarks of the loads that may not be stored yet: one in the channel, one being cleaned and one being written.
	inFlight [3]map[string]string
	loads    chan load
	written  chan int
	failed   atomic.Pointer[error]
}

// A target is a project that rows are going to.
type target struct {
	*ancestry.Project
	disabled, used bool
	// folders are where its checkout lies, once a rule has asked.
	folders []string
	// stamps are those already passed to ancestry, and records are still to be.
	stamps  map[string]bool
	records []ancestry.Record
}

func newLoader(ctx context.Context, w *workspace.Workspace) *loader {
	l := &loader{
		Workspace: w, ctx: ctx, targets: map[string]*target{}, sessions: map[string]bool{},
		checkouts: map[[2]string]ancestry.Checkout{}, clones: map[string]ancestry.Checkout{}, headLogs: map[string][]git.Move{},
		secrets: w.Secrets(), offTimes: map[string]offtime.Session{}, loads: make(chan load, 1), written: make(chan int),
	}
	var err error
	l.hasTombstones, err = w.Index.HasRemoved(ctx)
	l.fail(err)
	l.startWriting()
	return l
}

// fail notes an error of the store, which ends the import.
func (l *loader) fail(err error) {
	if err != nil {
		l.failed.CompareAndSwap(nil, &err)
	}
}

func (l *loader) failure() error {
	if err := l.failed.Load(); err != nil {
		return *err
	}
	return nil
}

func (l *loader) target(key string, find func() (*ancestry.Project, error)) (*target, error) {
	if t := l.targets[key]; t != nil {
		return t, nil
	}
	p, err := find()
	t := &target{Project: p, stamps: map[string]bool{}}
	if err == nil {
		t.disabled, err = l.Index.Disabled(l.ctx, p.ID)
		t.disabled = t.disabled || l.IsOffIn(p.Checkout)
	}
	l.fail(err)
	if err == nil {
		l.targets[key] = t
	}
	return t, err
}

func (l *loader) checkout(c ancestry.Checkout) (*target, error) {
	return l.target("checkout "+c.Root, func() (*ancestry.Project, error) {
		if l.IsOffIn(c) {
			// Finding the project would leave the folder's name in the store.
			return &ancestry.Project{Checkout: c}, nil
		}
		return l.ProjectOf(l.ctx, c)
	})
}

// named finds the project that a row names by its ID, its folder's name or its path. No name means this one.
func (l *loader) named(name string, marks []string) (*target, error) {
	return l.target("name "+name+" "+strings.Join(marks, " "), func() (*ancestry.Project, error) {
		if filepath.IsAbs(name) {
			return l.ProjectOf(l.ctx, ancestry.Locate(l.ctx, name))
		}
		if len(marks) == 0 || name == "" {
			// Asking makes this folder known by its name.
			if p, err := l.Project(l.ctx); name == "" || err != nil || name == p.ID {
				return p, err
			}
		}
		return ancestry.Find(l.Index.DB(), name, marks)
	})
}

// add queues a row with what is known of its stamp.
func (l *loader) add(t *target, row index.Row, records ...ancestry.Record) {
	if t.disabled {
		l.summary.Disabled++
		return
	}
	for _, record := range records {
		if !t.stamps[record.Stamp] || len(record.Lines)+len(record.Links) > 0 {
			t.stamps[record.Stamp], t.records = true, append(t.records, record)
		}
	}
	if row.Stamp != "" && !t.stamps[row.Stamp] {
		t.stamps[row.Stamp] = true
		t.records = append(t.records, ancestry.Record{Stamp: row.Stamp, Branch: row.Branch, Time: row.Time.UnixMilli()})
	}
	row = capture.Hidden(row, l.secrets.Of(t.Checkout))
	row.Project, t.used, l.sessions[row.Session] = t.ID, true, true
	l.offered++
	l.next.rows, l.next.bytes = append(l.next.rows, row), l.next.bytes+len(row.Text)
	if len(l.next.rows) >= loadRows || len(l.next.after) >= loadRows || l.next.bytes >= loadBytes {
		l.flush()
	}
}

// then queues a step that is committed with the rows so far, or later.
func (l *loader) then(step func(*sql.Tx) error) { l.next.after = append(l.next.after, step) }

// remember stores a bookmark, which recalled finds from now on.
func (l *loader) remember(name, value string) {
	if l.next.bookmarks == nil {
		l.next.bookmarks = map[string]string{}
	}
	l.next.bookmarks[name] = value
	l.then(func(tx *sql.Tx) error { return index.SetBookmark(tx, name, value) })
}

func (l *loader) recalled(name string) string {
	for _, bookmarks := range append(l.inFlight[:], l.next.bookmarks) {
		if value, ok := bookmarks[name]; ok {
			return value
		}
	}
	value, err := l.Index.Bookmark(l.ctx, name)
	l.fail(err)
	return value
}

// flush makes the stamps known before their rows, or an interrupted import would leave rows that no branch sees.
func (l *loader) flush() {
	for _, t := range l.targets {
		if len(t.records) > 0 && l.isReceiving {
			l.fail(t.Receive(l.ctx, t.records))
		} else if len(t.records) > 0 {
			l.fail(t.Import(l.ctx, t.records))
		}
		t.records = nil
	}
	l.loads <- l.next
	l.inFlight = [3]map[string]string{l.inFlight[1], l.inFlight[2], l.next.bookmarks}
	l.next = load{}
}

func (l *loader) finish() (ImportSummary, error) {
	l.addWaiting()
	if l.offered > 0 || len(l.next.after) > 0 || l.isReceiving {
		l.flush()
	}
	close(l.loads)
	s := l.summary
	s.Added = <-l.written
	delete(l.sessions, "")
	s.Known, s.Sessions = s.Known+l.offered-s.Added-s.Linked, len(l.sessions)
	projects := map[string]bool{}
	for _, t := range l.targets {
		if t.used {
			projects[t.ID] = true
		}
	}
	s.Projects = slices.Sorted(maps.Keys(projects))
	return s, l.failure()
}
