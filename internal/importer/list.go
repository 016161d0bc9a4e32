package importer

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent/clients"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// A listedFile is a file of history that was found in a folder.
type listedFile struct {
	path            string
	began, modified time.Time
	// isFolderGone is set if the folder that its session worked in no longer exists.
	isFolderGone bool
}

// compareFiles puts a session before its forks. Those whose folder is gone come last,
// when the repositories that it may have been a worktree of are known.
func compareFiles(a, b listedFile) int {
	switch {
	case a.isFolderGone == b.isFolderGone:
		return cmp.Or(a.began.Compare(b.began), a.modified.Compare(b.modified))
	case a.isFolderGone:
		return 1
	}
	return -1
}

// listFiles replaces each folder among some paths with its files of history.
func (r *run) listFiles(given []string) (files []string) {
	seen := map[string]bool{}
	// named are the files since the last folder. A shell's pattern lists them by name, and so a fork before its parent.
	var named []listedFile
	add := func(found []listedFile) {
		slices.SortStableFunc(found, compareFiles)
		for _, file := range found {
			files = append(files, file.path)
		}
	}
	for _, root := range given {
		switch info, err := os.Stat(root); {
		case err == nil && info.IsDir():
			add(named)
			add(r.walk(root, seen))
			named = nil
		case err == nil && info.Mode().IsRegular():
			began, _ := readOpening(root)
			named = append(named, listedFile{path: root, began: began})
		default:
			named = append(named, listedFile{path: root})
		}
	}
	add(named)
	return files
}

// walk follows symbolic links. seen has the real paths so far, so that a loop ends and no file is read twice.
func (r *run) walk(path string, seen map[string]bool) (found []listedFile) {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	isHistory := info.Mode().IsRegular() && mayBeHistory(path)
	if !info.IsDir() && !isHistory {
		return nil
	}
	resolved := r.realPath(path)
	if seen[resolved] {
		return nil
	}
	seen[resolved] = true
	if isHistory {
		began, dir := readOpening(path)
		return []listedFile{{path, cmp.Or(began, info.ModTime()), info.ModTime(), dir != "" && !paths.Exists(dir)}}
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		r.summary.Failed = true
		r.summary.addProblem(path, err)
	}
	for _, entry := range entries {
		found = append(found, r.walk(paths.Join(path, entry.Name()), seen)...)
	}
	return found
}

func mayBeHistory(path string) bool {
	// macOS keeps a file's attributes in a second one with this prefix.
	if strings.HasPrefix(filepath.Base(path), "._") {
		return false
	}
	var head []byte
	switch strings.ToLower(filepath.Ext(path)) {
	case ".jsonl":
		return true
	case ".json":
		if file, err := os.Open(path); err == nil {
			defer file.Close()
			head, _ = bufio.NewReader(file).Peek(headBytes)
		}
	}
	return clients.UnpackerOf(path, asText(head)) != nil
}

func (r *run) realPath(path string) string {
	path = r.w.Absolute(path)
	if resolved, err := paths.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// readOpening returns the first timestamp and working folder near the start of a file.
// The file's own times will not do: they say when it was last written or copied, and a parent may outlive its fork.
func readOpening(path string) (began time.Time, dir string) {
	file, err := os.Open(path)
	if err != nil {
		return began, ""
	}
	defer file.Close()
	lines := bufio.NewScanner(io.LimitReader(file, bufio.MaxScanTokenSize))
	for (began.IsZero() || dir == "") && lines.Scan() {
		// An export is one indented document, with a field on each line.
		if millis, isTime := strings.CutPrefix(strings.TrimSpace(lines.Text()), `"created": `); isTime {
			created, _ := strconv.ParseInt(strings.TrimSuffix(millis, ","), 10, 64)
			return time.UnixMilli(created), ""
		}
		var record struct {
			Timestamp time.Time `json:"timestamp"`
			Dir       string    `json:"cwd"`
		}
		if json.Unmarshal(lines.Bytes(), &record) == nil {
			began = cmp.Or(began, record.Timestamp)
			dir = cmp.Or(dir, record.Dir)
		}
	}
	return began, dir
}
