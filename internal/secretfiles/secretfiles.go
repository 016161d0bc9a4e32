// Package secretfiles finds a project's files of secrets and reads their values, quickly enough for every hook.
package secretfiles

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/internal/system"
)

const (
	// maxFolders bounds the search, which takes the shallowest folders first.
	maxFolders = 200
	maxFiles   = 100
	maxBytes   = 256 << 10
)

// skipped hold other people's code, or what a build made.
var skipped = []string{".git", "node_modules", "vendor", ".venv", "venv", "__pycache__", "target", "dist", "build", ".cache", "testdata"}

// A Listing remembers where a project's files of secrets are. It never holds what is in them.
type Listing struct {
	// Folders are by their paths from the root. One is read again only when it has changed.
	Folders map[string]folder
	// Named are files that the agent has used. They count however deep they lie.
	Named []string

	root      string
	isChanged bool
}

type folder struct {
	Modified       int64
	Folders, Files []string `json:",omitempty"`
}

// Load returns the listing of a root, brought up to date. A cache that is missing or damaged only costs time.
func Load(root, cache string) *Listing {
	l := &Listing{root: root}
	if data, err := os.ReadFile(cache); err != nil || json.Unmarshal(data, l) != nil {
		*l = Listing{root: root}
	}
	known := l.Folders
	l.Folders = map[string]folder{}
	for queue := []string{"."}; len(queue) > 0 && len(l.Folders) < maxFolders; queue = queue[1:] {
		f := l.refresh(queue[0], known[queue[0]])
		l.Folders[queue[0]] = f
		for _, name := range f.Folders {
			queue = append(queue, paths.Join(queue[0], name))
		}
	}
	return l
}

func (l *Listing) refresh(path string, known folder) (f folder) {
	path = paths.Join(l.root, path)
	info, err := os.Stat(path)
	if err != nil {
		return f
	}
	if known.Modified == info.ModTime().UnixNano() {
		return known
	}
	// A change within the same tick of the file system's clock would go unseen.
	if time.Since(info.ModTime()).Abs() > 50*time.Millisecond {
		f.Modified = info.ModTime().UnixNano()
	}
	// What cannot be listed cannot be printed by the agent either.
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() && !slices.Contains(skipped, name) && len(f.Folders) < maxFolders:
			f.Folders = append(f.Folders, name)
		case !entry.IsDir() && redact.IsSecretFile(filepath.Base(path)+"/"+name):
			f.Files = append(f.Files, name)
		}
	}
	l.isChanged = l.isChanged || f.Modified != known.Modified
	return f
}

// Add notes a file that the agent has used, if it is one of secrets. It reports whether that is news.
func (l *Listing) Add(path string) bool {
	if !redact.IsSecretFile(path) || slices.Contains(l.files(), path) {
		return false
	}
	if _, err := os.Stat(path); err != nil {
		return false
	}
	l.Named, l.isChanged = append(l.Named[max(0, len(l.Named)-maxFiles):], path), true
	return true
}

func (l *Listing) files() []string {
	var found []string
	for _, path := range slices.Sorted(maps.Keys(l.Folders)) {
		for _, name := range l.Folders[path].Files {
			found = append(found, paths.Join(l.root, path, name))
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return len(a) - len(b) })
	return slices.Concat(found[:min(len(found), maxFiles)], l.Named)
}

// Values reads the files as they are now.
func (l *Listing) Values() (known redact.Known) {
	for _, path := range l.files() {
		// A password manager may serve the file as a pipe, which would block.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
			continue
		}
		if data, err := os.ReadFile(path); err == nil {
			text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
			known = append(known, redact.ValuesIn(path, string(text))...)
		}
	}
	if len(known) == 0 {
		return nil
	}
	return known.WithoutWords(append(slices.Collect(maps.Keys(l.Folders)), filepath.Base(l.root))...)
}

// IsChanged reports whether the listing differs from its cache.
func (l *Listing) IsChanged() bool { return l.isChanged }

// Save writes the cache. It does not wait for the disk, since a torn cache is only read as none.
func (l *Listing) Save(cache string) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	if err := system.MakePrivateFolder(paths.Dir(cache)); err != nil {
		return err
	}
	l.isChanged = false
	return os.WriteFile(cache, data, 0o600)
}
