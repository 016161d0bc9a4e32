package ancestry

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Limits on untracked files, which are often build output that nobody ignored.
const (
	maxUntrackedFiles = 2000
	maxUntrackedBytes = 64 << 20
	maxHashedFile     = 16 << 20
	// maxTextFile matches core.bigFileThreshold in gitOptions.
	maxTextFile = 1 << 20
)

// uncommitted returns how the worktree differs from HEAD: in paths, or everywhere if there are none.
func (c Checkout) uncommitted(ctx context.Context, paths []string) (*change, error) {
	var untracked []string
	listed := make(chan error, 1)
	go func() {
		var err error
		untracked, err = c.records(ctx, maxUntrackedFiles, append([]string{"ls-files", "-oz", "--exclude-standard", "--"}, paths...)...)
		listed <- err
	}()
	patch := patchReader{change: newChange()}
	args := slices.Concat([]string{"diff-index"}, patchOptions, []string{c.Head, "--"}, paths)
	err := c.stream(ctx, nil, args, func(r *bufio.Reader) error {
		return eachLine(r, func(text []byte) error {
			if patch.readLine(text); patch.read > maxChangeLines {
				return errEnough
			}
			return nil
		})
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	if err = errors.Join(err, <-listed); err != nil {
		return nil, err
	}
	room := maxUntrackedBytes
	for _, path := range untracked {
		if room > 0 && patch.read <= maxChangeLines && ctx.Err() == nil {
			room -= c.countUntracked(patch.change, path)
		}
	}
	return patch.change, nil
}

// countUntracked counts a new file as git would show it, and returns the bytes read.
func (c Checkout) countUntracked(ch *change, path string) int {
	data := readAsBlob(filepath.Join(c.Root, path))
	file := ch.file(path)
	if len(data) > maxTextFile || bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 {
		hash := sha1.New()
		if len(c.Head) == 2*sha256.Size {
			hash = sha256.New()
		}
		hash.Write(fmt.Appendf(nil, "blob %d\x00", len(data)))
		hash.Write(data)
		ch.count(file, hex.AppendEncode(nil, hash.Sum(nil)), 1)
		return len(data)
	}
	for text := range bytes.Lines(data) {
		ch.count(file, text, 1)
	}
	return len(data)
}

func readAsBlob(path string) []byte {
	if target, err := os.Readlink(path); err == nil {
		return []byte(target)
	}
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxHashedFile {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}
