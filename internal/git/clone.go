package git

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// Folder returns where the clone lies: its main worktree, or the repository itself if that is bare.
func (r Repo) Folder() string { return withoutDotGit(r.CommonDir()) }

func withoutDotGit(path string) string {
	return strings.TrimSuffix(path, "/.git")
}

// birthFile is written once, when git makes the repository from its usual template.
const birthFile = "description"

// BirthVersion distinguishes this repository from another that later takes its place.
func (r Repo) BirthVersion() string {
	if version := FileVersion(r.CommonDir(), birthFile); version != "" {
		return version
	}
	return birthOf(paths.Join(r.CommonDir(), "objects"))
}

// BirthID stays the same when the repository is moved within its disk. It is empty if the system has no such id.
func (r Repo) BirthID() string {
	if r.GitDir == "" {
		return ""
	}
	info, err := os.Stat(paths.Join(r.CommonDir(), birthFile))
	if err != nil {
		return birthOf(paths.Join(r.CommonDir(), "objects"))
	}
	return fmt.Sprint(system.FileNumber(paths.Join(r.CommonDir(), birthFile), info), "@", info.ModTime().UnixNano())
}

// Born returns when the repository was made or cloned. It is zero if that is not known.
func (r Repo) Born() time.Time {
	if info, err := os.Stat(paths.Join(r.CommonDir(), birthFile)); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// Added returns when a linked worktree was added. It is zero for any other.
func (r Repo) Added() time.Time {
	if info, err := os.Stat(paths.Join(r.GitDir, "commondir")); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// LinkedWorktrees returns the roots of those that the clone lists, some of which may be gone.
func (r Repo) LinkedWorktrees() (roots []string) {
	listed, _ := os.ReadDir(paths.Join(r.CommonDir(), "worktrees"))
	for _, entry := range listed {
		folder := paths.Join(r.CommonDir(), "worktrees", entry.Name())
		if dotGit := readText(folder, "gitdir"); dotGit != "" {
			roots = append(roots, withoutDotGit(resolve(folder, dotGit)))
		}
	}
	return roots
}

// HadWorktree reports whether the clone still lists a linked worktree at root, which may be gone.
func (r Repo) HadWorktree(root string) bool {
	return slices.Contains(r.LinkedWorktrees(), paths.Real(root))
}

// Worktrees returns the roots of all of the clone's worktrees.
func (r Repo) Worktrees() []string {
	return lists.NonEmpty(append(r.LinkedWorktrees(), r.MainWorktree())...)
}

// ShallowEdges returns the commits at which a shallow clone's history is cut off.
func (r Repo) ShallowEdges() []string { return strings.Fields(readText(r.CommonDir(), "shallow")) }

// ShallowVersion changes when a clone is deepened. It is empty for a clone with all its history.
func (r Repo) ShallowVersion() string { return FileVersion(r.CommonDir(), "shallow") }

// A RemoteAddress is where a remote is, alike for its ssh and https URLs. For a folder on this machine, Host is empty.
type RemoteAddress struct{ Name, Host, Path string }

// ConfigVersion changes whenever the clone's own settings do.
func (r Repo) ConfigVersion() string { return FileVersion(r.CommonDir(), "config") }

// Remotes lists the clone's remotes.
func (r Repo) Remotes(ctx context.Context) (remotes []RemoteAddress, err error) {
	settings, err := r.config(ctx, `^remote\..*\.url$`)
	for _, s := range settings {
		remote := RemoteAddress{Name: strings.TrimSuffix(strings.TrimPrefix(s.key, "remote."), ".url")}
		remote.Host, remote.Path = r.splitAddress(s.value)
		remotes = append(remotes, remote)
	}
	return remotes, err
}

// Origin returns where the remote "origin" is. With no origin, host and path are empty.
func (r Repo) Origin(ctx context.Context) (host, path string) {
	configured, _ := r.output(ctx, nil, "config", "--local", "--get", "remote.origin.url")
	if first(configured) == "" {
		return "", ""
	}
	return r.splitAddress(first(configured))
}

func (r Repo) splitAddress(remote string) (host, path string) {
	host, path, isSCP := strings.Cut(remote, ":")
	if u, err := url.Parse(remote); err == nil && strings.Contains(remote, "://") {
		host, path = u.Hostname(), u.Path
	} else if !isSCP || strings.Contains(host, "/") || paths.IsAbs(remote) {
		host, path = "", remote
	}
	if host == "" {
		return "", withoutDotGit(resolve(r.Root, path))
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	return strings.ToLower(host), strings.TrimSuffix(strings.Trim(path, "/"), ".git")
}

// MainWorktree returns the worktree that a linked one was added to, or the repository if that is bare.
// For any other checkout it is Root.
func (r Repo) MainWorktree() string {
	if r.CommonDir() == r.GitDir {
		return r.Root
	}
	return r.Folder()
}

// HasOtherWorktrees reports whether the clone has a linked worktree.
func (r Repo) HasOtherWorktrees() bool { return r.GitDir != "" && exists(r.CommonDir(), "worktrees") }
