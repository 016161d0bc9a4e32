package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/git"
)

// ErrNoPlace is returned for a project, a worktree or a branch that is not there.
var ErrNoPlace = errors.New("it is not there, or not any more")

// Places are where a reader may stand.
type Places struct {
	// Projects are all that have rows. The others are of the present one.
	Projects  []string
	Worktrees []ancestry.Checkout
	// Branches are the local ones that no worktree has checked out.
	Branches []string
}

// Places lists those that can be given to At.
func (w *Workspace) Places(ctx context.Context, p *ancestry.Project) (places Places, err error) {
	places.Projects, err = w.Column(ctx, "SELECT project FROM projects WHERE EXISTS (SELECT 1 FROM observations o WHERE o.project = projects.project) ORDER BY 1")
	if err != nil || p.Checkout.GitDir == "" {
		return places, err
	}
	places.Worktrees, err = w.worktrees(ctx, p)
	// Without git there is only less to choose from.
	branches, _ := git.At(p.Checkout.Root).Branches(ctx)
	for _, branch := range branches {
		if !slices.ContainsFunc(places.Worktrees, func(c ancestry.Checkout) bool { return c.Branch == branch.Name }) {
			places.Branches = append(places.Branches, branch.Name)
		}
	}
	return places, err
}

// worktrees returns the checkouts of every clone of a project that is still there.
func (w *Workspace) worktrees(ctx context.Context, p *ancestry.Project) (found []ancestry.Checkout, err error) {
	folders, err := w.Column(ctx, "SELECT substr(mark, 6) FROM project_marks WHERE project = ? AND mark >= 'path:' AND mark < 'path;'", p.ID)
	roots, rootsErr := w.Column(ctx, "SELECT mark FROM project_marks WHERE project = ? AND mark >= 'root:' AND mark < 'root;'", p.ID)
	if p.Checkout.GitDir != "" {
		folders = append(folders, git.At(p.Checkout.Root).Folder(), p.Checkout.Root)
	}
	for _, folder := range slices.Clone(folders) {
		// A bare clone is its own git folder.
		folders = append(folders, git.Repo{GitDir: cmp.Or(git.At(folder).GitDir, folder)}.LinkedWorktrees()...)
	}
	for _, folder := range folders {
		c := ancestry.Locate(ctx, folder)
		isListed := slices.ContainsFunc(found, func(other ancestry.Checkout) bool { return other.Root == c.Root })
		// An origin on this machine has a mark too, though it may be bare or a bundle.
		if isListed || c.Root != folder || !Exists(folder) || c.GitDir == "" && len(roots) > 0 {
			continue
		}
		if there, err := w.ProjectOf(ctx, c); err == nil && there.ID == p.ID {
			found = append(found, c)
		}
	}
	return found, cmp.Or(err, rootsErr)
}

// At returns the store as it is seen from a known project and, in that, from a worktree's
// root or a local branch. Whichever is empty stays as it is here, or is the project's first.
func (w *Workspace) At(ctx context.Context, project, checkout string) (*Workspace, error) {
	p, err := w.Project(ctx)
	if err != nil {
		return nil, err
	}
	if project != "" && project != p.ID {
		if ids, err := ancestry.Lookup(w.Index.DB(), project); !slices.Contains(ids, project) {
			return nil, cmp.Or(err, fmt.Errorf("the project %q: %w", project, ErrNoPlace))
		}
		p = ancestry.Named(w.Index.DB(), project)
	} else if checkout == "" {
		return w, nil
	}
	worktrees, err := w.worktrees(ctx, p)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(worktrees, func(c ancestry.Checkout) bool { return checkout == "" || checkout == c.Root || checkout == c.Branch }); at >= 0 {
		return w.In(worktrees[at].Root), nil
	}
	there := w.In(w.Dir)
	if checkout == "" {
		there.folderless = p.ID
		return there, nil
	}
	for _, c := range append([]ancestry.Checkout{p.Checkout}, worktrees...) {
		if c.GitDir != "" && git.At(c.Root).Ref("refs/heads/"+checkout) != "" {
			there.Dir, there.Branch = c.Root, checkout
			return there, nil
		}
	}
	return nil, fmt.Errorf("the branch or worktree %q: %w", checkout, ErrNoPlace)
}
