package ancestry

import (
	"context"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// RelatedClones returns each clone on this machine that shares a root commit with the project, as its own project sees it.
func (p *Project) RelatedClones() (related []*Project, err error) {
	projects, err := column(p.db, `SELECT DISTINCT project FROM project_marks
		WHERE mark IN (SELECT mark FROM project_marks WHERE project = ? AND mark LIKE 'root:%')`, p.ID)
	if err != nil {
		return nil, err
	}
	for _, project := range projects {
		clones, err := clonesOf(p.db, project)
		if err != nil {
			return nil, err
		}
		for _, c := range slices.DeleteFunc(clones, (*clone).isGone) {
			related = append(related, &Project{ID: project, Checkout: c.checkout(), db: p.db})
		}
	}
	return related, nil
}

// ForeignTo returns a function that says whether a worktree of the project may yet turn out to be another repository's
// than the clone in a folder. That is a clone with another origin, or one that is gone and whose trunk this one lacks.
func (p *Project) ForeignTo(ctx context.Context, clonePath string) func(worktree string) bool {
	clones, err := clonesOf(p.db, p.ID)
	find := func(folder string) int {
		return slices.IndexFunc(clones, func(c *clone) bool { return c.folder == folder })
	}
	home := find(clonePath)
	if home < 0 || clones[home].isGone() {
		home = find(p.Checkout.folder())
	}
	isForeign := func(worktree string) bool {
		if worktree == "" || home < 0 || len(clones) == 1 {
			return err != nil
		}
		other := find(git.Find(worktree).Folder())
		if other >= 0 && !clones[other].isGone() {
			c := clones[other]
			return other != home && (c.read(ctx, c.checkout()) != nil || c.Origin != "" && !c.isLinkedTo(clones[home]))
		}
		heads, err := column(p.db, "SELECT head FROM work WHERE project = ? AND worktree = ? AND topic = '' AND branch <> '' ORDER BY id DESC LIMIT 1", p.ID, worktree)
		if err != nil || !git.IsCommitID(first(heads)) {
			return err != nil
		}
		present, err := clones[home].checkout().Repo().Existing(ctx, heads)
		return err != nil || len(present) == 0
	}
	known := map[string]bool{}
	return func(worktree string) bool {
		if _, isKnown := known[worktree]; !isKnown {
			known[worktree] = isForeign(worktree)
		}
		return known[worktree]
	}
}
