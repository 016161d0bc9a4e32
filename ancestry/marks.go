package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"strings"
)

// marks are the signs by which a checkout is recognised. offshoot is only for a project that shares its root with an older one.
type marks struct{ root, remote, birth, path, name, offshoot string }

func (m marks) all() []string { return []string{m.root, m.remote, m.birth, m.path, m.name, m.offshoot} }

func (c Checkout) place() string {
	if c.GitDir == "" {
		return c.Root
	}
	return c.repo().Folder()
}

// marks returns all but the root, which may take long to find.
func (c Checkout) marks(ctx context.Context) marks {
	place := c.place()
	folder := strings.TrimSuffix(filepath.Base(place), ".git")
	if isBare := place == c.repo().CommonDir(); isBare && strings.HasPrefix(filepath.Base(place), ".") {
		// A bare clone in a hidden folder, such as .bare, goes by the folder that holds it.
		folder = filepath.Base(filepath.Dir(place))
	}
	m := marks{path: "path:" + place, name: "name:" + folder}
	if id := c.repo().BirthID(); id != "" {
		// This follows a moved folder whose root commit is missing or was amended.
		m.birth = "birth:" + id
	}
	if c.GitDir != "" {
		m.remote = c.remoteMark(ctx)
	}
	return m
}

// branchOff returns the ID of a new project whose root another has already, and marks it as such.
func (m *marks) branchOff() string {
	m.offshoot = offshootPrefix + digest(m.path, m.birth)
	return m.projectID(m.offshoot)
}

func (m marks) projectID(sign string) string {
	return strings.TrimPrefix(m.name, "name:") + "-" + digest(sign)[:8]
}

// projectsWithMarks returns those with any of the marks, by the order of the marks. Offshoots come last.
func projectsWithMarks(db *sql.DB, marks ...string) (projects []string, err error) {
	for _, mark := range marks {
		ids, err := column(db, `SELECT project FROM project_marks m WHERE mark = ?
			ORDER BY EXISTS (SELECT 1 FROM project_marks WHERE project = m.project AND mark LIKE 'offshoot:%')`, mark)
		if err != nil {
			return nil, err
		}
		projects = append(projects, ids...)
	}
	return projects, nil
}

func projectWithMark(db *sql.DB, marks ...string) (string, error) {
	ids, err := projectsWithMarks(db, marks...)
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
