package ancestry

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Checkout is where a worktree stood at one moment. It survives a round trip
// through JSON, so that an event can be stamped later as of that moment.
type Checkout struct {
	// Root is the top of the worktree. Outside git it is the folder itself.
	Root string `json:"root"`
	// GitDir is empty outside git.
	GitDir string `json:"git_dir,omitempty"`
	// Head is empty before the first commit, and when it cannot be read.
	Head string `json:"head,omitempty"`
	// Branch is empty when HEAD is detached, except during a rebase.
	Branch string `json:"branch,omitempty"`
	// Topic identifies the branch across renames. It is empty on a trunk.
	Topic string `json:"topic,omitempty"`
	// OwnHead is set when Head is known to have been committed on this topic.
	OwnHead bool `json:"own_head,omitempty"`
	// Operation is "rebase", "merge", "cherry-pick", "revert" or "bisect" while one is in progress.
	Operation string `json:"operation,omitempty"`
}

// Locate reads the state of the checkout that holds dir. It reads files, and
// starts git only for a reftable repository. dir need not exist.
func Locate(ctx context.Context, dir string) Checkout {
	dir = realPath(dir)
	for root := dir; ; root = filepath.Dir(root) {
		if gitDir := findGitDir(root); gitDir != "" {
			c := Checkout{Root: root, GitDir: gitDir}
			c.readHead(ctx)
			return c
		}
		if root == filepath.Dir(root) {
			return Checkout{Root: dir}
		}
	}
}

// realPath resolves the symbolic links in as much of path as exists.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// Relative returns path relative to Root if it lies inside, and otherwise as it is.
func (c Checkout) Relative(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if relative, err := filepath.Rel(c.Root, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	resolved := filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
	if relative, err := filepath.Rel(c.Root, resolved); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func findGitDir(root string) string {
	dotGit := filepath.Join(root, ".git")
	info, err := os.Stat(dotGit)
	switch {
	case err != nil:
		return ""
	case info.IsDir() && exists(dotGit, "objects"):
		return dotGit
	}
	if target, ok := strings.CutPrefix(readText(dotGit), "gitdir: "); ok {
		return resolve(root, target)
	}
	return ""
}

// commonDir returns the folder that all worktrees of the clone share.
func (c Checkout) commonDir() string {
	if target := readText(c.GitDir, "commondir"); target != "" {
		return resolve(c.GitDir, target)
	}
	return c.GitDir
}

func (c Checkout) usesReftable() bool { return exists(c.commonDir(), "reftable") }

func (c *Checkout) readHead(ctx context.Context) {
	if ref := c.symbolicRef(ctx, c.GitDir, "HEAD"); ref != "" {
		c.Branch, c.Head = strings.TrimPrefix(ref, "refs/heads/"), c.readRef(ctx, ref)
	} else {
		c.Head = c.readRef(ctx, "HEAD")
	}
	for _, sign := range [][2]string{
		{"BISECT_LOG", "bisect"}, {"REVERT_HEAD", "revert"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"MERGE_HEAD", "merge"},
		{"rebase-apply", "rebase"}, {"rebase-merge", "rebase"},
	} {
		if !exists(c.GitDir, sign[0]) {
			continue
		}
		c.Operation = sign[1]
		if branch, ok := strings.CutPrefix(readText(c.GitDir, sign[0], "head-name"), "refs/heads/"); ok {
			c.Branch = branch
		}
	}
	if c.Head != "" && !c.isTrunk(ctx, c.Branch) {
		log := c.reflog(ctx, "refs/heads/"+c.Branch)
		c.Topic, _ = topicOf(c.Branch, log)
		c.OwnHead = len(log) > 0 && log[len(log)-1].isCommit() && log[len(log)-1].commit == c.Head
	}
}

var trunkNames = []string{"main", "master", "trunk", "develop"}

func (c Checkout) isTrunk(ctx context.Context, branch string) bool {
	return branch == "" || slices.Contains(trunkNames, branch) || branch == c.defaultBranch(ctx)
}

func (c Checkout) defaultBranch(ctx context.Context) string {
	return strings.TrimPrefix(c.symbolicRef(ctx, c.commonDir(), "refs/remotes/origin/HEAD"), "refs/remotes/origin/")
}

func (c Checkout) symbolicRef(ctx context.Context, dir, name string) string {
	if c.usesReftable() {
		lines, _ := c.lines(ctx, nil, "symbolic-ref", "-q", name)
		return first(lines)
	}
	if ref, ok := strings.CutPrefix(readText(dir, name), "ref: "); ok {
		return ref
	}
	return ""
}

// readRef returns the commit that a full ref name or HEAD points at, or "".
func (c Checkout) readRef(ctx context.Context, ref string) string {
	var commit string
	switch {
	case !filepath.IsLocal(ref):
	case c.usesReftable():
		lines, _ := c.lines(ctx, nil, "rev-parse", "-q", "--verify", ref)
		commit = first(lines)
	case ref == "HEAD":
		commit = readText(c.GitDir, ref)
	default:
		if commit = readText(c.commonDir(), ref); commit == "" {
			if before, _, found := strings.Cut(readText(c.commonDir(), "packed-refs")+"\n", " "+ref+"\n"); found {
				commit = before[strings.LastIndexByte(before, '\n')+1:]
			}
		}
	}
	if !isCommitID(commit) {
		return ""
	}
	return commit
}

// Dirty returns the uncommitted files, as `git status --short` words them.
func (c Checkout) Dirty(ctx context.Context) ([]string, error) {
	if c.GitDir == "" {
		return nil, nil
	}
	return c.records(ctx, 100_000,
		"status", "--porcelain=v1", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty")
}

func readText(path ...string) string {
	data, _ := os.ReadFile(filepath.Join(path...))
	return strings.TrimSpace(string(data))
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// fileVersion changes whenever the file does.
func fileVersion(path ...string) string {
	info, err := os.Lstat(filepath.Join(path...))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), "@", info.ModTime().UnixNano())
}

func resolve(base, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	return realPath(path)
}

func first(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return lines[0]
}
