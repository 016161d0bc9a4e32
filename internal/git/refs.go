package git

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
)

// A Head is where a worktree stands.
type Head struct {
	// Commit is empty before the first commit, and when HEAD cannot be read.
	Commit string
	// Branch is empty when HEAD is detached, except during a rebase.
	Branch string
	// Operation is "rebase", "merge", "cherry-pick", "revert" or "bisect" while one is in progress.
	Operation string
	// Default is the branch that origin's HEAD names, or "".
	Default string
}

// operations are known by what git keeps while they last. A later one outranks an earlier one.
var operations = []struct{ file, name string }{
	{"BISECT_LOG", "bisect"}, {"REVERT_HEAD", "revert"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"MERGE_HEAD", "merge"},
	{"rebase-apply", "rebase"}, {"rebase-merge", "rebase"},
}

// Head reads HEAD. It starts git only for a reftable repository, and then once.
func (r Repo) Head(ctx context.Context) (head Head) {
	var ref string
	var listed map[string][2]string
	if r.usesReftable() {
		listed = r.listRefs(ctx, "HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", originHead)
	}
	if found, ok := listed["HEAD"]; ok {
		head.Commit, ref, head.Default = found[0], found[1], strings.TrimPrefix(listed[originHead][1], "refs/remotes/origin/")
	} else {
		ref = r.symbolicRef(ctx, r.GitDir, "HEAD")
		head.Commit, head.Default = r.Ref(ctx, cmp.Or(ref, "HEAD")), r.DefaultBranch(ctx)
	}
	head.Branch = strings.TrimPrefix(ref, "refs/heads/")
	for _, operation := range operations {
		if _, isRef := listed[operation.file]; !isRef && !exists(r.GitDir, operation.file) {
			continue
		}
		head.Operation = operation.name
		if branch, ok := strings.CutPrefix(readText(r.GitDir, operation.file, "head-name"), "refs/heads/"); ok {
			head.Branch = branch
		}
	}
	return head
}

const originHead = "refs/remotes/origin/HEAD"

// listRefs returns the commit and the target of each of names that exists. If git fails, the caller asks for them one by one.
func (r Repo) listRefs(ctx context.Context, names ...string) map[string][2]string {
	lines, _ := r.output(ctx, nil, append([]string{"for-each-ref", "--include-root-refs", "--format=%(refname) %(objectname) %(symref)"}, names...)...)
	refs := map[string][2]string{}
	for _, line := range lines {
		if fields := strings.Split(line, " "); len(fields) == 3 {
			refs[fields[0]] = [2]string{fields[1], fields[2]}
		}
	}
	return refs
}

// HasBranchFile reports whether a branch has a file of its own, be it readable or not.
func (r Repo) HasBranchFile(branch string) bool {
	return exists(r.CommonDir(), "refs", "heads", branch)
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

// IsCommitID reports whether text is a full SHA-1 or SHA-256 id.
func IsCommitID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// DefaultBranch returns the branch that origin's HEAD names, or "".
func (r Repo) DefaultBranch(ctx context.Context) string {
	return strings.TrimPrefix(r.symbolicRef(ctx, r.CommonDir(), originHead), "refs/remotes/origin/")
}

func (r Repo) symbolicRef(ctx context.Context, dir, name string) string {
	if r.usesReftable() {
		lines, _ := r.output(ctx, nil, "symbolic-ref", "-q", name)
		return first(lines)
	}
	if ref, ok := strings.CutPrefix(readText(dir, name), "ref: "); ok {
		return ref
	}
	return ""
}

// Ref returns the commit that a full ref name or HEAD points at, or "".
func (r Repo) Ref(ctx context.Context, ref string) string {
	var commit string
	switch {
	case !filepath.IsLocal(ref):
	case r.usesReftable():
		lines, _ := r.output(ctx, nil, "rev-parse", "-q", "--verify", ref)
		commit = first(lines)
	case ref == "HEAD":
		commit = readText(r.GitDir, ref)
	default:
		commit = readText(r.CommonDir(), ref)
		if commit == "" {
			if before, _, found := strings.Cut(readText(r.CommonDir(), "packed-refs")+"\n", " "+ref+"\n"); found {
				commit = before[strings.LastIndexByte(before, '\n')+1:]
			}
		}
	}
	if !IsCommitID(commit) {
		return ""
	}
	return commit
}
