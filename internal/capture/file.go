package capture

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/redact"
)

// maxDigested keeps a digest cheap enough for a hook.
const maxDigested = 1 << 20

// FileDigest returns a short hash of a file's content, or "" if that is not cheap to read.
func FileDigest(root, path string) string {
	data, ok := readSmall(root, path)
	if !ok {
		return ""
	}
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data))
}

// LinesOf returns the lines of a file in the worktree at root, or none if that is not cheap to read.
func LinesOf(root, path string) lines.Set {
	text, _ := readSmall(root, path)
	return lines.OfEdit(path, "", string(text))
}

// TextOf returns the content of the file at an absolute path, or "" if that is not cheap to read.
func TextOf(path string) string {
	text, _ := readSmall("", path)
	return string(text)
}

func readSmall(root, path string) (data []byte, ok bool) {
	path = absolute(root, path)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxDigested || redact.IsSecretFile(path) {
		return nil, false
	}
	data, err := os.ReadFile(path)
	return data, err == nil
}

// ChangedSince reports whether the file of an edit or read differs in the worktree at root from what the row saw.
func ChangedSince(root string, row index.Row) bool {
	return row.Path != "" && row.Digest != "" && FileDigest(root, row.Path) != row.Digest
}

// IsUndone reports whether the file in the worktree at root has lost most of the lines that some edits to it added,
// and has all that they removed, whatever took the edits back. If that is unknown, it reports false.
func IsUndone(root string, edits []index.Row) bool {
	var net lines.Set
	for _, edit := range edits {
		if edit.Worktree != root {
			return false
		}
		change := lines.FromBytes([]byte(edit.Lines))
		net = net.Then(change)
	}
	if len(net) == 0 || !ChangedSince(root, edits[len(edits)-1]) {
		return false
	}
	text, ok := readSmall(root, edits[0].Path)
	if _, err := os.Lstat(absolute(root, edits[0].Path)); !ok && !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	present := lines.OfEdit(edits[0].Path, "", string(text))
	removed := net.Filter(lines.Line.IsRemoved).Reversed()
	// A common line, such as "return nil", may have been in the file all along.
	return !net.Added().HalfIn(present) && removed.Shared(present) == len(removed)
}
