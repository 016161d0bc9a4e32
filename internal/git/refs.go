package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/paths"
)

// A Head is where a worktree stands.
type Head struct {
	// Commit is empty before the first commit, and when HEAD cannot be read.
	Commit string
	// Branch is empty when HEAD is detached, except during a rebase.
	Branch string
	// Operation is "rebase", "merge", "cherry-pick", "revert" or "bisect" while one is in progress.
	Operation string
}

// operations are known by what git keeps while they last. A later one outranks an earlier one.
var operations = []struct{ file, name string }{
	{"BISECT_LOG", "bisect"}, {"REVERT_HEAD", "revert"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"MERGE_HEAD", "merge"},
	{"rebase-apply", "rebase"}, {"rebase-merge", "rebase"},
}

// Head reads HEAD.
func (r Repo) Head() (head Head) {
	ref := r.symbolicRef("HEAD")
	head.Branch = strings.TrimPrefix(ref, "refs/heads/")
	head.Commit = r.Ref(cmp.Or(ref, "HEAD"))
	isTable := r.usesReftable()
	for _, operation := range operations {
		if !exists(r.GitDir, operation.file) && (!isTable || r.Ref(operation.file) == "") {
			continue
		}
		head.Operation = operation.name
		if branch, ok := strings.CutPrefix(readText(r.GitDir, operation.file, "head-name"), "refs/heads/"); ok {
			head.Branch = branch
		}
	}
	return head
}

// HasBranchFile reports whether a branch has a file of its own, be it readable or not.
func (r Repo) HasBranchFile(branch string) bool {
	return exists(r.CommonDir(), "refs", "heads", branch)
}

// HasBranches reports whether any local branch has a commit. A reftable is judged by the usual names, and by HEAD's log.
func (r Repo) HasBranches() bool {
	if r.usesReftable() {
		return r.Ref("refs/heads/main") != "" || r.Ref("refs/heads/master") != "" || len(r.Reflog("HEAD")) > 0
	}
	loose, _ := os.ReadDir(paths.Join(r.CommonDir(), "refs", "heads"))
	return len(loose) > 0 || strings.Contains(readText(r.CommonDir(), "packed-refs"), " refs/heads/")
}

// A Branch is a local branch and the commit that it points at.
type Branch struct{ Name, Tip string }

// Branches lists the local branches.
func (r Repo) Branches(ctx context.Context) (branches []Branch, err error) {
	refs, err := r.output(ctx, nil, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")
	for _, ref := range refs {
		tip, name, _ := strings.Cut(ref, " ")
		branches = append(branches, Branch{name, tip})
	}
	return branches, err
}

// BranchNames returns the names of the local branches, and those by which the clone tracks its remotes' branches.
func (r Repo) BranchNames(ctx context.Context) ([]string, error) {
	const name = "%(if:equals=refs/heads)%(refname:rstrip=-2)%(then)%(refname:lstrip=2)%(else)%(refname:lstrip=3)%(end)"
	return r.output(ctx, nil, "for-each-ref", "--format="+name, "refs/heads", "refs/remotes")
}

// TipOf returns the commit of a local branch, or else of a remote's branch of that name, or "".
func (r Repo) TipOf(branch string) string {
	return cmp.Or(r.Ref("refs/heads/"+branch), r.Ref("refs/remotes/origin/"+branch), r.Ref("refs/remotes/"+branch))
}

// AllBranches returns the names that [Repo.TipOf] takes: the local ones, and then those that only a remote has.
func (r Repo) AllBranches(ctx context.Context) (local, remote []string, err error) {
	refs, err := r.output(ctx, nil, "for-each-ref", "--sort=-committerdate", "--format=%(refname)", "refs/heads", "refs/remotes")
	for _, ref := range refs {
		if name, isLocal := strings.CutPrefix(ref, "refs/heads/"); isLocal {
			local = append(local, name)
		} else if !strings.HasSuffix(ref, "/HEAD") {
			remote = append(remote, strings.TrimPrefix(strings.TrimPrefix(ref, "refs/remotes/"), "origin/"))
		}
	}
	return local, slices.DeleteFunc(remote, func(name string) bool { return slices.Contains(local, name) }), err
}

// IsCommitID reports whether text is a full SHA-1 or SHA-256 id.
func IsCommitID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// DefaultBranch returns the branch that origin's HEAD names, or "".
func (r Repo) DefaultBranch() string {
	return strings.TrimPrefix(r.symbolicRef("refs/remotes/origin/HEAD"), "refs/remotes/origin/")
}

// homeOf returns the folder that keeps a ref. HEAD and its kin are each worktree's own.
func (r Repo) homeOf(ref string) string {
	if strings.HasPrefix(ref, "refs/") {
		return r.CommonDir()
	}
	return r.GitDir
}

// refText returns a ref as a loose file holds it: a commit, or "ref: " and its target.
func (r Repo) refText(ref string) string {
	if r.usesReftable() {
		return tableRef(r.homeOf(ref), ref)
	}
	return readText(r.homeOf(ref), ref)
}

func (r Repo) symbolicRef(name string) string {
	if ref, ok := strings.CutPrefix(r.refText(name), "ref: "); ok {
		return ref
	}
	return ""
}

// Ref returns the commit that a full ref name or HEAD points at, or "".
func (r Repo) Ref(ref string) string {
	if !filepath.IsLocal(ref) {
		return ""
	}
	commit := r.refText(ref)
	if commit == "" {
		if before, _, found := strings.Cut(readText(r.CommonDir(), "packed-refs")+"\n", " "+ref+"\n"); found {
			commit = before[strings.LastIndexByte(before, '\n')+1:]
		}
	}
	if !IsCommitID(commit) {
		return ""
	}
	return commit
}
