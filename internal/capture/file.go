package capture

import (
	"fmt"
	"hash/crc32"
	"os"

	"github.com/backtrail-dev/backtrail/index"
)

// maxDigested keeps a digest cheap enough for a hook.
const maxDigested = 1 << 20

// FileDigest returns a short hash of a file's content, or "" if that is not cheap to tell.
func FileDigest(root, path string) string {
	path = absolute(root, path)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxDigested || index.IsSecretFile(path) {
		return ""
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data))
}

// ChangedSince reports whether the file of an edit or read differs in the worktree at root from what the row saw.
func ChangedSince(root string, row index.Row) bool {
	return row.Path != "" && row.Digest != "" && FileDigest(root, row.Path) != row.Digest
}
