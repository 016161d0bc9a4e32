package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// Find returns the project that rows from elsewhere belong to, given the name
// that they use for it and the marks in their [Work], if any. It is a known
// project with one of the marks, or with that ID; else, without marks, the only
// project in a folder of that name; else a new project whose ID is name.
func Find(db *sql.DB, name string, marks []string) (*Project, error) {
	marks = slices.DeleteFunc(slices.Clone(marks), func(mark string) bool { return !isPortable(mark) })
	id, err := projectOfExport(db, name, marks)
	if id == "" && len(marks) == 0 && err == nil {
		id, err = projectWithName(db, name)
	}
	if err != nil {
		return nil, err
	}
	p := &Project{ID: cmp.Or(id, name), db: db}
	if err := transact(context.Background(), db, func(tx *sql.Tx) error { return addMarks(tx, p.ID, marks...) }); err != nil {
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

func isPortable(mark string) bool {
	return strings.HasPrefix(mark, "root:") || strings.HasPrefix(mark, "remote:") || strings.HasPrefix(mark, offshootPrefix)
}

// AreSiblings reports whether two projects' marks say that they only began from the same template:
// one of them was told apart from such a sibling, and they have nothing in common but a root.
func AreSiblings(marks, others []string) bool {
	isOffshoot := func(mark string) bool { return strings.HasPrefix(mark, offshootPrefix) }
	isShared := func(mark string) bool { return !strings.HasPrefix(mark, "root:") && slices.Contains(others, mark) }
	return slices.ContainsFunc(slices.Concat(marks, others), isOffshoot) && !slices.ContainsFunc(marks, isShared)
}

// projectOfExport returns the known project that has one of the marks and is no sibling of theirs, or "".
func projectOfExport(db *sql.DB, name string, marks []string) (string, error) {
	// In this order, a root comes after the marks that say more.
	ids, err := projectsWithMarks(db, slices.Sorted(slices.Values(marks))...)
	if err != nil {
		return "", err
	}
	if slices.Contains(ids, name) {
		return name, nil
	}
	for _, id := range ids {
		known, err := Named(db, id).Marks()
		if err != nil || !AreSiblings(marks, known) {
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
	marks, err := column(p.db, "SELECT mark FROM project_marks WHERE project = ? ORDER BY mark", p.ID)
	for _, mark := range marks {
		if folder, isFolder := strings.CutPrefix(mark, "path:"); isFolder {
			folders = append(folders, folder)
		}
		hasCommits = hasCommits || strings.HasPrefix(mark, "root:")
	}
	return folders, hasCommits, err
}
