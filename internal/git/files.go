package git

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
)

// MaxRead is where Files cuts a file off.
const MaxRead = 4 << 20

// Files returns the content of those of paths that a commit has.
func (r Repo) Files(ctx context.Context, commit string, paths []string) (map[string][]byte, error) {
	paths = lists.Without(paths, func(path string) bool { return strings.ContainsAny(path, "\r\n") })
	if len(paths) == 0 {
		return nil, nil
	}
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

// NotIgnored returns the worktree's files at or below a path that git tracks, or would add.
func (r Repo) NotIgnored(ctx context.Context, path string) ([]string, error) {
	paths, err := r.records(ctx, maxTracked, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", cmp.Or(path, "."))
	return slices.Compact(paths), err
}

// IsAnywhere reports whether a branch or a worktree of the clone has a file.
func (r Repo) IsAnywhere(ctx context.Context, path string) (bool, error) {
	if slices.ContainsFunc(r.Worktrees(), func(root string) bool { return exists(root, path) }) {
		return true, nil
	}
	tips, err := r.Tips(ctx)
	if err != nil || strings.ContainsAny(path, "\r\n") {
		return false, err
	}
	for i := range tips {
		tips[i] += ":" + path
	}
	answers, err := r.output(ctx, tips, "cat-file", "--batch-check=%(objectname)")
	return slices.ContainsFunc(answers, func(answer string) bool { return !strings.HasSuffix(answer, " missing") }), err
}
