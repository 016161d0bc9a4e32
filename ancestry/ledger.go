package ancestry

import (
	"database/sql"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// work is what one stamp stands for. schema.sql explains the fields.
type work struct {
	stamp, head             string
	headTime, time          int64
	branch, topic, worktree string
	session                 string
	uncommitted             bool
	identity, undoes        string
	revision                int64
	// lines is nil until git has been asked about a commit.
	lines lines.Set
	paths []string
	links []Link

	changed bool
}

func (w *work) isCommit() bool      { return w.stamp == w.head }
func (w *work) isProvisional() bool { return w.session != "" }

func (w *work) worktreeExists() bool {
	_, err := os.Stat(w.worktree)
	return err == nil
}

// A ledger is a project's work in memory, oldest first, with the state of this
// checkout. The rules change the ledger, and save writes it back if it can.
type ledger struct {
	*Project
	loaded   int64
	work     []*work
	byStamp  map[string]*work
	worktree worktreeState
	log      logCursor
	clone    cloneState
}

// worktreeState is how a worktree stood when it was last looked at.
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

func (p *Project) load() (*ledger, error) {
	l := &ledger{Project: p, byStamp: map[string]*work{}}
	var err error
	l.loaded, err = p.revision()
	if err != nil {
		return nil, err
	}
	err = eachRow(p.db, func(rows *sql.Rows) error {
		var w work
		var hashes sql.RawBytes
		var described bool
		var paths string
		err := rows.Scan(&w.stamp, &w.headTime, &w.time, &w.branch, &w.topic, &w.worktree, &w.session,
			&w.uncommitted, &w.identity, &w.undoes, &w.revision, &described, &hashes, &paths)
		w.head = Commit(w.stamp)
		if described {
			w.lines = lines.FromBytes(hashes)
		}
		if paths != "" {
			w.paths = strings.Split(paths, "\x00")
		}
		l.work, l.byStamp[w.stamp] = append(l.work, &w), &w
		return err
	}, `SELECT stamp, head_time, time, branch, topic, worktree, session, uncommitted, identity, undoes, revision,
		lines IS NOT NULL, lines, paths FROM work WHERE project = ? ORDER BY time, id`, p.ID)
	if err != nil {
		return nil, err
	}
	err = eachRow(p.db, func(rows *sql.Rows) error {
		var stamp string
		var link Link
		err := rows.Scan(&stamp, &link.Target, &link.Identity)
		if w := l.byStamp[stamp]; w != nil {
			w.links = append(w.links, link)
		}
		return err
	}, "SELECT stamp, target, identity FROM work_links WHERE project = ?", p.ID)
	if err != nil || p.Checkout.GitDir == "" {
		return l, err
	}
	_, worktreeErr := loadState(p.db, p.stateName("worktree", p.Checkout.Root), &l.worktree)
	_, cloneErr := loadState(p.db, p.stateName("clone", p.Checkout.repo().CommonDir()), &l.clone)
	_, logErr := loadState(p.db, p.stateName("log", p.Checkout.Root), &l.log)
	return l, errors.Join(worktreeErr, cloneErr, logErr)
}

// add returns the work of a stamp, and enters it as this worktree's newest if it is new.
func (l *ledger) add(stamp, branch, topic string) *work {
	if w := l.byStamp[stamp]; w != nil {
		return w
	}
	w := &work{
		stamp: stamp, head: Commit(stamp), branch: branch, topic: topic,
		worktree: l.Checkout.Root, time: time.Now().UnixMilli(), changed: true,
	}
	if !w.isCommit() {
		w.lines = lines.Set{}
	}
	l.work, l.byStamp[stamp] = append(l.work, w), w
	return w
}

func (w *work) link(target, identity string) {
	if target != w.stamp && !slices.ContainsFunc(w.links, func(l Link) bool { return l.Target == target }) {
		w.links, w.changed = append(w.links, Link{target, identity}), true
	}
}

// save writes what changed. It returns the revision that the ledger now stands
// for, which is an old one if another process changed the project meanwhile.
func (l *ledger) save(tx *sql.Tx) (revision int64, err error) {
	revision = l.loaded
	if slices.ContainsFunc(l.work, func(w *work) bool { return w.changed }) {
		next, err := l.nextRevision(tx)
		if err != nil {
			return 0, err
		}
		for _, w := range l.work {
			if w.revision > l.loaded {
				w.revision = next
			}
			if w.changed {
				if err := l.saveWork(tx, w); err != nil {
					return 0, err
				}
			}
		}
		if next == l.loaded+1 {
			revision = next
		}
	}
	l.clone.Revision = min(l.clone.Revision, revision)
	return revision, errors.Join(
		saveState(tx, l.stateName("log", l.Checkout.Root), l.ID, l.log),
		saveState(tx, l.stateName("clone", l.Checkout.repo().CommonDir()), l.ID, l.clone))
}

func (p *Project) saveWork(tx *sql.Tx, w *work) error {
	var hashes []byte
	if w.lines != nil {
		hashes = w.lines.Bytes()
	}
	_, err := tx.Exec(`INSERT INTO work (project, stamp, head, head_time, time, branch, topic, worktree, session,
			uncommitted, identity, undoes, revision, lines, paths) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (project, stamp) DO UPDATE SET head_time = excluded.head_time, uncommitted = excluded.uncommitted,
			identity = excluded.identity, undoes = excluded.undoes, revision = excluded.revision, lines = excluded.lines
		WHERE excluded.lines IS NOT NULL`,
		p.ID, w.stamp, w.head, w.headTime, w.time, w.branch, w.topic, w.worktree, w.session,
		w.uncommitted, w.identity, w.undoes, w.revision, hashes, strings.Join(w.paths, "\x00"))
	if err != nil {
		return err
	}
	return p.saveLinks(tx, w)
}

func (p *Project) saveLinks(tx *sql.Tx, w *work) error {
	for _, link := range w.links {
		_, err := tx.Exec("INSERT OR IGNORE INTO work_links VALUES (?, ?, ?, ?)", p.ID, w.stamp, link.Target, link.Identity)
		if err != nil {
			return err
		}
	}
	return nil
}
