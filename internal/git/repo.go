// Package git is the one place that starts git or reads a .git folder. It only reads
// the user's repository. Sync alone writes and downloads, and does so in a [Cache].
//
// What a hook needs at every event comes from files, since starting git costs
// more than the rest of the hook. A context's deadline bounds each git process.
package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Repo is one worktree of a repository.
type Repo struct {
	// Root is the top of the worktree. Outside git it is the folder itself.
	Root string
	// GitDir is empty outside git.
	GitDir string
	// settings are added to git's environment.
	settings []string
	// online takes the place of that environment for a command that may use the network.
	online []string
}

// Find returns the worktree that holds dir, which need not exist.
func Find(dir string) Repo {
	dir = realPath(dir)
	for root := dir; ; root = filepath.Dir(root) {
		if repo := At(root); repo.GitDir != "" {
			return repo
		}
		if root == filepath.Dir(root) {
			return Repo{Root: dir}
		}
	}
}

// At returns the worktree whose top is root.
func At(root string) Repo { return Repo{Root: root, GitDir: findGitDir(root)} }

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
func (r Repo) Relative(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if relative, err := filepath.Rel(r.Root, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	resolved := filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
	if relative, err := filepath.Rel(r.Root, resolved); err == nil && filepath.IsLocal(relative) {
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

// CommonDir returns the folder that all worktrees of the clone share.
func (r Repo) CommonDir() string {
	if target := readText(r.GitDir, "commondir"); target != "" {
		return resolve(r.GitDir, target)
	}
	// A linked worktree may have been removed since it was seen.
	if parent := filepath.Dir(r.GitDir); filepath.Base(parent) == "worktrees" && !exists(r.GitDir) {
		return filepath.Dir(parent)
	}
	return r.GitDir
}

func (r Repo) usesReftable() bool { return exists(r.CommonDir(), "reftable") }

func readText(path ...string) string {
	data, _ := os.ReadFile(filepath.Join(path...))
	return strings.TrimSpace(string(data))
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// FileVersion changes whenever the file does. It is empty if there is no such file.
func FileVersion(path ...string) string {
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
