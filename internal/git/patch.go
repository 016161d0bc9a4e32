package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

const (
	// maxChangeLines bounds the memory and time that one commit or one dirty tree can take.
	maxChangeLines = 200_000
	// linesPerFile is about what opening one more file costs git.
	linesPerFile = 100
)

var patchOptions = []string{
	"-p", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--full-index",
	"--submodule=short", "--ignore-submodules=dirty",
}

// A patchReader counts git's patch text into a change.
type patchReader struct {
	*lines.Change
	path   lines.Path
	blobs  string
	inHunk bool
}

func (r *patchReader) readLine(text []byte) {
	header := func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
	switch {
	case r.inHunk && header("+"):
		r.Count(r.path, text[1:], 1)
	case r.inHunk && header("-"):
		r.Count(r.path, text[1:], -1)
	case header("@@"):
		r.inHunk = true
	case header("diff --git "):
		// Without renames both names are the same, so the first half is one of them.
		names := string(text[len("diff --git "):])
		name := names[:len(names)/2]
		if unquoted, err := strconv.Unquote(name); err == nil {
			name = unquoted
		}
		r.path, r.inHunk = r.File(strings.TrimPrefix(name, "a/")), false
		r.Read += linesPerFile
	case header("new file"):
		r.Created[r.path] = true
	case header("deleted file"):
		r.Deleted[r.path] = true
	case header("index "):
		r.blobs, _, _ = strings.Cut(string(text[len("index "):]), " ")
		if _, after, _ := strings.Cut(r.blobs, ".."); !r.Deleted[r.path] && !r.Created[r.path] {
			r.CountWhole(r.path, []byte(after), 1)
		}
	case header("Binary files "):
		// A binary or large file counts as one line: its blob id.
		before, after, _ := strings.Cut(r.blobs, "..")
		if !r.Created[r.path] {
			r.Count(r.path, []byte(before), -1)
		}
		if !r.Deleted[r.path] {
			r.Count(r.path, []byte(after), 1)
		}
	}
}

// eachLine calls visit with each line, cut to the size of the reader's buffer.
func eachLine(r *bufio.Reader, visit func([]byte) error) error {
	for continued := false; ; {
		text, more, err := r.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && !continued {
			err = visit(text)
		}
		if err != nil {
			return err
		}
		continued = more
	}
}

// A Commit is one commit with what it changed. A merge changes nothing.
type Commit struct {
	ID, Parent       string
	Time, AuthorTime int64
	// Authorship is the author, the author time and the subject, which a rebase keeps.
	Authorship, Subject string
	*lines.Change
	// IsIncomplete is set if the commit is too large to read whole, or a partial clone lacks some of its files.
	IsIncomplete bool
}

// ReadCommits calls visit with each of ids that exists, in order. It returns
// how many of ids it has dealt with, which is all of them unless there is an error.
func (r Repo) ReadCommits(ctx context.Context, ids []string, visit func(*Commit)) (done int, err error) {
	const batch = 500
	for done < len(ids) {
		asked := ids[done:min(done+batch, len(ids))]
		present, err := r.Existing(ctx, asked)
		if err != nil {
			return done, err
		}
		for len(present) > 0 {
			n, err := r.readPatches(ctx, present, visit)
			present = present[min(n, len(present)):]
			if err != nil && len(present) > 0 {
				return done + max(0, slices.Index(asked, present[0])), err
			}
		}
		done += len(asked)
	}
	return done, nil
}

// readPatches reads ids until one is too large or a partial clone lacks its blobs. That one counts as read, as far as it got.
func (r Repo) readPatches(ctx context.Context, ids []string, visit func(*Commit)) (done int, err error) {
	command := []string{"diff-tree", "--stdin", "-r", "--root", "--always"}
	done, err = r.readLog(ctx, ids, command, nil, visit, func(*Commit) bool { return false })
	if err != nil || done > 0 {
		return done, err
	}
	// git failed before it printed anything of the first.
	headers, err := r.Headers(ctx, ids[:1])
	for _, h := range headers {
		visit(&Commit{
			ID: h.ID, Parent: first(h.Parents), Time: h.Time.Unix(), AuthorTime: h.AuthorTime.Unix(), Subject: h.Subject,
			Change: lines.NewChange(), IsIncomplete: true,
		})
	}
	if err != nil {
		return 0, err
	}
	return 1, nil
}

// Removing returns the newest commits behind head that changed any of paths since a time, newest first. Unless isWhole
// is set, they hold only those files, and end where the last of the lost lines is removed.
func (r Repo) Removing(ctx context.Context, head string, paths []string, since time.Time, lost lines.Set, isWhole bool) ([]*Commit, error) {
	args := []string{"log", "--no-merges", "--full-history", "--no-follow", "--no-relative", "--no-notes", "--src-prefix=a/",
		"--dst-prefix=b/",
		"--root", "--max-count=300", fmt.Sprint("--max-age=", since.Unix()), head}
	if isWhole {
		args = append(args, "--full-diff")
	}
	commits := []*Commit{}
	stillLost := func(c *Commit) lines.Set { return lost.Without(c.Net().Reversed()) }
	visit := func(c *Commit) { commits, lost = append(commits, c), stillLost(c) }
	_, err := r.readLog(ctx, nil, args, paths, visit, func(c *Commit) bool { return !isWhole && len(stillLost(c)) == 0 })
	return commits, err
}

// readLog reads commits with their patches from a command that prints them.
// It asks isEnough after each commit, and about one that is partly read before it waits for more.
func (r Repo) readLog(
	ctx context.Context, input, command, paths []string, visit func(*Commit), isEnough func(*Commit) bool,
) (done int, err error) {
	var current *Commit
	var patch patchReader
	finish := func() {
		if current != nil {
			visit(current)
			done++
		}
	}
	args := slices.Concat(command, []string{"--encoding=UTF-8", "--format=%x00%H%x00%P%x00%ct%x00%at%x00%ae %s"},
		patchOptions, []string{"--"}, paths)
	err = r.stream(ctx, input, args, func(out *bufio.Reader) error {
		return eachLine(out, func(text []byte) error {
			if len(text) > 0 && text[0] == 0 {
				if f := strings.SplitN(string(text[1:]), "\x00", 5); len(f) == 5 {
					if current != nil && isEnough(current) {
						return errEnough
					}
					finish()
					parent, _, _ := strings.Cut(f[1], " ")
					_, subject, _ := strings.Cut(f[4], " ")
					current = &Commit{f[0], parent, number(f[2]), number(f[3]), f[3] + f[4], subject, lines.NewChange(), false}
					patch = patchReader{Change: current.Change}
				}
			} else if current != nil {
				patch.readLine(text)
				current.IsIncomplete = patch.Read > maxChangeLines
				if current.IsIncomplete || out.Buffered() == 0 && isEnough(current) {
					return errEnough
				}
			}
			return nil
		})
	})
	if err != nil && !errors.Is(err, errEnough) && !LacksObjects(err) {
		return done, err
	}
	if err != nil && !errors.Is(err, errEnough) && current != nil {
		// git may have failed on this commit or on the next.
		current.IsIncomplete = !r.hasBlobsOf(ctx, current.ID)
	}
	finish()
	return done, nil
}

func (r Repo) hasBlobsOf(ctx context.Context, commit string) bool {
	_, err := r.output(ctx, nil, "diff-tree", "-r", "--root", "--no-renames", "--shortstat", commit)
	return err == nil
}
