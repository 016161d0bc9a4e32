package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Cache is a bare repository of backtrail's own. One process at a time may use it.
type Cache struct{ repo Repo }

// OpenCache makes the repository if it is not there. like is a commit id of the sort that it must hold.
func OpenCache(ctx context.Context, dir, like string) (Cache, error) {
	c := Cache{Repo{Root: dir, GitDir: dir, settings: []string{"GIT_DIR=" + dir}}}
	if exists(dir, "HEAD") && exists(dir, "objects", "pack") {
		return c, c.dropLocks()
	}
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return c, err
	}
	format := "--object-format=sha1"
	if len(like) > 40 {
		format = "--object-format=sha256"
	}
	_, err := c.repo.output(ctx, nil, "init", "--quiet", "--bare", "--template=", format)
	return c, err
}

// dropLocks removes what a killed git left behind.
func (c Cache) dropLocks() error {
	return filepath.WalkDir(c.repo.Root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "objects":
			return fs.SkipDir
		case strings.HasSuffix(path, ".lock"):
			return os.Remove(path)
		}
		return nil
	})
}

// Refs returns the refs under a prefix, by the rest of their names.
func (c Cache) Refs(ctx context.Context, prefix string) (map[string]string, error) {
	listed, err := c.repo.output(ctx, nil, "for-each-ref", "--format=%(objectname)%09%(refname)", prefix)
	return refsIn(listed, prefix), err
}

// SetRef points a ref at a commit, or deletes it for none.
func (c Cache) SetRef(ctx context.Context, ref, commit string) error {
	command := "update " + ref + " " + commit
	if commit == "" {
		command = "delete " + ref
	}
	_, err := c.repo.output(ctx, []string{command}, "-c", "core.logAllRefUpdates=false", "update-ref", "--stdin")
	return err
}

// Follows reports whether a commit is, or descends from, an earlier one that the cache still has.
func (c Cache) Follows(ctx context.Context, commit, earlier string) bool {
	if earlier == "" {
		return false
	}
	_, err := c.repo.output(ctx, nil, "merge-base", "--is-ancestor", earlier, commit)
	return err == nil
}

// A Blob is a file in a commit.
type Blob struct {
	Path, ID string
	Size     int64
}

// maxBlobs bounds a listing, since others write the commits.
const maxBlobs = 200_000

// Blobs lists a commit's files, by their paths.
func (c Cache) Blobs(ctx context.Context, commit string) (map[string]Blob, error) {
	blobs := map[string]Blob{}
	if commit == "" {
		return blobs, nil
	}
	entries, err := c.repo.records(ctx, maxBlobs, "ls-tree", "-r", "-l", "-z", commit+"^{commit}")
	for _, entry := range entries {
		about, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 4 && fields[1] == "blob" {
			blobs[path] = Blob{path, fields[2], number(fields[3])}
		}
	}
	return blobs, err
}

// Read calls visit with the content of each blob in turn.
func (c Cache) Read(ctx context.Context, blobs []Blob, visit func(Blob, io.Reader) error) error {
	if len(blobs) == 0 {
		return nil
	}
	var ids []string
	for _, blob := range blobs {
		ids = append(ids, blob.ID)
	}
	return c.repo.stream(ctx, ids, []string{"-c", "core.packedGitLimit=32m", "-c", "core.packedGitWindowSize=8m", "-c", "core.deltaBaseCacheLimit=16m", "cat-file", "--batch=%(objectsize)"}, func(out *bufio.Reader) error {
		for _, blob := range blobs {
			if header, err := out.ReadString('\n'); err != nil || number(strings.TrimSpace(header)) != blob.Size {
				return errors.Join(fmt.Errorf("%s is missing from the cache", blob.Path), err)
			}
			content := io.LimitReader(out, blob.Size+1)
			if err := visit(blob, io.LimitReader(content, blob.Size)); err != nil {
				return err
			}
			if _, err := io.Copy(io.Discard, content); err != nil {
				return err
			}
		}
		return nil
	})
}

// A Put sets a file of a commit that is being made. No content removes the file. The path must need no quoting.
type Put func(path string, content []byte)

const outgoing = "refs/outgoing"

// Commit makes a commit of what fill puts, on top of parent's files if there is one. It stays until the next one is made.
func (c Cache) Commit(ctx context.Context, parent string, fill func(Put) error) (commit string, err error) {
	if err := c.SetRef(ctx, outgoing, ""); err != nil {
		return "", err
	}
	stdin, script := io.Pipe()
	filled := make(chan error, 1)
	go func() {
		// If git ends early, its own error says why.
		fmt.Fprintf(script, "commit %s\nmark :1\ncommitter backtrail <> %d +0000\ndata 4\nsync\n", outgoing, time.Now().Unix())
		if parent != "" {
			fmt.Fprintf(script, "from %s\n", parent)
		}
		err := fill(func(path string, content []byte) {
			if len(content) == 0 {
				fmt.Fprintf(script, "D %s\n", path)
			} else {
				fmt.Fprintf(script, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
			}
		})
		if err == nil {
			fmt.Fprint(script, "\nget-mark :1\ndone\n")
		} else {
			fmt.Fprint(script, "\ndone\n")
		}
		filled <- errors.Join(err, script.Close())
	}()
	args := []string{"-c", "core.logAllRefUpdates=false", "-c", "pack.compression=1", "fast-import", "--quiet", "--done", "--depth=0"}
	err = c.repo.run(ctx, stdin, args, func(out *bufio.Reader) error {
		answer, err := io.ReadAll(out)
		commit = strings.TrimSpace(string(answer))
		return err
	})
	return commit, errors.Join(stdin.Close(), cmp.Or(<-filled, err))
}

// Scrub deletes all that no ref leads to.
func (c Cache) Scrub(ctx context.Context) error {
	// A killed git leaves unfinished packs, and FETCH_HEAD is of no use.
	left, _ := filepath.Glob(filepath.Join(c.repo.Root, "objects", "pack", "tmp_*"))
	for _, path := range append(left, filepath.Join(c.repo.Root, "FETCH_HEAD")) {
		os.Remove(path)
	}
	err := c.SetRef(ctx, outgoing, "")
	for _, args := range [][]string{{"reflog", "expire", "--expire=now", "--all"}, {"repack", "-a", "-d", "-q", "--window=0"}, {"prune", "--expire=now"}} {
		if err == nil {
			_, err = c.repo.output(ctx, nil, args...)
		}
	}
	return err
}

// Tidy packs the cache's objects once there are many.
func (c Cache) Tidy(ctx context.Context) error {
	_, err := c.repo.output(ctx, nil, "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")
	return err
}
