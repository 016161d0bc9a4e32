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

	"github.com/backtrail-dev/backtrail/internal/paths"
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
	dir = paths.Real(dir)
	for root := dir; ; root = paths.Dir(root) {
		if repo := At(root); repo.GitDir != "" {
			return repo
		}
		if root == paths.Dir(root) {
			return Repo{Root: dir}
		}
	}
}

// At returns the worktree whose top is root.
func At(root string) Repo { return Repo{Root: root, GitDir: findGitDir(root)} }

// Relative returns path relative to Root, as git would name it, if it lies inside. Otherwise it returns it as it is.
func (r Repo) Relative(path string) string {
	path = paths.Native(path)
	if !paths.IsAbs(path) {
		return path
	}
	relative, err := paths.Rel(r.Root, path)
	if err != nil || !filepath.IsLocal(relative) {
		relative, err = paths.Rel(r.Root, paths.Join(paths.Real(paths.Dir(path)), filepath.Base(path)))
	}
	if err != nil || !filepath.IsLocal(relative) {
		// It may be the root itself, under another spelling.
		if paths.Real(path) == r.Root {
			return "."
		}
		return path
	}
	relative = paths.SpelledIn(r.Root, relative)
	if composed := paths.Composed(relative); composed != relative && r.composesNames() {
		return composed
	}
	return relative
}

// composesNames reports whether git writes each letter as one character, whatever the disk has. On macOS it sets that up itself.
func (r Repo) composesNames() bool {
	config := strings.Join(strings.Fields(strings.ToLower(readText(r.CommonDir(), "config"))), "")
	return r.GitDir != "" && strings.Contains(config, "precomposeunicode=true")
}

func findGitDir(root string) string {
	dotGit := paths.Join(root, ".git")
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
	if parent := paths.Dir(r.GitDir); filepath.Base(parent) == "worktrees" && !exists(r.GitDir) {
		return paths.Dir(parent)
	}
	return r.GitDir
}

func (r Repo) usesReftable() bool { return exists(r.CommonDir(), "reftable") }

func readText(path ...string) string {
	data, _ := os.ReadFile(paths.Join(path...))
	return strings.TrimSpace(string(data))
}

func exists(path ...string) bool {
	_, err := os.Stat(paths.Join(path...))
	return err == nil
}

// FileVersion changes whenever the file does. It is empty if there is no such file.
func FileVersion(path ...string) string {
	info, err := os.Lstat(paths.Join(path...))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), "@", info.ModTime().UnixNano())
}

func resolve(base, path string) string {
	if !paths.IsAbs(path) {
		path = paths.Join(base, path)
	}
	return paths.Real(path)
}

func first(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return lines[0]
}
