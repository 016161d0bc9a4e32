package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
)

// A BlamedLine is one line of a file, with where it came from.
type BlamedLine struct {
	Number int
	Text   string
	// Commit is empty for a line that is not committed, and Path is the file's name in that commit.
	Commit, Path string
}

// Blame returns the lines from one number to another, both of which the file must have. White space is ignored.
// The file is the commit's, or with no commit the worktree's.
func (r Repo) Blame(ctx context.Context, commit, path string, from, to int) ([]BlamedLine, error) {
	return r.blame(ctx, commit, path, from, to)
}

// BlameThroughMoves is Blame that goes on past each commit that took a line from another file.
func (r Repo) BlameThroughMoves(ctx context.Context, commit, path string, from, to int) ([]BlamedLine, error) {
	return r.blame(ctx, commit, path, from, to, "-C")
}

func (r Repo) blame(ctx context.Context, commit, path string, from, to int, options ...string) (blamed []BlamedLine, err error) {
	r, err = r.withoutFilters(ctx)
	if err != nil {
		return nil, err
	}
	var line BlamedLine
	// git names a commit's file only where it first meets that commit, unless it has several.
	pathIn := map[string]string{}
	args := append([]string{"blame", "--porcelain", "-w", "--no-textconv", fmt.Sprint("-L", from, ",", to)}, options...)
	if commit != "" {
		args = append(args, commit)
	}
	args = append(args, "--", path)
	err = r.stream(ctx, nil, args, func(out *bufio.Reader) error {
		return eachLine(out, func(raw []byte) error {
			first, rest, _ := strings.Cut(string(raw), " ")
			switch {
			case bytes.HasPrefix(raw, []byte("\t")):
				line.Text, line.Path = string(raw[1:]), cmp.Or(pathIn[line.Commit], path)
				blamed = append(blamed, line)
			case first == "filename":
				pathIn[line.Commit] = rest
				if unquoted, err := strconv.Unquote(rest); err == nil {
					pathIn[line.Commit] = unquoted
				}
			case IsCommitID(first):
				line = BlamedLine{Commit: first, Number: from + len(blamed)}
				if strings.Trim(first, "0") == "" {
					line.Commit = ""
				}
			}
			return nil
		})
	})
	if err != nil && strings.Contains(err.Error(), "no such path") {
		return nil, ErrUntracked
	}
	return blamed, err
}

// ErrUntracked is Blame's answer for a file that git does not know.
var ErrUntracked = errors.New("git does not track the file")

// MaxRead is where Files cuts a file off.
const MaxRead = 4 << 20

// Files returns the content of those of paths that a commit has.
func (r Repo) Files(ctx context.Context, commit string, paths []string) (map[string][]byte, error) {
	paths = lists.Without(paths, func(path string) bool { return strings.ContainsAny(path, "\r\n") })
	questions, files := make([]string, len(paths)), map[string][]byte{}
	for i, path := range paths {
		questions[i] = commit + ":" + path
	}
	err := r.stream(ctx, questions, []string{"cat-file", "--batch=%(objectsize)"}, func(out *bufio.Reader) error {
		for _, path := range paths {
			header, err := out.ReadString('\n')
			if err != nil {
				return err
			}
			size, err := strconv.Atoi(strings.TrimSpace(header))
			if err != nil {
				// The file is missing.
				continue
			}
			files[path] = make([]byte, min(size, MaxRead))
			if _, err := io.ReadFull(out, files[path]); err != nil {
				return err
			}
			if _, err := out.Discard(size - len(files[path]) + 1); err != nil {
				return err
			}
		}
		return nil
	})
	return files, err
}

// maxTracked bounds a list of files.
const maxTracked = 500_000

// Tracked returns the files that are at or below a path, in a commit or, with none, in the worktree's index.
func (r Repo) Tracked(ctx context.Context, commit, path string) ([]string, error) {
	args := []string{"ls-files", "-z"}
	if commit != "" {
		args = []string{"ls-tree", "-r", "-z", "--name-only", commit}
	}
	paths, err := r.records(ctx, maxTracked, append(args, "--", cmp.Or(path, "."))...)
	// A file in conflict is listed once for each side.
	return slices.Compact(paths), err
}
