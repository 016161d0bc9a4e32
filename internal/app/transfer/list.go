package transfer

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// list expands folders into their JSON Lines files, in the order in which their
// sessions began, so that a session comes in before its forks.
func (l *loader) list(paths []string) (files []string) {
	seen := map[string]bool{}
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		found := l.walk(root, seen)
		slices.SortStableFunc(found, func(a, b listed) int { return cmp.Or(a.began.Compare(b.began), a.modified.Compare(b.modified)) })
		for _, file := range found {
			files = append(files, file.path)
		}
	}
	return files
}

type listed struct {
	path            string
	began, modified time.Time
}

// walk follows symbolic links. seen holds the real paths met so far, so a loop ends and no file is read twice.
func (l *loader) walk(path string, seen map[string]bool) (found []listed) {
	info, err := os.Stat(path)
	name := filepath.Base(path)
	isWanted := err == nil && (info.IsDir() || info.Mode().IsRegular() && strings.EqualFold(filepath.Ext(name), ".jsonl") && !strings.HasPrefix(name, "._"))
	if !isWanted {
		return nil
	}
	resolved := l.realPath(path)
	if seen[resolved] {
		return nil
	}
	seen[resolved] = true
	if !info.IsDir() {
		return []listed{{path, cmp.Or(firstTime(path), info.ModTime()), info.ModTime()}}
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		l.summary.Failed = true
		l.summary.problem(path, err)
	}
	for _, entry := range entries {
		found = append(found, l.walk(filepath.Join(path, entry.Name()), seen)...)
	}
	return found
}

func (l *loader) realPath(path string) string {
	path = l.Absolute(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// firstTime returns the first timestamp near the start of a file, or zero. A file's own
// times say when it was last written or copied, and a parent may outlive its fork.
func firstTime(path string) time.Time {
	file, err := os.Open(path)
	if err != nil {
		return time.Time{}
	}
	defer file.Close()
	lines := bufio.NewScanner(io.LimitReader(file, bufio.MaxScanTokenSize))
	for lines.Scan() {
		var record struct {
			Timestamp time.Time `json:"timestamp"`
		}
		if json.Unmarshal(lines.Bytes(), &record) == nil && !record.Timestamp.IsZero() {
			return record.Timestamp
		}
	}
	return time.Time{}
}
