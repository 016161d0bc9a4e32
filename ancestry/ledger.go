package ancestry

import (
	"cmp"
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
	lines      lines.Set
	paths      []string
	links      []Link
	shelf, why string
	id         int64

	changed bool
}

func (w *work) isCommit() bool      { return w.stamp == w.head }
func (w *work) isProvisional() bool { return w.session != "" }

// notBefore is the time of the commit that the work stands on, unless that was dated after the work was recorded.
func (w *work) notBefore() int64 { return min(w.headTime, w.time/1000) }

func (w *work) worktreeExists() bool {
	_, err := os.Stat(w.worktree)
	return err == nil || w.worktree == Elsewhere
}

// A ledger is the part of a project's work that is in memory, oldest first, with the state of this
// checkout. The rules change the ledger, and save writes it back if it can.
type ledger struct {
	*Project
	loaded int64
	// hasDormant is set once the dormant work is in memory, and err is the first failure to read more.
	hasDormant bool
	err        error
	shelves    shelves
	work       []*work
	byStamp    map[string]*work
	worktree   worktreeState
	log        logCursor
	clone      cloneState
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

// load reads the work that is not shelved, and all of the checkout's topic.
func (p *Project) load() (*ledger, error) {
	l := &ledger{Project: p, byStamp: map[string]*work{}}
	l.loaded, l.err = p.revision()
	l.read("shelf = ?2", "")
	if p.Checkout.Topic != "" {
		l.read("topic <> '' AND topic = ?2", p.Checkout.Topic)
	}
	_, shelvesErr := loadState(p.db, p.stateName("shelves", ""), &l.shelves)
	if l.err != nil || p.Checkout.GitDir == "" {
		return l, cmp.Or(l.err, shelvesErr)
	}
	_, worktreeErr := loadState(p.db, p.stateName("worktree", p.Checkout.Root), &l.worktree)
	_, cloneErr := loadState(p.db, p.stateName("clone", p.Checkout.repo().CommonDir()), &l.clone)
	_, logErr := loadState(p.db, p.stateName("log", p.Checkout.Root), &l.log)
	return l, errors.Join(shelvesErr, worktreeErr, cloneErr, logErr)
}

// read adds the work that meets a condition, with the rest of its topics, since a topic's rules need all of it.
func (l *ledger) read(condition string, value string) {
	var added []*work
	err := eachRow(l.db, func(rows *sql.Rows) error {
		w, err := scanWork(rows)
		if err == nil && l.byStamp[w.stamp] == nil {
			added, l.byStamp[w.stamp] = append(added, w), w
		}
		return err
	}, `WITH met AS MATERIALIZED (SELECT id, topic FROM work WHERE project = ?1 AND `+condition+`)
		SELECT id, stamp, head_time, time, branch, topic, worktree, session, uncommitted, identity, undoes, revision, lines IS NOT NULL, lines, paths, shelf, why,
			coalesce((SELECT group_concat(target || ' ' || identity, ',') FROM work_links l WHERE l.project = ?1 AND l.stamp = work.stamp), '')
		FROM work WHERE id IN (SELECT id FROM met UNION ALL
			SELECT id FROM work INDEXED BY work_by_topic WHERE project = ?1 AND topic <> '' AND topic IN (SELECT topic FROM met))`, l.ID, value)
	l.err = cmp.Or(l.err, err)
	if len(added) > 0 {
		l.work = append(added, l.work...)
		slices.SortStableFunc(l.work, func(a, b *work) int { return cmp.Compare(a.time, b.time) })
	}
}

func scanWork(rows *sql.Rows) (*work, error) {
	var w work
	var hashes sql.RawBytes
	var described bool
	var paths, links string
	err := rows.Scan(&w.id, &w.stamp, &w.headTime, &w.time, &w.branch, &w.topic, &w.worktree, &w.session,
		&w.uncommitted, &w.identity, &w.undoes, &w.revision, &described, &hashes, &paths, &w.shelf, &w.why, &links)
	w.head = Commit(w.stamp)
	if described {
		w.lines = lines.FromBytes(hashes)
	}
	if paths != "" {
		w.paths = strings.Split(paths, "\x00")
	}
	for link := range strings.SplitSeq(links, ",") {
		if target, identity, ok := strings.Cut(link, " "); ok {
			w.links = append(w.links, Link{target, identity})
		}
	}
	return &w, err
}

// find returns the work of a stamp, from its shelf if need be, or nil.
func (l *ledger) find(stamp string) *work {
	if l.byStamp[stamp] == nil && l.shelves.Generation > 0 {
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
		// The order holds even if the clock has stepped back.
		w.time = max(w.time, l.work[len(l.work)-1].time)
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
	if l.err != nil {
		return 0, l.err
	}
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
			identity = excluded.identity, undoes = excluded.undoes, revision = excluded.revision, lines = excluded.lines,
			shelf = iif(shelf = '-', '', shelf)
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
