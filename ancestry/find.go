package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// Find returns the project that rows from elsewhere belong to, given the name
// that they use for it and the fingerprints in their [Work], if any. It is a known
// project with one of the fingerprints, or with that ID; else, without fingerprints, the only
// project in a folder of that name; else a new project whose ID is name.
func Find(db *sql.DB, name string, fingerprints []string) (*Project, error) {
	fingerprints = lists.Keep(fingerprints, func(fingerprint string) bool { return isPortable(fingerprint) })
	id, err := projectOfExport(db, name, fingerprints)
	if id == "" && len(fingerprints) == 0 && err == nil {
		id, err = projectWithName(db, name)
	}
	if err != nil {
		return nil, err
	}
	p := &Project{ID: cmp.Or(id, name), db: db}
	if err := transact(context.Background(), db, func(tx *sql.Tx) error { return addFingerprints(tx, p.ID, fingerprints...) }); err != nil {
		return nil, err
	}
	paths, _, err := p.KnownFolders()
	for _, path := range paths {
		if repo := git.At(path); repo.GitDir != "" {
			p.Checkout = Checkout{Root: path, GitDir: repo.GitDir}
		}
	}
	return p, err
}

// Named returns the project with an ID, seen from no checkout.
func Named(db *sql.DB, id string) *Project { return &Project{ID: id, db: db} }

// Name returns the project's ID without the dash and the eight hex digits that follow its folder's name.
func (p *Project) Name() string {
	if cut := len(p.ID) - 9; cut > 0 && p.ID[cut] == '-' && strings.Trim(p.ID[cut+1:], "0123456789abcdef") == "" {
		return p.ID[:cut]
	}
	return p.ID
}

const offshootPrefix = "offshoot:"

func isPortable(fingerprint string) bool {
	return strings.HasPrefix(fingerprint, "root:") || strings.HasPrefix(fingerprint, "remote:") ||
		strings.HasPrefix(fingerprint, offshootPrefix)
}

// AreSiblings reports whether two projects' fingerprints say that they only began from the same template:
// one of them was split from such a sibling, and they have nothing in common but a root.
func AreSiblings(fingerprints, others []string) bool {
	isOffshoot := func(fingerprint string) bool { return strings.HasPrefix(fingerprint, offshootPrefix) }
	isShared := func(fingerprint string) bool {
		return !strings.HasPrefix(fingerprint, "root:") && slices.Contains(others, fingerprint)
	}
	return slices.ContainsFunc(slices.Concat(fingerprints, others), isOffshoot) && !slices.ContainsFunc(fingerprints, isShared)
}

// projectOfExport returns the known project that has one of the fingerprints and is no sibling of theirs, or "".
func projectOfExport(db *sql.DB, name string, fingerprints []string) (string, error) {
	// In this order, a root comes after the fingerprints that say more.
	ids, err := projectsWithFingerprints(db, slices.Sorted(slices.Values(fingerprints))...)
	if err != nil {
		return "", err
	}
	if slices.Contains(ids, name) {
		return name, nil
	}
	for _, id := range ids {
		known, err := Named(db, id).Fingerprints()
		if err != nil || !AreSiblings(fingerprints, known) {
			return id, err
		}
	}
	return "", nil
}

func projectWithName(db *sql.DB, name string) (string, error) {
	folder := Named(db, name).Name()
	ids, err := column(db, "SELECT DISTINCT project FROM project_marks WHERE project = ? OR mark = ?", name, "name:"+folder)
	if len(ids) != 1 || slices.Contains(ids, name) {
		return "", err
	}
	return ids[0], err
}

// Lookup returns the IDs of the known projects that have name as their ID, or else as their folder's name.
func Lookup(db *sql.DB, name string) ([]string, error) {
	ids, err := column(db, "SELECT project FROM projects WHERE project = ?1 UNION SELECT project FROM project_marks WHERE mark = 'name:' || ?1", name)
	if slices.Contains(ids, name) {
		return []string{name}, err
	}
	return ids, err
}

// KnownFolders returns the folders in which a project has been seen, and whether it is known to have a commit.
func (p *Project) KnownFolders() (folders []string, hasCommits bool, err error) {
	fingerprints, err := column(p.db, "SELECT mark FROM project_marks WHERE project = ? ORDER BY mark", p.ID)
	for _, fingerprint := range fingerprints {
		if folder, isFolder := strings.CutPrefix(fingerprint, "path:"); isFolder {
			folders = append(folders, folder)
		}
		hasCommits = hasCommits || strings.HasPrefix(fingerprint, "root:")
	}
	return folders, hasCommits, err
}

// Folders returns where the checkouts of all known projects have been.
func Folders(db *sql.DB) ([]string, error) {
	fingerprints, err := column(db, "SELECT DISTINCT mark FROM project_marks WHERE mark GLOB 'path:*'")
	for i := range fingerprints {
		fingerprints[i] = strings.TrimPrefix(fingerprints[i], "path:")
	}
	return fingerprints, err
}
