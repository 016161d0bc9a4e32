package ancestry

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// A Split is a clone that has turned out to be a project of its own. Its git work has moved, and its rows are still to.
type Split struct {
	From, To string
	// Worktrees are those of the clone, also the ones that are gone.
	Worktrees []string

	name string
}

// Splits returns those whose rows have not all been moved.
func Splits(db *sql.DB) (splits []Split, err error) {
	err = eachRow(db, func(rows *sql.Rows) error {
		var split Split
		var value []byte
		if err := rows.Scan(&split.name, &value); err != nil {
			return err
		}
		err := json.Unmarshal(value, &split)
		splits = append(splits, split)
		return err
	}, "SELECT name, value FROM ancestry_state WHERE name > 'parting:' AND name < 'parting;' ORDER BY rowid")
	return splits, err
}

// Done notes that the rows have been moved.
func (p Split) Done(tx *sql.Tx) error {
	_, err := tx.Exec("DELETE FROM ancestry_state WHERE name = ?", p.name)
	return err
}

// review compares a project's clones again, after one of them has changed. It returns that one's project.
func review(ctx context.Context, db *sql.DB, c Checkout, own *clone) (string, error) {
	hadOrigin := own.Origin
	if err := own.read(ctx, c); err != nil {
		return own.project, err
	}
	clones, err := clonesOf(db, own.project)
	if err != nil {
		return own.project, err
	}
	var older []*clone
	for _, other := range clones {
		if other.folder == own.folder {
			other = own
		}
		hasLeft, err := other.leaveIfSibling(ctx, db, older)
		if err != nil {
			return own.project, err
		}
		if !hasLeft {
			older = append(older, other)
		}
	}
	remote := ""
	if own.Origin != hadOrigin {
		remote = c.remoteFingerprint(ctx)
	}
	own.Head = c.Head
	return own.project, transact(ctx, db, func(tx *sql.Tx) error {
		if isPortable(remote) {
			if err := addFingerprints(tx, own.project, remote); err != nil {
				return err
			}
		}
		// Another process may have moved the clone to another project meanwhile, so only its state is written.
		_, err := tx.Exec("UPDATE ancestry_state SET value = ? WHERE name = ?", own.encoded(), checkoutName(own.folder))
		return err
	})
}

func (c *clone) encoded() []byte {
	// It holds only strings and booleans.
	data, _ := json.Marshal(c.checkoutState)
	return data
}

func (c *clone) leaveIfSibling(ctx context.Context, db *sql.DB, older []*clone) (bool, error) {
	if len(older) == 0 || c.isGone() {
		return false, nil
	}
	if err := c.read(ctx, c.checkout()); err != nil {
		return false, err
	}
	siblingOf, _, err := c.among(ctx, older)
	if err != nil || siblingOf == nil {
		return false, err
	}
	roots, err := column(db, "SELECT mark FROM project_marks WHERE project = ? AND mark LIKE 'root:%'", c.project)
	if err != nil {
		return false, err
	}
	others, err := projectsWithFingerprints(db, roots...)
	if err != nil {
		return false, err
	}
	split := Split{From: c.project}
	if split.To, err = c.chooseProject(ctx, db, slices.DeleteFunc(others, func(id string) bool { return id == c.project }),
		""); err != nil {
		return false, err
	}
	if split.Worktrees, err = c.worktrees(ctx, db, siblingOf); err != nil {
		return false, err
	}
	m := c.checkout().fingerprints(ctx)
	if split.To == "" {
		split.To = m.markAsOffshoot()
	}
	err = transact(ctx, db, func(tx *sql.Tx) error { return c.leave(tx, split, m, roots) })
	if err == nil {
		c.project = split.To
	}
	return true, err
}

