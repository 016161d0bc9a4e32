package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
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
		place = strings.TrimSuffix(c.commonDir(), string(filepath.Separator)+".git")
		// git writes this file once, when it makes the repository.
		birth = "git" + fileVersion(c.commonDir(), "description")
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
	if info, err := os.Stat(filepath.Join(c.commonDir(), "description")); c.GitDir != "" && err == nil {
		// This follows a moved folder whose root commit is missing or was amended.
		m.birth = fmt.Sprint("birth:", info.Sys().(*syscall.Stat_t).Ino, "@", info.ModTime().UnixNano())
	}
	if c.Head != "" {
		m.remote = c.remoteMark(ctx)
		m.root, err = c.rootMark(ctx, &state)
		if ctx.Err() != nil {
			_ = transact(db, func(tx *sql.Tx) error { return saveState(tx, name, "", state) })
			return "", ctx.Err()
		}
		state.Final = err == nil
	}
	id, err := recognise(ctx, db, c, m)
	if err != nil {
		return "", err
	}
	folder := strings.TrimSuffix(filepath.Base(place), ".git")
	id = cmp.Or(id, folder+"-"+digest(cmp.Or(m.root, m.remote, m.path+birth))[:8])
	// The same marks give the same id again, so a read-only store loses nothing.
	_ = transact(db, func(tx *sql.Tx) error {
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
	if c.Head != "" && c.isShallow() {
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
	shared, _ := c.existing(ctx, slices.DeleteFunc(heads, func(head string) bool { return !isCommitID(head) }))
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

func (c Checkout) isShallow() bool { return exists(c.commonDir(), "shallow") }

// rootMark follows first parents to the root commit, and notes its progress in state.
func (c Checkout) rootMark(ctx context.Context, state *checkoutState) (string, error) {
	err := c.each(ctx, nil, []string{"rev-list", "--first-parent", cmp.Or(state.Walked, c.Head), "--"}, func(commit string) bool {
		state.Walked = commit
		return true
	})
	if ctx.Err() != nil {
		return "", err
	}
	root := state.Walked
	state.Walked = ""
	if err != nil || strings.Contains(readText(c.commonDir(), "shallow"), root) {
		return "", err
	}
	return "root:" + root, nil
}

// remoteMark is the same for the ssh and https forms of origin's URL. A local
// origin gets the mark of its own folder.
func (c Checkout) remoteMark(ctx context.Context) string {
	lines, _ := c.lines(ctx, nil, "config", "--local", "--get", "remote.origin.url")
	remote := first(lines)
	host, path, isSCP := strings.Cut(remote, ":")
	if u, err := url.Parse(remote); err == nil && strings.Contains(remote, "://") {
		host, path = u.Hostname(), u.Path
	} else if !isSCP || strings.Contains(host, "/") {
		host, path = "", remote
	}
	switch {
	case remote == "":
		return ""
	case host == "":
		return "path:" + strings.TrimSuffix(resolve(c.Root, path), string(filepath.Separator)+".git")
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	return "remote:" + digest(strings.ToLower(host), strings.TrimSuffix(strings.Trim(path, "/"), ".git"))
}
