package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// checkoutState remembers a clone's or a plain folder's project, so that git is asked only once.
type checkoutState struct {
	// Birth tells this repository from another that later takes its place.
	Birth string
	// Final is set once the repository has a commit to be known by.
	Final bool
	// Walked is how far the search for the root commit has got.
	Walked string
}

// marks are the signs by which a checkout is recognised, strongest first.
type marks struct{ root, remote, birth, path string }

func identify(ctx context.Context, db *sql.DB, c Checkout) (string, error) {
	place, birth := c.Root, ""
	if c.GitDir != "" {
		place, birth = c.repo().Folder(), "git"+c.repo().BirthVersion()
	}
	var state checkoutState
	name := "checkout:" + place
	known, err := loadState(db, name, &state)
	switch {
	case err != nil:
		return "", err
	case known != "" && (c.GitDir == "" || state.Birth == birth && (state.Final || c.Head == "")):
		return known, nil
	case state.Birth != birth:
		state = checkoutState{Birth: birth}
	}

	m := marks{path: "path:" + place}
	if id := c.repo().BirthID(); id != "" {
		// This follows a moved folder whose root commit is missing or was amended.
		m.birth = "birth:" + id
	}
	if c.Head != "" {
		m.remote = c.remoteMark(ctx)
		m.root, err = c.rootMark(ctx, &state)
		if ctx.Err() != nil {
			_ = transact(ctx, db, func(tx *sql.Tx) error { return saveState(tx, name, "", state) })
			return "", ctx.Err()
		}
		state.Final = err == nil
	}
	id, err := recognise(ctx, db, c, m)
	if err != nil {
		return "", err
	}
	folder := strings.TrimSuffix(filepath.Base(place), ".git")
	if isBare := place == c.repo().CommonDir(); isBare && strings.HasPrefix(filepath.Base(place), ".") {
		// A bare clone in a hidden folder, such as .bare, goes by the folder that holds it.
		folder = filepath.Base(filepath.Dir(place))
	}
	id = cmp.Or(id, folder+"-"+digest(cmp.Or(m.root, m.remote, m.path+birth))[:8])
	// The same marks give the same id again, so a read-only store loses nothing.
	_ = transact(ctx, db, func(tx *sql.Tx) error {
		if _, err := tx.Exec("DELETE FROM project_marks WHERE mark = ?", m.path); err != nil {
			return err
		}
		if err := addMarks(tx, id, m.root, m.remote, m.birth, m.path, "name:"+folder); err != nil {
			return err
		}
		return saveState(tx, name, id, state)
	})
	return id, nil
}

// recognise returns the known project that has these marks, or "".
func recognise(ctx context.Context, db *sql.DB, c Checkout, m marks) (string, error) {
	if id, err := projectWithMark(db, m.root, m.remote, m.birth); id != "" || err != nil {
		return id, err
	}
	if c.Head != "" && c.repo().ShallowVersion() != "" {
		if id, err := projectWithCommit(ctx, db, c); id != "" || err != nil {
			return id, err
		}
	}
	id, err := projectWithMark(db, m.path)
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

func projectWithMark(db *sql.DB, marks ...string) (string, error) {
	for _, mark := range marks {
		ids, err := column(db, "SELECT project FROM project_marks WHERE mark = ?", mark)
		if len(ids) > 0 || err != nil {
			return first(ids), err
		}
	}
	return "", nil
}

// projectWithCommit recognises a shallow clone, which lacks the root, by a commit that rows were stamped with.
func projectWithCommit(ctx context.Context, db *sql.DB, c Checkout) (string, error) {
	heads, err := column(db, "SELECT head FROM work ORDER BY id DESC LIMIT 5000")
	if err != nil {
		return "", err
	}
	shared, _ := c.repo().Existing(ctx, slices.DeleteFunc(heads, func(head string) bool { return !git.IsCommitID(head) }))
	ids, err := column(db, "SELECT project FROM work WHERE head = ? LIMIT 1", first(shared))
	return first(ids), err
}

func addMarks(tx *sql.Tx, project string, marks ...string) error {
	for _, mark := range marks {
		if mark == "" {
			continue
		}
		if _, err := tx.Exec("INSERT OR IGNORE INTO project_marks VALUES (?, ?)", mark, project); err != nil {
			return err
		}
	}
	return nil
}

// rootMark follows first parents to the root commit, and notes its progress in state.
func (c Checkout) rootMark(ctx context.Context, state *checkoutState) (string, error) {
	err := c.repo().WalkToRoot(ctx, cmp.Or(state.Walked, c.Head), func(commit string) { state.Walked = commit })
	if ctx.Err() != nil {
		return "", err
	}
	root := state.Walked
	state.Walked = ""
	if err != nil || slices.Contains(c.repo().ShallowEdges(), root) {
		return "", err
	}
	return "root:" + root, nil
}

// remoteMark names origin. An origin on this machine gets the mark of its own folder.
func (c Checkout) remoteMark(ctx context.Context) string {
	switch host, path := c.repo().Origin(ctx); {
	case host != "":
		return "remote:" + digest(host, path)
	case path != "":
		return "path:" + path
	}
	return ""
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}
