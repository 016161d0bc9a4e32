package git

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// A Cache is a bare repository of backtrail's own. One process at a time may use it.
type Cache struct {
	repo     Repo
	isSHA256 bool
}

// OpenCache makes the repository if it is not there. like is a commit id of the sort that it must hold.
func OpenCache(ctx context.Context, dir, like string) (Cache, error) {
	c := Cache{Repo{Root: dir, GitDir: dir, settings: []string{"GIT_DIR=" + dir}}, len(like) > 40}
	if exists(dir, "HEAD") && exists(dir, "objects", "pack") {
		c.isSHA256 = strings.Contains(readText(dir, "config"), "sha256")
		return c, c.dropLocks()
	}
	if err := system.RemoveAll(dir); err != nil {
		return c, err
	}
	if err := system.MakePrivateFolder(dir); err != nil {
		return c, err
	}
	format := "--object-format=sha1"
	if c.isSHA256 {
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
	return parseListing(listed).Under(prefix), err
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
	return c.repo.IsBehind(ctx, earlier, commit)
}

// Resolve returns the commit that a ref or an id names, or "" if the cache has none.
func (c Cache) Resolve(ctx context.Context, revision string) string {
	if revision == "" {
		return ""
	}
	// Git fails for what it cannot find.
	commit, _ := c.repo.output(ctx, nil, "rev-parse", "-q", "--verify", "--end-of-options", revision+"^{commit}")
	return first(commit)
}

// TimeOf returns a commit's time in seconds, or 0 if the cache lacks the commit.
func (c Cache) TimeOf(ctx context.Context, commit string) (int64, error) {
	return c.repo.NewestTime(ctx, commit)
}

// BlobID returns the id that the cache gives to a file with this content.
func (c Cache) BlobID(content []byte) string {
	sum := sha1.New()
	if c.isSHA256 {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", len(content))
	sum.Write(content)
	return hex.EncodeToString(sum.Sum(nil))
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
	return c.repo.stream(ctx, ids, []string{"-c", "core.packedGitLimit=32m", "-c", "core.packedGitWindowSize=8m", "-c",
		"core.deltaBaseCacheLimit=16m", "cat-file", "--batch=%(objectsize)"}, func(out *bufio.Reader) error {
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

// WithoutHistory returns a commit that has the same files as another, and no parent.
func (c Cache) WithoutHistory(ctx context.Context, commit string) (string, error) {
	tree, err := c.repo.output(ctx, nil, "rev-parse", commit+"^{tree}")
	if err != nil {
		return "", err
	}
	signed := fmt.Sprintf("backtrail <> %d +0000", time.Now().Unix())
	object := []string{"tree " + first(tree), "author " + signed, "committer " + signed, "", "sync"}
	made, err := c.repo.output(ctx, object, "hash-object", "-t", "commit", "-w", "--stdin")
	return first(made), err
}

// Scrub deletes all that no ref leads to.
func (c Cache) Scrub(ctx context.Context) error {
	// A killed git leaves unfinished packs, and FETCH_HEAD is of no use.
	left, _ := paths.Glob(paths.Join(c.repo.Root, "objects", "pack", "tmp_*"))
	for _, path := range append(left, paths.Join(c.repo.Root, "FETCH_HEAD")) {
		os.Remove(path)
	}
	err := c.SetRef(ctx, outgoing, "")
	for _, args := range [][]string{{"reflog", "expire", "--expire=now", "--all"},
		{"repack", "-a", "-d", "-q", "--window=0"}, {"prune", "--expire=now"}} {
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
