package ancestry

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// A ledger is the part of a project's work that is in memory, with the state of this checkout.
// The rules change the ledger, and save writes it back.
type ledger struct {
	*Project
	// loadedAt is the project's revision when the ledger was read.
	loadedAt int64
	// work is oldest first.
	work    []*work
	byStamp map[string]*work
	// hasUnreachable is set once the unreachable work is in memory.
	hasUnreachable bool
	// err is the first failure to read more work. After it the ledger is incomplete, and is not saved.
	err error

	archives archives
	worktree worktreeState
	log      logCursor
	clone    cloneState
}

// worktreeState is a worktree as it was when git last compared it with HEAD.
type worktreeState struct {
	Head, Draft string
	Dirty       lines.Set
}

// logCursor says how much of HEAD's reflog has been read.
type logCursor struct {
	Version, Last string
	Count         int
	Time          int64
}

func (p *Project) emptyLedger() *ledger { return &ledger{Project: p, byStamp: map[string]*work{}} }

// load reads the work that is not archived, and all of the checkout's topic.
func (p *Project) load() (*ledger, error) {
	l := p.emptyLedger()
	l.loadedAt, l.err = p.revision()
	l.read("shelf = ''")
	if p.Checkout.Topic != "" {
		l.readTopic(p.Checkout.Topic)
	}
	readState(l, p.stateName(archivesState, ""), &l.archives)
	if p.Checkout.GitDir != "" {
		readState(l, p.stateName("worktree", p.Checkout.Root), &l.worktree)
		readState(l, p.stateName("clone", p.Checkout.Repo().CommonDir()), &l.clone)
		readState(l, p.stateName("log", p.Checkout.Root), &l.log)
	}
	if l.err != nil {
		return nil, fmt.Errorf("read the project's git work: %w", l.err)
	}
	return l, nil
}

// loadAll reads all of a project's work, and no state of a checkout.
func loadAll(db *sql.DB, project string) (*ledger, error) {
	l := Named(db, project).emptyLedger()
	l.read("true")
	return l, l.err
}

func readState[T any](l *ledger, name string, value *T) {
	if l.err == nil {
		_, l.err = loadState(l.db, name, value)
	}
}

// read adds the work that meets an SQL condition, whose parameters begin at ?2.
// It also adds the rest of that work's topics, since a topic's rules need all of it.
func (l *ledger) read(condition string, args ...any) {
	if l.err != nil {
		return
	}
	query := `WITH selected AS MATERIALIZED (SELECT id, topic FROM work WHERE project = ?1 AND ` + condition + `)
		SELECT ` + workColumns + ` FROM work WHERE id IN (SELECT id FROM selected UNION ALL
			SELECT id FROM work INDEXED BY work_by_topic WHERE project = ?1 AND topic <> '' AND topic IN (SELECT topic FROM selected))`
	var added []*work
	l.err = eachRow(l.db, func(rows *sql.Rows) error {
		w, err := scanWork(rows)
		if err == nil && l.byStamp[w.stamp] == nil {
			l.byStamp[w.stamp] = w
			added = append(added, w)
		}
		return err
	}, query, append([]any{l.ID}, args...)...)
	if len(added) > 0 {
		l.work = append(added, l.work...)
		slices.SortStableFunc(l.work, func(a, b *work) int { return cmp.Compare(a.time, b.time) })
	}
}

func (l *ledger) readTopic(topic string) { l.read("topic <> '' AND topic = ?2", topic) }

// find returns the work of a stamp, from its archive if need be, or nil.
func (l *ledger) find(stamp string) *work {
	if l.byStamp[stamp] == nil && l.archives.exist() {
		l.read("stamp = ?2", stamp)
	}
	return l.byStamp[stamp]
}

// add returns the work of a stamp, and enters it as this worktree's newest if it is new.
func (l *ledger) add(stamp, branch, topic string) *work {
	if w := l.find(stamp); w != nil {
		return w
	}
	w := &work{
		stamp: stamp, head: Commit(stamp), branch: branch, topic: topic,
		worktree: l.Checkout.Root, time: time.Now().UnixMilli(), changed: true,
	}
	if len(l.work) > 0 {
		// The order is kept even if the clock has stepped back.
		w.time = max(w.time, l.work[len(l.work)-1].time)
	}
	if !w.isCommit() {
		w.lines = lines.Set{}
	}
	l.work = append(l.work, w)
	l.byStamp[stamp] = w
	return w
}

// save writes what changed. It returns the revision that the ledger now stands for,
// which is an old one if another process changed the project meanwhile.
func (l *ledger) save(tx *sql.Tx) (revision int64, err error) {
	if l.err != nil {
		return 0, l.err
	}
	revision = l.loadedAt
	if slices.ContainsFunc(l.work, func(w *work) bool { return w.changed }) {
		next, err := l.saveChanged(tx)
		if err != nil {
			return 0, fmt.Errorf("save the git work: %w", err)
		}
		if next == l.loadedAt+1 {
			revision = next
		}
	}
	l.clone.Revision = min(l.clone.Revision, revision)
	if err := saveState(tx, l.stateName("log", l.Checkout.Root), l.ID, l.log); err != nil {
		return 0, err
	}
	return revision, saveState(tx, l.stateName("clone", l.Checkout.Repo().CommonDir()), l.ID, l.clone)
}

// saveChanged returns the project's new revision.
func (l *ledger) saveChanged(tx *sql.Tx) (int64, error) {
	next, err := l.nextRevision(tx)
	if err != nil {
		return 0, err
	}
	for _, w := range l.work {
		if w.revision > l.loadedAt {
			w.revision = next
		}
		if !w.changed {
			continue
		}
		if err := l.saveWork(tx, w); err != nil {
			return 0, err
		}
	}
	return next, nil
}
