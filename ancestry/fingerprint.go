package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"strings"
)

// fingerprints are what a checkout is recognised by. Each is stored as its kind, a colon and its value.
// offshoot is only for a project that shares its root with an older one.
type fingerprints struct{ root, remote, birth, path, name, offshoot string }

func (m fingerprints) all() []string {
	return []string{m.root, m.remote, m.birth, m.path, m.name, m.offshoot}
}

func (c Checkout) folder() string {
	if c.GitDir == "" {
		return c.Root
	}
	return c.repo().Folder()
}

// fingerprints returns all but the root, which may take long to find.
func (c Checkout) fingerprints(ctx context.Context) fingerprints {
	folder := c.folder()
	name := strings.TrimSuffix(filepath.Base(folder), ".git")
	if isBare := folder == c.repo().CommonDir(); isBare && strings.HasPrefix(filepath.Base(folder), ".") {
		// A bare clone in a hidden folder, such as .bare, goes by the folder that holds it.
		name = filepath.Base(filepath.Dir(folder))
	}
	m := fingerprints{path: "path:" + folder, name: "name:" + name}
	if id := c.repo().BirthID(); id != "" {
		// This follows a moved folder whose root commit is missing or was amended.
		m.birth = "birth:" + id
	}
	if c.GitDir != "" {
		m.remote = c.remoteFingerprint(ctx)
	}
	return m
}

// branchOff returns the ID of a new project whose root another has already, and marks it as such.
func (m *fingerprints) branchOff() string {
	m.offshoot = offshootPrefix + digest(m.path, m.birth)
	return m.projectID(m.offshoot)
}

func (m fingerprints) projectID(distinction string) string {
	return strings.TrimPrefix(m.name, "name:") + "-" + digest(distinction)[:8]
}

// projectsWithFingerprints returns those with any of the fingerprints, by the order of the fingerprints. Offshoots come last.
func projectsWithFingerprints(db *sql.DB, fingerprints ...string) (projects []string, err error) {
	for _, fingerprint := range fingerprints {
		ids, err := column(db, `SELECT project FROM project_marks m WHERE mark = ?
			ORDER BY EXISTS (SELECT 1 FROM project_marks WHERE project = m.project AND mark LIKE 'offshoot:%')`, fingerprint)
		if err != nil {
			return nil, err
		}
		projects = append(projects, ids...)
	}
	return projects, nil
}

func projectWithFingerprint(db *sql.DB, fingerprints ...string) (string, error) {
	ids, err := projectsWithFingerprints(db, fingerprints...)
	return first(ids), err
}

func addFingerprints(tx *sql.Tx, project string, fingerprints ...string) error {
	for _, fingerprint := range fingerprints {
		if fingerprint == "" {
			continue
		}
		if _, err := tx.Exec("INSERT OR IGNORE INTO project_marks VALUES (?, ?)", fingerprint, project); err != nil {
			return err
		}
	}
	return nil
}

// rootFingerprint follows first parents to the root commit, and notes its progress in state.
func (c Checkout) rootFingerprint(ctx context.Context, state *checkoutState) (string, error) {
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

// remoteFingerprint names origin. An origin on this machine gets the fingerprint of its own folder.
func (c Checkout) remoteFingerprint(ctx context.Context) string {
	switch host, path := c.repo().Origin(ctx); {
	case host != "":
		return "remote:" + digest(host, path)
	case path != "":
		return "path:" + path
	}
	return ""
}
