package importer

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

	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// list expands folders into their files of history, in the order in which their
// sessions began, so that a session comes in before its forks. Those whose folder is gone
// come last, when the repositories that it may have been a worktree of are known.
func (l *loader) list(paths []string) (files []string) {
	seen := map[string]bool{}
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		found := l.walk(root, seen)
		slices.SortStableFunc(found, func(a, b listed) int {
			return cmp.Or(a.isGone-b.isGone, a.began.Compare(b.began), a.modified.Compare(b.modified))
		})
		for _, file := range found {
			files = append(files, file.path)
		}
	}
	return files
}

type listed struct {
	path            string
	began, modified time.Time
	isGone          int
}

// walk follows symbolic links. seen holds the real paths met so far, so a loop ends and no file is read twice.
func (l *loader) walk(path string, seen map[string]bool) (found []listed) {
	info, err := os.Stat(path)
	name := filepath.Base(path)
	isHistory := (strings.EqualFold(filepath.Ext(name), ".jsonl") || clients.Unpacking(name, nil) != nil) && !strings.HasPrefix(name, "._")
	isWanted := err == nil && (info.IsDir() || info.Mode().IsRegular() && isHistory)
	if !isWanted {
		return nil
	}
	resolved := l.realPath(path)
	if seen[resolved] {
		return nil
	}
	seen[resolved] = true
	if !info.IsDir() {
		began, dir := opening(path)
		file := listed{path: path, began: cmp.Or(began, info.ModTime()), modified: info.ModTime()}
		if dir != "" && !workspace.Exists(dir) {
			file.isGone = 1
		}
		return []listed{file}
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

// opening returns the first timestamp and working folder near the start of a file. A file's own
// times say when it was last written or copied, and a parent may outlive its fork.
func opening(path string) (began time.Time, dir string) {
	file, err := os.Open(path)
	if err != nil {
		return began, ""
	}
	defer file.Close()
	lines := bufio.NewScanner(io.LimitReader(file, bufio.MaxScanTokenSize))
	for (began.IsZero() || dir == "") && lines.Scan() {
		var record struct {
			Timestamp time.Time `json:"timestamp"`
			Dir       string    `json:"cwd"`
		}
		if json.Unmarshal(lines.Bytes(), &record) == nil {
			began, dir = cmp.Or(began, record.Timestamp), cmp.Or(dir, record.Dir)
		}
	}
	return began, dir
}
