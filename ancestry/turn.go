package ancestry

import (
	"database/sql"
	"strings"
	"time"
)

// provisionalInfix takes the place of a draft's plus in the stamp of a running turn. Stamps are stored and sent, so their form is fixed.
const provisionalInfix = "+~"

// A Turn is the part of a session between a prompt and its reply.
type Turn struct {
	Session, ID string
	// Time is when the event being stamped happened, and Edited whether it changed a file.
	Time   time.Time
	Edited bool
}

// Provisional returns the stamp for rows of a turn that is still running. It
// needs neither git nor the store. It is "" where the repository has no commit.
func (c Checkout) Provisional(turn Turn) string {
	if c.Head == "" {
		return c.orphanStamp()
	}
	return c.Head + provisionalInfix + digest(turn.Session, turn.ID, c.Branch, c.Root)
}

// Begin makes a provisional stamp known. Call it in the transaction that stores
// rows with that stamp. It starts no git process.
func (p *Project) Begin(tx *sql.Tx, turn Turn) error {
	c := p.Checkout
	if c.Head == "" {
		return p.beginOrphan(tx, turn.Time)
	}
	const insert = `INSERT INTO work (project, stamp, head, branch, topic, worktree, time, session, uncommitted, lines)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, iif(?2 = ?3, NULL, x'')) ON CONFLICT (project, stamp) DO `
	// A stamp that is known already changes only if this event is its earliest, or its first edit.
	const update = "UPDATE SET time = min(time, ?7), uncommitted = max(uncommitted, ?9) WHERE ?7 < time OR ?9 > uncommitted"
	at := turn.Time.UnixMilli()
	result, err := tx.Exec(insert+update, p.ID, c.Provisional(turn), c.Head, c.Branch, c.Topic, c.Root, at, turn.Session, turn.Edited)
	if err != nil {
		return err
	}
	if changed, err := result.RowsAffected(); err != nil || changed == 0 {
		return err
	}
	if c.Topic == "" || c.OwnHead {
		// HEAD becomes work too. If the turn is never finalized, its rows go with this commit.
		if _, err := tx.Exec(insert+"NOTHING", p.ID, c.Head, c.Head, c.Branch, c.Topic, c.Root, at-1, "", false); err != nil {
			return err
		}
	}
	_, err = p.nextRevision(tx)
	return err
}

// HasUnfinishedTurn reports whether the session has a provisional turn other than this one, or the worktree has a postponed one.
func (p *Project) HasUnfinishedTurn(turn Turn) (found bool, err error) {
	err = p.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM `+ofRunningTurn+` AND stamp <> ?2)
		OR EXISTS (SELECT 1 FROM work INDEXED BY work_provisional WHERE session <> '' AND postponed AND worktree = ?3)`,
		turn.Session, p.Checkout.Provisional(turn), p.Checkout.Root).Scan(&found)
	return found, err
}

// IsProvisional reports whether a stamp belongs to a turn that has not been finalized.
func IsProvisional(stamp string) bool { return strings.Contains(stamp, provisionalInfix) }

// Backdate lets a row join a provisional stamp though it is older than the turn's
// first hook. Call it in the transaction that stores the row.
func (p *Project) Backdate(tx *sql.Tx, stamp string, at time.Time) error {
	_, err := tx.Exec("UPDATE work SET time = ?1 WHERE project = ?2 AND stamp = ?3 AND session <> '' AND time > ?1",
		at.UnixMilli(), p.ID, stamp)
	return err
}
