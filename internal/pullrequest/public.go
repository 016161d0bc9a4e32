package pullrequest

import (
	"context"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/gitsync"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/mask"
	"github.com/backtrail-dev/backtrail/internal/proof"
	"github.com/backtrail-dev/backtrail/internal/secrets"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
)

// keepPublic narrows the turns to those that sync would send if the commits were all that a remote held.
// Of the others only counts stay, and the names of files that the commits change.
func (k *work) keepPublic(ctx context.Context, r *Report, run testRun) error {
	r.LinesFrom = ""
	m, err := k.newMask(ctx, r.Branch)
	if err != nil {
		return err
	}
	texts, err := k.publicTexts(ctx, m)
	if err != nil {
		return fmt.Errorf("find what may be published: %w", err)
	}
	k.turns = lists.Without(k.turns, func(t *turn) bool {
		return !slices.ContainsFunc(t.Rows, func(row index.Row) bool { return texts[row.ID] != "" })
	})
	// A teammate may have shared prompts with fewer people than can read the repository.
	open, err := gitsync.SharingWithOrigin(ctx, k.w, k.blamer.Project.ID)
	if err != nil {
		return err
	}
	for _, t := range k.turns {
		if origin := t.Rows[0].Origin; origin != "" && !slices.Contains(open, origin) {
			t.request.Text, t.request.AgreesTo = "", ""
			continue
		}
		t.request.AgreesTo = m.WithoutBranches(texts[t.agreesTo])
		if t.Prompt != nil {
			t.request.Text = m.WithoutBranches(texts[t.Prompt.ID])
		}
	}
	isPrivate := func(path string) bool { return k.paths[lines.HashPath(path)] == "" }
	r.Dropped = lists.Without(r.Dropped, func(file FileCount) bool { return isPrivate(file.Path) })
	r.EditedAfterTest = lists.Without(r.EditedAfterTest, isPrivate)
	if r.LastTest != nil {
		r.LastTest.Command = ""
		if slices.Contains(k.turns, run.turn) {
			r.LastTest.Command = m.WithoutBranches(run.describe(toolchain.TestName))
		}
	}
	return nil
}

// newMask hides every branch but the pull request's own and the trunks.
func (k *work) newMask(ctx context.Context, own string) (mask.Mask, error) {
	checkout := k.blamer.Project.Checkout
	m := mask.New(secrets.NewFinder(k.w.Store).Of(checkout))
	names, err := k.blamer.Repo().BranchNames(ctx)
	if err != nil {
		return m, fmt.Errorf("list the branches: %w", err)
	}
	recorded, err := k.w.Index.Column(ctx, "SELECT DISTINCT branch FROM work WHERE project = ?", k.blamer.Project.ID)
	m.HideBranches(lists.Without(append(names, recorded...), func(name string) bool {
		return name == own || k.resolver.isTrunk(name)
	}))
	return m, err
}

// publicTexts returns the text of each row that may be published, by its ID.
func (k *work) publicTexts(ctx context.Context, m mask.Mask) (map[string]string, error) {
	repo, project := k.blamer.Repo(), k.blamer.Project
	var ids []string
	for _, c := range k.commits {
		ids = append(ids, c.ID)
	}
	held, err := proof.Read(ctx, repo, ids, nil, &proof.Proof{})
	if err != nil {
		return nil, err
	}
	s := proof.Session{Project: project.ID, TipOf: repo.TipOf, IsBehind: func(commit, later string) bool {
		return commit == later || repo.IsBehind(ctx, commit, later)
	}}
	s.Branches = proof.NewBranches(ctx, k.w.Index, project)
	// That enters the commits made since the last hook, so that it is known which branch made each.
	if _, err := project.BriefView(ctx); err != nil {
		return nil, err
	}
	if s.Topics, err = project.Topics(); err != nil {
		return nil, err
	}
	texts := map[string]string{}
	for id, rows := range k.rows {
		s.Rows = nil
		for _, row := range proof.Relevant(rows, nil) {
			s.Rows = append(s.Rows, m.Clean(row))
		}
		if s.GapUntil, err = k.w.Index.GapUntil(ctx, id); err != nil {
			return nil, err
		}
		for _, row := range held.Choose(s).Rows {
			texts[row.ID] = row.Text
		}
	}
	return texts, s.Branches.Err
}
