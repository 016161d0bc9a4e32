package ancestry

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// A Restamp gives a new stamp and branch to a session's rows that have the stamp from.
// None of them is older than since.
type Restamp func(tx *sql.Tx, session string, since time.Time, from, to, branch string) error

// Settle compares the worktree with HEAD and returns the stamp for its present state, or "" where there is no commit.
//
// It also finalizes the session's turn, here and in any other checkout that the turn touched:
// restamp is called for each provisional stamp. With no session, restamp may be nil. A final stamp never changes.
// If git fails, nothing is decided that a later call could know better.
func (p *Project) Settle(ctx context.Context, session string, restamp Restamp) (stamp string, err error) {
	roots, err := p.checkoutsOfTurn(session)
	if err != nil {
		return "", fmt.Errorf("find the turn's checkouts: %w", err)
	}
	// The checkouts are separate repositories or worktrees, so a failure in one does not stop the next.
	var problems []error
	for _, root := range roots {
		if root == p.Checkout.Root {
			stamp, err = p.finalizeHere(ctx, session, restamp)
		} else {
			err = p.finalizeIn(ctx, root, session, restamp)
		}
		problems = append(problems, err)
	}
	return stamp, errors.Join(problems...)
}

// ofRunningTurn selects, through their index, the provisional stamps of the session in ?1.
const ofRunningTurn = "work INDEXED BY work_provisional WHERE session <> '' AND session = ?1 AND NOT postponed"

// checkoutsOfTurn returns the roots of this checkout and of the others that a session's turn touched.
// The first one takes the turn's prompt and reply, so it is one where the turn edited.
func (p *Project) checkoutsOfTurn(session string) ([]string, error) {
	here := p.Checkout.Root
	if session == "" {
		return []string{here}, nil
	}
	others, err := column(p.db, "SELECT DISTINCT worktree FROM "+ofRunningTurn+" AND worktree <> ?2 AND (uncommitted OR project <> ?3)", session, here, p.ID)
	if err != nil || len(others) == 0 {
		return []string{here}, err
	}
	editsHere, err := column(p.db, "SELECT stamp FROM "+ofRunningTurn+" AND worktree = ?2 AND uncommitted", session, here)
	if len(editsHere) == 0 {
		return append(others, here), err
	}
	return append([]string{here}, others...), err
}

func (p *Project) finalizeIn(ctx context.Context, root, session string, restamp Restamp) error {
	c := Locate(ctx, root)
	if c.Root != root || c.Head == "" {
		return nil
	}
	other, err := Open(ctx, p.db, c)
	if err != nil {
		return fmt.Errorf("find the project of %s: %w", root, err)
	}
	other.Report, other.Edits = p.Report, p.Edits
	_, err = other.finalizeHere(ctx, session, restamp)
	return err
}

func (p *Project) finalizeHere(ctx context.Context, session string, restamp Restamp) (string, error) {
	if p.Checkout.Head == "" {
		return p.settleOrphan(ctx)
	}
	l, err := p.load()
	if err != nil {
		return "", err
	}
	segments, postponed := l.segmentsOf(session)
	end := turnEnd{commits: l.catchUp()}
	end.present, end.isFresh, err = l.stamp(ctx)
	if err != nil {
		return "", errors.Join(err, l.postpone(ctx, segments))
	}
	finals := slices.Concat(l.assign(postponed, end), l.assign(segments, end))
	// Whatever is left unscanned here is scanned by the next call.
	scanErr := l.findCarriers(ctx)
	p.report(scanErr)
	err = transact(ctx, p.db, func(tx *sql.Tx) error {
		for i, segment := range slices.Concat(postponed, segments) {
			if err := l.replaceSegment(tx, segment, finals[i], end, restamp); err != nil {
				return fmt.Errorf("restamp the turn's rows: %w", err)
			}
		}
		if _, err := l.save(tx); err != nil {
			return err
		}
		return saveState(tx, p.stateName("worktree", p.Checkout.Root), p.ID, l.worktree)
	})
	if err == nil && scanErr == nil {
		l.archiveIfDue(ctx)
	}
	return end.present.stamp, err
}

