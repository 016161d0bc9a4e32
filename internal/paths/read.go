package paths

import (
	"errors"
	"io/fs"
	"os"
)

// maxRead is the largest file that is read.
const maxRead = 1 << 20

// ReadFiles returns those of some files that exist. It reports false if one of them could not be read.
func ReadFiles(root string, names []string) (files map[string][]byte, isWhole bool) {
	files, isWhole = map[string][]byte{}, true
	for _, path := range names {
		full := Join(root, path)
		info, err := os.Stat(full)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxRead {
			isWhole = false
		} else if files[path], err = os.ReadFile(full); err != nil {
			isWhole = false
		}
	}
	return files, isWhole
}
