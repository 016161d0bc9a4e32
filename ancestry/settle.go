package ancestry

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// anyone goes before the session of a turn that has ended unsettled. The next turn in its worktree settles it.
const anyone = "!"

// A Restamp gives a new stamp and branch to a session's rows that have the stamp from.
// None of them is older than since.
type Restamp func(tx *sql.Tx, session string, since time.Time, from, to, branch string) error

// Settle looks at the worktree and returns the stamp for its present state,
// or "" where there is no commit. It also ends the session's turn, here and in any
// other checkout that the turn touched: restamp is called for each provisional stamp.
// With no session, restamp may be nil. A settled stamp never changes.
//
// If git fails, nothing is decided that a later call could know better.
func (p *Project) Settle(ctx context.Context, session string, restamp Restamp) (string, error) {
	if session == "" {
		return p.settleHere(ctx, session, restamp)
	}
	others, err := column(p.db, `SELECT DISTINCT worktree FROM work INDEXED BY work_provisional
		WHERE session <> '' AND session = ? AND worktree <> ? AND (uncommitted OR project <> ?)`, session, p.Checkout.Root, p.ID)
	if err != nil || len(others) == 0 {
		stamp, settleErr := p.settleHere(ctx, session, restamp)
		return stamp, errors.Join(err, settleErr)
	}
	edited, err := column(p.db, "SELECT stamp FROM work INDEXED BY work_provisional WHERE session <> '' AND session = ? AND worktree = ? AND uncommitted",
		session, p.Checkout.Root)
	// The first checkout to settle takes the turn's prompt and reply, so that must be one where it worked.
	if len(edited) == 0 {
		err = errors.Join(err, p.settleOthers(ctx, others, session, restamp))
		others = nil
	}
	stamp, settleErr := p.settleHere(ctx, session, restamp)
	return stamp, errors.Join(err, settleErr, p.settleOthers(ctx, others, session, restamp))
}

func (p *Project) settleOthers(ctx context.Context, roots []string, session string, restamp Restamp) (err error) {
	for _, root := range roots {
		c := Locate(ctx, root)
		if c.Root != root || c.Head == "" {
			continue
		}
		other, openErr := Open(ctx, p.db, c)
		if openErr == nil {
			other.Report, other.Edits = p.Report, p.Edits
			_, openErr = other.settleHere(ctx, session, restamp)
		}
		err = errors.Join(err, openErr)
	}
	return err
}

func (p *Project) settleHere(ctx context.Context, session string, restamp Restamp) (string, error) {
	if p.Checkout.Head == "" {
		return "", nil
	}
	l, err := p.load()
	if err != nil {
		return "", err
	}
	var segments, leftOver []*work
	if session != "" {
		segments, leftOver = l.segmentsOf(session)
	}
	made := l.catchUp()
	present, isFresh, err := l.stamp(ctx)
	if err != nil {
		return "", errors.Join(err, l.postpone(ctx, segments))
	}
	end := ending{present, isFresh, made}
	placed := slices.Concat(l.place(leftOver, end), l.place(segments, end))
	// Whatever is left unscanned here is scanned by the next call.
	scanErr := l.findCarriers(ctx)
	p.report(scanErr)

	err = transact(ctx, p.db, func(tx *sql.Tx) error {
		for i, segment := range slices.Concat(leftOver, segments) {
			segment.changed = false
			branch := placed[i].branch
			if placed[i] == present {
				branch = p.Checkout.Branch
			}
			_, err := tx.Exec("DELETE FROM work WHERE project = ? AND stamp = ?", p.ID, segment.stamp)
			err = errors.Join(err, restamp(tx, strings.TrimPrefix(segment.session, anyone), time.UnixMilli(segment.time), segment.stamp, placed[i].stamp, branch))
			if err != nil {
				return err
			}
			placed[i].changed = true
		}
		_, err := l.save(tx)
		return errors.Join(err, saveState(tx, p.stateName("worktree", p.Checkout.Root), p.ID, l.worktree))
	})
	if err == nil && scanErr == nil {
		l.shelveIfDue(ctx)
	}
	return present.stamp, err
}

// segmentsOf returns the parts of a session's turn that this checkout settles, and the turns that were left to it.
func (l *ledger) segmentsOf(session string) (segments, leftOver []*work) {
	if l.shelves.Generation > 0 {
		l.read("id IN (SELECT id FROM work INDEXED BY work_provisional WHERE session <> '' AND session = ?2)", session)
	}
	for _, w := range l.work {
		isHere := w.worktree == l.Checkout.Root
		if w.session == session && (isHere || !w.uncommitted || !w.worktreeExists()) {
			segments = append(segments, w)
		} else if strings.HasPrefix(w.session, anyone) && isHere {
			leftOver = append(leftOver, w)
		}
	}
	return segments, leftOver
}

// postpone ends a turn without git. A segment whose edits are known becomes a draft of their
// lines, and the rest of the turn goes with it. A turn with no such segment waits for the next look.
func (l *ledger) postpone(ctx context.Context, segments []*work) error {
	var draft *work
	for _, w := range segments {
		if l.presume(w) {
			draft = w
		}
	}
	return transact(ctx, l.db, func(tx *sql.Tx) error {
		revision, err := l.nextRevision(tx)
		for _, w := range segments {
			w.session = anyone + w.session
			if draft != nil {
				w.session = ""
			}
			if draft != nil && len(w.lines) == 0 {
				w.link(draft.stamp, "")
			}
			_, updateErr := tx.Exec("UPDATE work SET session = ?, lines = ?, paths = ?, head_time = ?, revision = ? WHERE id = ?",
				w.session, w.lines.Bytes(), strings.Join(w.paths, "\x00"), w.headTime, revision, w.id)
			err = errors.Join(err, updateErr, l.saveLinks(tx, w))
		}
		return err
	})
}

// presume gives a segment the lines of its own edits, and reports whether there are any.
func (l *ledger) presume(w *work) bool {
	if l.Edits == nil {
		return false
	}
	var change lines.Set
	for _, edit := range l.Edits(w.session, w.stamp) {
		if filepath.IsLocal(edit.Path) {
			change, w.paths = change.Then(lines.FromBytes(edit.Lines)), append(w.paths, edit.Path)
		}
	}
	slices.Sort(w.paths)
	w.lines, w.paths, w.headTime = change.Sample(), slices.Compact(w.paths), w.time/1000
	if head := l.find(w.head); head != nil && head.headTime > 0 {
		w.headTime = head.headTime
	}
	if len(w.lines) == 0 {
		w.paths = nil
	}
	return len(w.lines) > 0
}
