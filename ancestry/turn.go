package ancestry

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"
)

const provisionalInfix = "+~"

// A Turn is the part of a session between a prompt and its reply.
type Turn struct {
	Session, ID string
	// Time is when the event being stamped happened, and Edited whether it changed a file.
	Time   time.Time
	Edited bool
}

// Provisional returns the stamp for rows of a turn that is still running. It
// needs neither git nor the store. It is "" where there is no commit.
func (c Checkout) Provisional(turn Turn) string {
	if c.Head == "" {
		return ""
	}
	return c.Head + provisionalInfix + digest(turn.Session, turn.ID, c.Branch, c.Root)
}

// Begin makes a provisional stamp known. Call it in the transaction that stores
// rows with that stamp. It starts no git process.
func (p *Project) Begin(tx *sql.Tx, turn Turn) error {
	c := p.Checkout
	if c.Head == "" {
		return nil
	}
	const insert = `INSERT INTO work (project, stamp, head, branch, topic, worktree, time, session, uncommitted, lines)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, iif(?2 = ?3, NULL, x'')) ON CONFLICT (project, stamp) DO `
	at := turn.Time.UnixMilli()
	result, err := tx.Exec(insert+"UPDATE SET time = min(time, ?7), uncommitted = max(uncommitted, ?9) WHERE ?7 < time OR ?9 > uncommitted",
		p.ID, c.Provisional(turn), c.Head, c.Branch, c.Topic, c.Root, at, turn.Session, turn.Edited)
	if err != nil {
		return err
	}
	if changed, err := result.RowsAffected(); err != nil || changed == 0 {
		return err
	}
	if c.Topic == "" || c.OwnHead {
		// If the turn is never settled, its rows go with this commit.
		if _, err := tx.Exec(insert+"NOTHING", p.ID, c.Head, c.Head, c.Branch, c.Topic, c.Root, at-1, "", false); err != nil {
			return err
		}
	}
	_, err = p.nextRevision(tx)
	return err
}

// Interrupted reports whether the session has an unsettled turn other than this one.
func (p *Project) Interrupted(turn Turn) (found bool, err error) {
	err = p.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM work INDEXED BY work_provisional
		WHERE session <> '' AND session = ? AND project = ? AND stamp <> ?)`,
		turn.Session, p.ID, p.Checkout.Provisional(turn)).Scan(&found)
	return found, err
}

// A Restamp gives a new stamp and branch to a session's rows that have the stamp from.
// None of them is older than since.
type Restamp func(tx *sql.Tx, session string, since time.Time, from, to, branch string) error

// Settle looks at the worktree and returns the stamp for its present state,
// or "" where there is no commit. It also ends the session's turn: restamp is
// called for each provisional stamp, in one transaction. With no session,
// restamp may be nil. A settled stamp never changes.
func (p *Project) Settle(ctx context.Context, session string, restamp Restamp) (string, error) {
	if p.Checkout.Head == "" {
		return "", nil
	}
	l, err := p.load()
	if err != nil {
		return "", err
	}
	segments := slices.DeleteFunc(slices.Clone(l.work), func(w *work) bool { return session == "" || w.session != session })
	made := l.catchUp(ctx)
	present, isFresh, err := l.stamp(ctx)
	if err != nil {
		return "", err
	}
	placed := l.place(ctx, segments, ending{present, isFresh, made})
	// Whatever is left unscanned here is scanned by the next call.
	_ = l.findCarriers(ctx)

	return present.stamp, transact(ctx, p.db, func(tx *sql.Tx) error {
		for i, segment := range segments {
			segment.changed = false
			branch := placed[i].branch
			if placed[i] == present {
				branch = p.Checkout.Branch
			}
			_, err := tx.Exec("DELETE FROM work WHERE project = ? AND stamp = ?", p.ID, segment.stamp)
			err = errors.Join(err, restamp(tx, session, time.UnixMilli(segment.time), segment.stamp, placed[i].stamp, branch))
			if err != nil {
				return err
			}
			placed[i].changed = true
		}
		_, err := l.save(tx)
		return errors.Join(err, saveState(tx, p.stateName("worktree", p.Checkout.Root), p.ID, l.worktree))
	})
}

// IsProvisional reports whether a stamp belongs to a turn that has not been settled.
func IsProvisional(stamp string) bool { return strings.Contains(stamp, provisionalInfix) }

// Backdate lets a row join a provisional stamp though it is older than the turn's
// first hook. Call it in the transaction that stores the row.
func (p *Project) Backdate(tx *sql.Tx, stamp string, at time.Time) error {
	_, err := tx.Exec("UPDATE work SET time = ?1 WHERE project = ?2 AND stamp = ?3 AND session <> '' AND time > ?1", at.UnixMilli(), p.ID, stamp)
	return err
}
