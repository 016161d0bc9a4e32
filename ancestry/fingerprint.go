package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/paths"
)

// fingerprints are what a checkout is recognised by. Each is stored as its kind, a colon and its value.
type fingerprints struct {
	// root is the first commit, remote a hash of origin's address, and birth the identity of the repository's files on disk.
	root, remote, birth string
	// path and name are the folder's.
	path, name string
	// offshoot is set only for a project that began from the same root as an older one, and was split from it.
	offshoot string
}

func (f fingerprints) all() []string {
	return []string{f.root, f.remote, f.birth, f.path, f.name, f.offshoot}
}

func (c Checkout) folder() string {
	if c.GitDir == "" {
		return c.Root
	}
	return c.Repo().Folder()
}

// fingerprints returns all but the root, which may take long to find.
func (c Checkout) fingerprints(ctx context.Context) fingerprints {
	folder := c.folder()
	name := strings.TrimSuffix(filepath.Base(folder), ".git")
	if isBare := folder == c.Repo().CommonDir(); isBare && strings.HasPrefix(filepath.Base(folder), ".") {
		// A bare clone in a hidden folder, such as .bare, goes by the folder that holds it.
		name = filepath.Base(paths.Dir(folder))
	}
	f := fingerprints{path: "path:" + folder, name: "name:" + name}
	if id := c.Repo().BirthID(); id != "" {
		// This follows a moved folder whose root commit is missing or was amended.
		f.birth = "birth:" + id
	}
	if c.GitDir != "" {
		f.remote = c.remoteFingerprint(ctx)
	}
	return f
}

// markAsOffshoot returns the ID of a new project whose root another has already, and marks it as such.
func (f *fingerprints) markAsOffshoot() string {
	f.offshoot = offshootPrefix + digest(f.path, f.birth)
	return f.projectID(f.offshoot)
}

func (f fingerprints) projectID(fingerprint string) string {
	return strings.TrimPrefix(f.name, "name:") + "-" + digest(fingerprint)[:8]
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
	err := c.Repo().WalkToRoot(ctx, cmp.Or(state.Walked, c.Head), func(commit string) { state.Walked = commit })
	if ctx.Err() != nil {
		// Time ran out, so the next call goes on from Walked.
		return "", err
	}
	root := state.Walked
	state.Walked = ""
	if err != nil || slices.Contains(c.Repo().ShallowEdges(), root) {
		return "", err
	}
	return "root:" + root, nil
}

// remoteFingerprint names origin. An origin on this machine gets the fingerprint of its own folder.
func (c Checkout) remoteFingerprint(ctx context.Context) string {
	switch host, path := c.Repo().Origin(ctx); {
	case host != "":
		return "remote:" + digest(host, path)
	case path != "":
		return "path:" + path
	}
	return ""
}