// worktrees returns those in the project's history that are this clone's and not the other's.
func (c *clone) worktrees(ctx context.Context, db *sql.DB, other *clone) ([]string, error) {
	repo := c.checkout().Repo()
	own := append(repo.LinkedWorktrees(), c.folder)
	places, err := column(db, "SELECT substr(name, 10) FROM ancestry_state WHERE name LIKE 'checkout:%' AND project = ? AND CAST(value AS TEXT) ->> 'Birth' = ?",
		c.project, c.Birth)
	if err != nil {
		return nil, err
	}
	// It was in these places before a move.
	own = append(own, slices.DeleteFunc(places, func(folder string) bool { return git.At(folder).GitDir != "" })...)
	recorded, err := column(db, "SELECT DISTINCT worktree FROM work WHERE project = ?", c.project)
	if err != nil {
		return nil, err
	}
	for _, root := range recorded {
		if !paths.IsAbs(root) || slices.Contains(own, root) || git.At(root).GitDir != "" {
			continue
		}
		// A worktree that is gone is known by where it lay, or else by a commit that it stood on.
		isOwn := git.Find(root).Folder() == c.folder
		if !isOwn && !other.isGone() {
			if isOwn, err = c.hasCommitsOf(ctx, db, root, other); err != nil {
				return nil, err
			}
		}
		if isOwn {
			own = append(own, root)
		}
	}
	return own, nil
}

func (c *clone) hasCommitsOf(ctx context.Context, db *sql.DB, worktree string, other *clone) (bool, error) {
	heads, err := column(db, "SELECT DISTINCT head FROM work WHERE project = ? AND worktree = ? LIMIT 100", c.project, worktree)
	if err != nil {
		return false, err
	}
	here, err := c.checkout().Repo().Existing(ctx, slices.DeleteFunc(heads, func(head string) bool { return !git.IsCommitID(head) }))
	if err != nil {
		return false, err
	}
	there, err := other.checkout().Repo().Existing(ctx, here)
	return len(here) > len(there), err
}

func (c *clone) leave(tx *sql.Tx, split Split, m fingerprints, roots []string) error {
	for _, fingerprint := range []string{m.remote, m.birth, m.path} {
		if _, err := tx.Exec("DELETE FROM project_marks WHERE project = ? AND mark = ?", split.From, fingerprint); err != nil {
			return err
		}
	}
	if _, err := tx.Exec("DELETE FROM project_marks WHERE project = ? AND mark = ? AND ?", split.From, m.name,
		m.name != "name:"+Named(nil, split.From).Name()); err != nil {
		return err
	}
	if err := addFingerprints(tx, split.To, append(m.all(), roots...)...); err != nil {
		return err
	}
	if err := moveWork(tx, split); err != nil {
		return err
	}
	if err := saveState(tx, "parting:"+digest(split.From, c.folder), "", split); err != nil {
		return err
	}
	return saveState(tx, checkoutName(c.folder), split.To, c.checkoutState)
}

// moveWork gives each side the drafts and topics of its own worktrees. Both keep the rest, which either may have rows on.
func moveWork(tx *sql.Tx, split Split) error {
	if _, err := Named(nil, split.From).nextRevision(tx); err != nil {
		return err
	}
	revision, err := Named(nil, split.To).nextRevision(tx)
	if err != nil {
		return err
	}
	const (
		isLeaving = "worktree IN (SELECT value FROM json_each(:worktrees))"
		isPrivate = "(stamp <> head OR topic <> '') AND worktree NOT IN ('', :elsewhere)"
		columns   = "stamp, head, head_time, branch, topic, worktree, time, session, postponed, uncommitted, identity, undoes, lines, paths"
	)
	for _, statement := range []string{
		"INSERT OR IGNORE INTO work (project, revision, " + columns + ") SELECT :to, :revision, " + columns +
			" FROM work WHERE project = :from AND (" + isLeaving + " OR NOT (" + isPrivate + ")) ORDER BY id",
		`INSERT OR IGNORE INTO work_links SELECT :to, stamp, target, identity FROM work_links
			WHERE project = :from AND stamp IN (SELECT stamp FROM work WHERE project = :to)`,
		"DELETE FROM work WHERE project = :from AND " + isLeaving + " AND " + isPrivate,
		"DELETE FROM work_links WHERE project = :from AND stamp NOT IN (SELECT stamp FROM work WHERE project = :from)",
	} {
		_, err := tx.Exec(statement, sql.Named("from", split.From), sql.Named("to", split.To), sql.Named("revision", revision),
			sql.Named("worktrees", jsonList(split.Worktrees)), sql.Named("elsewhere", Elsewhere))
		if err != nil {
			return err
		}
	}
	return nil
}
