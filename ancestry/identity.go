package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// checkoutState remembers a clone's or a plain folder's project, so that git is asked only once.
type checkoutState struct {
	// Birth distinguishes this repository from another that later takes its place.
	Birth string
	// Final is set once the repository has a commit to be known by.
	Final bool
	// Walked is how far the search for the root commit has got.
	Walked string
	lineage
}

func checkoutName(folder string) string { return "checkout:" + folder }

func identify(ctx context.Context, db *sql.DB, c Checkout) (string, error) {
	own, birth := &clone{folder: c.folder()}, ""
	if c.GitDir != "" {
		birth = "git" + c.Repo().BirthVersion()
	}
	var err error
	own.project, err = loadState(db, checkoutName(own.folder), &own.checkoutState)
	switch isKnown := own.project != "" && own.Birth == birth; {
	case err != nil:
		return "", err
	case own.project != "" && c.GitDir == "", isKnown && c.Head == "":
		return own.project, nil
	case isKnown && own.Final && own.Head == c.Head && own.Config == c.Repo().ConfigVersion():
		return own.project, nil
	case isKnown && own.Final:
		// After a failure it stays where it is, and the next call tries again.
		id, _ := review(ctx, db, c, own)
		return id, nil
	case own.Birth != birth:
		own.checkoutState = checkoutState{Birth: birth}
	}
	return identifyNew(ctx, db, c, own)
}

// identifyNew finds the project of a checkout that is new to the store, or starts one.
func identifyNew(ctx context.Context, db *sql.DB, c Checkout, own *clone) (id string, err error) {
	m, name := c.fingerprints(ctx), checkoutName(own.folder)
	if c.Head == "" {
		m.remote = ""
	} else {
		m.root, err = c.rootFingerprint(ctx, &own.checkoutState)
		if err == nil {
			err = own.read(ctx, c)
		}
		if ctx.Err() != nil {
			_ = transact(ctx, db, func(tx *sql.Tx) error { return saveState(tx, name, "", own.checkoutState) })
			return "", ctx.Err()
		}
		own.Final, own.Head = err == nil, c.Head
	}
	if id, err = recognise(ctx, db, c, own, &m); err != nil {
		return "", err
	}
	id = cmp.Or(id, m.projectID(cmp.Or(m.root, m.remote, m.path+own.Birth)))
	// The same fingerprints give the same id again, so a read-only store loses nothing.
	_ = transact(ctx, db, func(tx *sql.Tx) error {
		if _, err := tx.Exec("DELETE FROM project_marks WHERE mark = ?", m.path); err != nil {
			return err
		}
		if err := addFingerprints(tx, id, m.all()...); err != nil {
			return err
		}
		return saveState(tx, name, id, own.checkoutState)
	})
	if own.project = id; own.Final {
		// It may have joined a project that mixes siblings. After a failure, its next commit has that looked at again.
		id, _ = review(ctx, db, c, own)
	}
	return id, nil
}

// recognise returns the project that a checkout with these fingerprints belongs to, or "" for a new one with a root of its own.
func recognise(ctx context.Context, db *sql.DB, c Checkout, own *clone, m *fingerprints) (string, error) {
	candidates, err := projectsWithFingerprints(db, m.root)
	if err != nil {
		return "", err
	}
	if len(candidates) > 0 {
		return chooseAmongRelated(ctx, db, own, m, candidates)
	}
	if id, err := projectWithFingerprint(db, m.remote, m.birth); id != "" || err != nil {
		return id, err
	}
	if c.Head != "" && c.Repo().ShallowVersion() != "" {
		if id, err := projectWithCommit(ctx, db, c); id != "" || err != nil {
			return id, err
		}
	}
	id, err := projectWithFingerprint(db, m.path)
	if id == "" || c.GitDir == "" || c.Head != "" && m.root == "" {
		return id, err
	}
	// A folder's project carries on after git init, but not into an unrelated repository.
	roots, err := column(db, "SELECT mark FROM project_marks WHERE project = ? AND mark LIKE 'root:%'", id)
	if len(roots) > 0 {
		return "", err
	}
	return id, err
}

// chooseAmongRelated picks from the projects that have a checkout's root. It prefers the one that knows it by another fingerprint.
func chooseAmongRelated(ctx context.Context, db *sql.DB, own *clone, m *fingerprints, related []string) (string, error) {
	isUnrelated := func(id string) bool { return !slices.Contains(related, id) }
	born, err := projectsWithFingerprints(db, m.birth)
	if born = slices.DeleteFunc(born, isUnrelated); err != nil || len(born) > 0 {
		return first(born), err
	}
	known, err := projectsWithFingerprints(db, m.remote)
	if err != nil {
		return "", err
	}
	likely := first(slices.DeleteFunc(known, isUnrelated))
	if len(related) == 1 {
		// With more, the root is known to be a template's, and says nothing.
		likely = related[0]
	}
	id, err := own.chooseProject(ctx, db, related, likely)
	if id != "" || err != nil {
		return id, err
	}
	clones, err := clonesOf(db, related[0])
	if len(related) == 1 && slices.ContainsFunc(clones, func(c *clone) bool { return len(c.Tips) == 0 && c.isGone() }) {
		// That clone was never compared, and may have been of this repository. By joining and leaving, this one takes its rows along.
		return related[0], nil
	}
	return m.markAsOffshoot(), err
}

// projectWithCommit recognises a shallow clone, which lacks the root, by a commit that rows were stamped with.
func projectWithCommit(ctx context.Context, db *sql.DB, c Checkout) (string, error) {
	heads, err := column(db, "SELECT head FROM work ORDER BY id DESC LIMIT 5000")
	if err != nil {
		return "", err
	}
	shared, _ := c.Repo().Existing(ctx, slices.DeleteFunc(heads, func(head string) bool { return !git.IsCommitID(head) }))
	ids, err := column(db, "SELECT project FROM work WHERE head = ? LIMIT 1", first(shared))
	return first(ids), err
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}
