package git

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// Limits on untracked files, which are often build output that nobody ignored.
const (
	maxUntrackedFiles = 2000
	maxUntrackedBytes = 64 << 20
	maxHashedFile     = 16 << 20
	// maxTextFile matches core.bigFileThreshold in globalOptions.
	maxTextFile = 1 << 20
)

// Uncommitted returns how the worktree differs from the commit head: in paths, or everywhere if there are none.
func (r Repo) Uncommitted(ctx context.Context, head string, paths []string) (*lines.Change, error) {
	var untracked []string
	listed := make(chan error, 1)
	go func() {
		var err error
		untracked, err = r.records(ctx, maxUntrackedFiles, append([]string{"ls-files", "-oz", "--exclude-standard", "--"}, paths...)...)
		listed <- err
	}()
	patch := patchReader{Change: lines.NewChange()}
	unfiltered, err := r.withoutFilters(ctx)
	if err != nil {
		return nil, errors.Join(err, <-listed)
	}
	args := slices.Concat([]string{"diff-index"}, patchOptions, []string{head, "--"}, paths)
	err = unfiltered.stream(ctx, nil, args, func(out *bufio.Reader) error {
		return eachLine(out, func(text []byte) error {
			patch.readLine(text)
			if patch.Read > maxChangeLines {
				return errEnough
			}
			return nil
		})
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	err = errors.Join(err, <-listed)
	if err != nil {
		return nil, err
	}
	isBinary, err := r.markedBinary(ctx, untracked)
	if err != nil {
		return nil, err
	}
	room := maxUntrackedBytes
	for _, path := range untracked {
		if room > 0 && patch.Read <= maxChangeLines && ctx.Err() == nil {
			room -= r.countUntracked(patch.Change, head, path, isBinary[path])
		}
	}
	// Files that there was no time to read would pass for unchanged.
	return patch.Change, ctx.Err()
}

// withoutFilters returns a repository whose git runs no clean filter, since one such as LFS's writes to the repository.
func (r Repo) withoutFilters(ctx context.Context) (Repo, error) {
	names, err := r.records(ctx, 1000, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`)
	if isNo(err) {
		return r, nil
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, name := range names {
		// An empty value is no command, and also false.
		r.settings = append(r.settings, fmt.Sprint("GIT_CONFIG_KEY_", count, "=", name), fmt.Sprint("GIT_CONFIG_VALUE_", count, "="))
		count++
	}
	r.settings = append(r.settings, fmt.Sprint("GIT_CONFIG_COUNT=", count))
	return r, err
}

// markedBinary returns those of some files whose lines git will not show, because their attributes say -diff.
func (r Repo) markedBinary(ctx context.Context, paths []string) (map[string]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	marked := map[string]bool{}
	err := r.run(ctx, strings.NewReader(strings.Join(paths, "\x00")), []string{"check-attr", "-z", "--stdin", "diff"},
		func(out *bufio.Reader) error {
			answer, err := io.ReadAll(out)
			// Each file gets its path, the attribute and the value.
			for fields := range slices.Chunk(strings.Split(string(answer), "\x00"), 3) {
				marked[fields[0]] = len(fields) == 3 && fields[2] == "unset"
			}
			return err
		})
	return marked, err
}

// countUntracked counts a new file as git would show it, and returns the bytes read.
func (r Repo) countUntracked(ch *lines.Change, head, path string, isBinary bool) int {
	data := readAsBlob(paths.Join(r.Root, path))
	file := ch.File(path)
	if isBinary || len(data) > maxTextFile || bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 {
		hash := sha1.New()
		if len(head) == 2*sha256.Size {
			hash = sha256.New()
		}
		hash.Write(fmt.Appendf(nil, "blob %d\x00", len(data)))
		hash.Write(data)
		ch.Count(file, hex.AppendEncode(nil, hash.Sum(nil)), 1)
		return len(data)
	}
	for text := range bytes.Lines(data) {
		ch.Count(file, text, 1)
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

// Status returns the uncommitted files, as `git status --short` words them.
func (r Repo) Status(ctx context.Context) ([]string, error) {
	r, err := r.withoutFilters(ctx)
	if err != nil {
		return nil, err
	}
	return r.records(ctx, 100_000,
		"status", "--porcelain=v1", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty")
}