// replaceSegment deletes a provisional stamp, and gives its rows the final one.
func (l *ledger) replaceSegment(tx *sql.Tx, segment, final *work, end turnEnd, restamp Restamp) error {
	segment.changed, final.changed = false, true
	if _, err := tx.Exec("DELETE FROM work WHERE project = ? AND stamp = ?", l.ID, segment.stamp); err != nil {
		return err
	}
	branch := final.branch
	if final == end.present {
		// HEAD's commit may have been recorded first on another branch.
		branch = l.Checkout.Branch
	}
	return restamp(tx, segment.turn.session, time.UnixMilli(segment.time), segment.stamp, final.stamp, branch)
}

// segmentsOf returns the parts of a session's turn that this checkout finalizes, and those of this worktree's postponed turns.
func (l *ledger) segmentsOf(session string) (segments, postponed []*work) {
	if session == "" {
		return nil, nil
	}
	if l.archives.exist() {
		l.read("id IN (SELECT id FROM work INDEXED BY work_provisional WHERE session <> '' AND session = ?2)", session)
	}
	for _, w := range l.work {
		isHere := w.worktree == l.Checkout.Root
		switch {
		case w.turn.isPostponed && isHere:
			postponed = append(postponed, w)
		case w.turn != pendingTurn{session: session}:
		case isHere, !w.uncommitted, !w.worktreeExists():
			// Edits in another worktree that still exists are finalized there.
			segments = append(segments, w)
		}
	}
	return segments, postponed
}

// postpone ends a turn without git. A segment whose edits are known becomes a draft of their lines,
// and the rest of the turn goes with it. A turn with no such segment waits for the next one in its worktree.
func (l *ledger) postpone(ctx context.Context, segments []*work) error {
	var draft *work
	for _, w := range segments {
		if l.takeLinesFromEdits(w) {
			draft = w
		}
	}
	for _, w := range segments {
		if draft == nil {
			w.turn.isPostponed = true
			continue
		}
		w.turn = pendingTurn{}
		if len(w.lines) == 0 {
			w.link(draft.stamp, "")
		}
	}
	return transact(ctx, l.db, func(tx *sql.Tx) error { return l.savePostponed(tx, segments) })
}

func (l *ledger) savePostponed(tx *sql.Tx, segments []*work) error {
	revision, err := l.nextRevision(tx)
	if err != nil {
		return err
	}
	for _, w := range segments {
		_, err := tx.Exec("UPDATE work SET session = ?, postponed = ?, lines = ?, paths = ?, head_time = ?, revision = ? WHERE id = ?",
			w.turn.session, w.turn.isPostponed, w.lines.Bytes(), strings.Join(w.paths, pathSeparator), w.headTime, revision, w.id)
		if err != nil {
			return err
		}
		if err := l.saveLinks(tx, w); err != nil {
			return err
		}
	}
	return nil
}

// editedIn returns what a segment's recorded edits come to, and their files.
func (l *ledger) editedIn(segment *work) (change lines.Set, paths []string) {
	if l.Edits == nil {
		return nil, nil
	}
	for _, edit := range l.Edits(segment.turn.session, segment.stamp) {
		if filepath.IsLocal(edit.Path) {
			change = change.Then(lines.FromBytes(edit.Lines))
			paths = append(paths, edit.Path)
		}
	}
	return change, paths
}

// takeLinesFromEdits gives a segment the lines of its own recorded edits, and reports whether there are any.
func (l *ledger) takeLinesFromEdits(w *work) bool {
	if l.Edits == nil {
		return false
	}
	change, paths := l.editedIn(w)
	w.paths = append(w.paths, paths...)
	slices.Sort(w.paths)
	w.paths = slices.Compact(w.paths)
	w.lines = change.Sample()
	w.headTime = w.time / 1000
	if head := l.find(w.head); head != nil && head.headTime > 0 {
		w.headTime = head.headTime
	}
	if len(w.lines) == 0 {
		w.paths = nil
	}
	return len(w.lines) > 0
}
