package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/paths"
)

// A BlamedLine says where one line of a file came from.
type BlamedLine struct {
	// Commit is empty for a line that is not committed, and Path is the file's name in that commit.
	Commit, Path string
	// IsKnown is false if a partial clone lacks the older versions of the file that git would have to compare.
	IsKnown bool
}

// A Blame runs git blame. It ignores white space, and the commits that the repository lists as mere formatting.
type Blame struct {
	repo Repo
	// revision is the commit whose files are read, or "" for the worktree.
	revision string
	options  []string
}

// NewBlame reads the settings that all runs share.
func (r Repo) NewBlame(ctx context.Context, revision string) (*Blame, error) {
	r, err := r.withoutFilters(ctx)
	if err != nil {
		return nil, err
	}
	ignored, err := r.ignoredRevisions(ctx)
	if err != nil {
		return nil, err
	}
	// git fails on a list that is missing or has a bad line, so it gets the commits and not the lists.
	b := &Blame{repo: r, revision: revision, options: []string{"blame", "--incremental", "-w", "--no-textconv", "--no-ignore-revs-file"}}
	for _, commit := range ignored {
		b.options = append(b.options, "--ignore-rev="+commit)
	}
	return b, nil
}

// maxIgnored keeps a command line within every system's limit.
const maxIgnored = 400

// ignoredRevisions returns the commits in .git-blame-ignore-revs, and in the files that git's settings name.
func (r Repo) ignoredRevisions(ctx context.Context) (commits []string, err error) {
	files, err := r.records(ctx, maxIgnored, "config", "-z", "--type=path", "--get-all", "blame.ignoreRevsFile")
	if err != nil && !isNo(err) {
		return nil, err
	}
	var listed []string
	for _, file := range append(files, ".git-blame-ignore-revs") {
		if !paths.IsAbs(file) {
			file = paths.Join(r.Root, file)
		}
		// A global setting names the file for every repository, and most have none.
		text, _ := os.ReadFile(file)
		for line := range strings.Lines(string(text)) {
			id, _, _ := strings.Cut(line, "#")
			if id = strings.ToLower(strings.Trim(id, " \t\r\n\uFEFF")); len(id) >= 7 && strings.Trim(id, "0123456789abcdef") == "" {
				listed = append(listed, id)
			}
		}
	}
	commits, err = r.Existing(ctx, listed)
	return commits[max(0, len(commits)-maxIgnored):], err
}

// Lines returns the lines from one number to another, both of which the file must have.
func (b *Blame) Lines(ctx context.Context, path string, from, to int) ([]BlamedLine, error) {
	return b.run(ctx, path, from, to)
}

// LinesThroughMoves is Lines that goes on past each commit that took a line from another file.
func (b *Blame) LinesThroughMoves(ctx context.Context, path string, from, to int) ([]BlamedLine, error) {
	return b.run(ctx, path, from, to, "-C")
}

// ErrUntracked is the answer for a file that git does not know.
var ErrUntracked = errors.New("git does not track the file")

// run reads git's incremental output. That gives the newest commits' lines first, before any missing object can stop it.
func (b *Blame) run(ctx context.Context, path string, from, to int, options ...string) ([]BlamedLine, error) {
	args := slices.Concat(b.options, options, []string{fmt.Sprint("-L", from, ",", to)})
	if b.revision != "" {
		args = append(args, b.revision)
	}
	blamed := make([]BlamedLine, to-from+1)
	// An entry begins "COMMIT OLD-NUMBER NUMBER COUNT", and ends "filename PATH".
	var commit string
	var number, count int
	err := b.repo.each(ctx, nil, append(args, "--", path), func(line string) bool {
		switch word, rest, _ := strings.Cut(line, " "); {
		case IsCommitID(word):
			commit = word
			_, _ = fmt.Sscan(rest, new(int), &number, &count)
		case word == "filename":
			if unquoted, err := strconv.Unquote(rest); err == nil {
				rest = unquoted
			}
			if strings.Trim(commit, "0") == "" {
				commit = ""
			}
			for n := max(number, from); n < number+count && n <= to; n++ {
				blamed[n-from] = BlamedLine{Commit: commit, Path: rest, IsKnown: true}
			}
		}
		return true
	})
	switch {
	case err == nil || LacksObjects(err):
		return blamed, nil
	case strings.Contains(err.Error(), "no such path"):
		return nil, ErrUntracked
	}
	return nil, err
}
