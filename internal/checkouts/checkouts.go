// Package checkouts lists the projects, worktrees and branches from which the store can be seen, for the web page's menu.
package checkouts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// ErrUnknown is returned for a project, a worktree or a branch that is not there.
var ErrUnknown = errors.New("it is not there, or not any more")

// Choices are what can be given to [Switch].
type Choices struct {
	// Projects are all that have rows. Worktrees and Branches are the present project's.
	Projects  []string
	Worktrees []ancestry.Checkout
	// Branches are the local ones that no worktree has checked out, and Remote those that only a remote has. The newest come first.
	Branches, Remote []string
}

// List returns the choices as seen from a project.
func List(ctx context.Context, w *workspace.Workspace, p *ancestry.Project) (choices Choices, err error) {
	choices.Projects, err = w.Index.Projects(ctx)
	if err != nil || p.Checkout.GitDir == "" {
		return choices, err
	}
	choices.Worktrees, err = worktreesOf(ctx, w, p)
	if err != nil {
		return choices, err
	}
	// Without git there is only less to choose from.
	choices.Branches, choices.Remote, _ = git.At(p.Checkout.Root).AllBranches(ctx)
	choices.Branches = slices.DeleteFunc(choices.Branches, choices.isCheckedOut)
	return choices, nil
}

// BranchNames returns the branches of a folder's repository that a shell can take without quotes, or none outside git.
func BranchNames(ctx context.Context, folder string) []string {
	local, remote, _ := git.At(folder).AllBranches(ctx)
	// bash inserts an offer as it is, and git allows a name such as $(command).
	return slices.DeleteFunc(append(local, remote...), func(name string) bool { return strings.ContainsAny(name, "$`!&|;<>(){}'\"") })
}

func (c Choices) isCheckedOut(branch string) bool {
	return slices.ContainsFunc(c.Worktrees, func(w ancestry.Checkout) bool { return w.Branch == branch })
}

// Has reports whether a branch can be chosen.
func (c Choices) Has(branch string) bool {
	return branch != "" && (c.isCheckedOut(branch) || slices.Contains(c.Branches, branch) || slices.Contains(c.Remote, branch))
}

// worktreesOf returns the checkouts of every clone of a project that is still there.
func worktreesOf(ctx context.Context, w *workspace.Workspace, p *ancestry.Project) (found []ancestry.Checkout, err error) {
	folders, hasCommits, err := p.KnownFolders()
	if err != nil {
		return nil, fmt.Errorf("list the project's folders: %w", err)
	}
	if p.Checkout.GitDir != "" {
		folders = append(folders, git.At(p.Checkout.Root).Folder(), p.Checkout.Root)
	}
	for _, folder := range slices.Clone(folders) {
		// A bare clone is its own git folder.
		gitDir := cmp.Or(git.At(folder).GitDir, folder)
		folders = append(folders, git.Repo{GitDir: gitDir}.LinkedWorktrees()...)
	}
	for _, folder := range folders {
		c := ancestry.Locate(ctx, folder)
		isListed := slices.ContainsFunc(found, func(other ancestry.Checkout) bool { return other.Root == c.Root })
		// An origin on this machine is a known folder too, though it may be bare or a bundle.
		isWorktree := c.Root == folder && paths.Exists(folder) && (c.GitDir != "" || !hasCommits)
		if isListed || !isWorktree {
			continue
		}
		if there, err := w.ProjectOf(ctx, c); err == nil && there.ID == p.ID {
			found = append(found, c)
		}
	}
	return found, nil
}

// Switch returns the store as it is seen from a known project and, in that, from a worktree's root or a branch.
// An empty project means the present one, and an empty checkout the present one or else the project's first.
func Switch(ctx context.Context, w *workspace.Workspace, project, checkout string) (*workspace.Workspace, error) {
	p, err := w.Project(ctx)
	if err != nil {
		return nil, err
	}
	isSameProject := project == "" || project == p.ID
	if isSameProject && checkout == "" {
		return w, nil
	}
	if !isSameProject {
		p, err = projectWithID(w, project)
		if err != nil {
			return nil, err
		}
	}
	worktrees, err := worktreesOf(ctx, w, p)
	if err != nil {
		return nil, err
	}
	for _, c := range worktrees {
		if checkout == "" || checkout == c.Root || checkout == c.Branch {
			return w.In(c.Root), nil
		}
	}
	if checkout == "" {
		return w.InProject(p.ID), nil
	}
	for _, c := range append([]ancestry.Checkout{p.Checkout}, worktrees...) {
		if c.GitDir != "" && git.At(c.Root).TipOf(checkout) != "" {
			return w.OnBranch(c.Root, checkout), nil
		}
	}
	return nil, fmt.Errorf("the branch or worktree %q: %w", checkout, ErrUnknown)
}

func projectWithID(w *workspace.Workspace, id string) (*ancestry.Project, error) {
	ids, err := ancestry.Lookup(w.Index.DB(), id)
	if err != nil {
		return nil, fmt.Errorf("find the project %q: %w", id, err)
	}
	if !slices.Contains(ids, id) {
		return nil, fmt.Errorf("the project %q: %w", id, ErrUnknown)
	}
	return ancestry.Named(w.Index.DB(), id), nil
}

// ShareAClone reports whether a folder exists, and is in any worktree of the clone that the other folder is in.
func ShareAClone(folder, other string) bool {
	repo := git.Find(folder)
	return paths.Exists(folder) && repo.GitDir != "" && repo.CommonDir() == git.Find(other).CommonDir()
}
