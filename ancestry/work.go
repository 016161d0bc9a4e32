package ancestry

import (
	"database/sql"
	"os"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// work is what one stamp stands for: a commit, a draft, or part of a turn that is still running. schema.sql explains the fields.
type work struct {
	id          int64
	stamp, head string
	// headTime is in seconds, and time in milliseconds.
	headTime, time          int64
	branch, topic, worktree string
	// turn is empty once the stamp is final.
	turn             pendingTurn
	uncommitted      bool
	identity, undoes string
	revision         int64
	// lines is nil until git has been asked about a commit.
	lines   lines.Set
	paths   []string
	links   []Link
	archive archive

	// changed is set if it must be saved.
	changed bool
}

// A pendingTurn is the turn whose end will give some work its final stamp.
type pendingTurn struct {
	session string
	// isPostponed is set if it ended while git could not answer. The next turn in its worktree then finalizes it.
	isPostponed bool
}

func (w *work) isCommit() bool      { return w.stamp == w.head }
func (w *work) isProvisional() bool { return w.turn.session != "" }
func (w *work) isOnTrunk() bool     { return w.topic == "" }

// isPrivate reports whether the work is a draft on a trunk that only its worktree has.
func (w *work) isPrivate() bool { return w.isOnTrunk() && w.uncommitted && len(w.links) == 0 }

// notBefore is the time of the commit that the work stands on, unless that was dated after the work was recorded.
func (w *work) notBefore() int64 { return min(w.headTime, w.time/1000) }

func (w *work) worktreeExists() bool {
	_, err := os.Stat(w.worktree)
	return err == nil || w.worktree == Elsewhere
}

// link makes the work visible wherever target is.
func (w *work) link(target, identity string) {
	isLinked := slices.ContainsFunc(w.links, func(l Link) bool { return l.Target == target })
	if target != w.stamp && !isLinked {
		w.links = append(w.links, Link{target, identity})
		w.changed = true
	}
}

// workColumns are those that scanWork reads. The first parameter is the project.
const workColumns = `id, stamp, head_time, time, branch, topic, worktree, session, postponed, uncommitted, identity, undoes, revision,
	lines IS NOT NULL, lines, paths, shelf, why,
	coalesce((SELECT group_concat(target || ' ' || identity, ',') FROM work_links l WHERE l.project = ?1 AND l.stamp = work.stamp), '')`

const pathSeparator = "\x00"

func scanWork(rows *sql.Rows) (*work, error) {
	var w work
	var hashes sql.RawBytes
	var hasLines bool
	var paths, archiveName, why, links string
	err := rows.Scan(&w.id, &w.stamp, &w.headTime, &w.time, &w.branch, &w.topic, &w.worktree, &w.turn.session, &w.turn.isPostponed,
		&w.uncommitted, &w.identity, &w.undoes, &w.revision, &hasLines, &hashes, &paths, &archiveName, &why, &links)
	if err != nil {
		return nil, err
	}
	w.head = Commit(w.stamp)
	w.archive = parseArchive(archiveName, why)
	if hasLines {
		w.lines = lines.FromBytes(hashes)
	}
	if paths != "" {
		w.paths = strings.Split(paths, pathSeparator)
	}
	for link := range strings.SplitSeq(links, ",") {
		if target, identity, ok := strings.Cut(link, " "); ok {
			w.links = append(w.links, Link{target, identity})
		}
	}
	return &w, nil
}

// saveWork leaves stored work as it is if w has no lines yet. Unreachable work that is saved leaves its archive.
func (p *Project) saveWork(tx *sql.Tx, w *work) error {
	var hashes []byte
	if w.lines != nil {
		hashes = w.lines.Bytes()
	}
	_, err := tx.Exec(`INSERT INTO work (project, stamp, head, head_time, time, branch, topic, worktree, session, postponed,
			uncommitted, identity, undoes, revision, lines, paths) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (project, stamp) DO UPDATE SET head_time = excluded.head_time, uncommitted = excluded.uncommitted,
			identity = excluded.identity, undoes = excluded.undoes, revision = excluded.revision, lines = excluded.lines,
			shelf = iif(shelf = ?, '', shelf)
		WHERE excluded.lines IS NOT NULL`,
		p.ID, w.stamp, w.head, w.headTime, w.time, w.branch, w.topic, w.worktree, w.turn.session, w.turn.isPostponed,
		w.uncommitted, w.identity, w.undoes, w.revision, hashes, strings.Join(w.paths, pathSeparator), unreachable.name())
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
