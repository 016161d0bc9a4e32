package history

import (
	"context"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/hint"
)

func (x explainer) explainCommit(ctx context.Context, target string) (e Explanation, err error) {
	idAndParents, err := x.blamer.Repo().Resolve(ctx, target)
	if err != nil {
		return e, fmt.Errorf("find the commit %s: %w", target, err)
	}
	if len(idAndParents) == 0 {
		return e, hint.With(fmt.Errorf("%s is neither a file here nor a commit", target), "give FILE:LINE, a file or a commit")
	}
	ids, parents := idAndParents[:1], idAndParents[1:]
	// Where a shallow clone's history ends, one commit seems to have added everything.
	if slices.Contains(x.blamer.Repo().ShallowEdges(), ids[0]) {
		return e, errUnread(target)
	}
	if len(parents) > 1 {
		// A merge stands for the commits that it brought in.
		merged, err := x.blamer.Repo().Changes(ctx, parents[1:], parents[:1], 0, blame.MaxCommits)
		if err != nil {
			return e, fmt.Errorf("list the merged commits: %w", err)
		}
		ids = append(ids, merged...)
	}
	commits, err := x.blamer.Commits(ctx, ids)
	if err != nil {
		return e, err
	}
	e = Explanation{Target: TargetCommit, Commit: commits[0]}
	for _, commit := range commits {
		e.Total += commit.Size
	}
	if e.Answers, err = x.answersForCommits(ctx, commits); err != nil || len(e.Answers) > 0 {
		return e, err
	}
	if slices.ContainsFunc(commits, func(c *blame.Commit) bool { return c.IsIncomplete }) {
		return e, errUnread(target)
	}
	e.Leads, err = x.leadsTo(ctx, commits[0], commits[0].Paths())
	return e, err
}

// answersForCommits gives the sessions that wrote some commits, and then those that only ran the command.
func (x explainer) answersForCommits(ctx context.Context, commits []*blame.Commit) ([]Answer, error) {
	var found []blame.Attribution
	for _, commit := range commits {
		for _, part := range commit.Parts() {
			found = append(found, part.Edits...)
		}
	}
	answers, err := x.answersBySession(ctx, found, maxWithPassage)
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		maker, err := x.blamer.Maker(ctx, commit.Header)
		if err != nil {
			return nil, err
		}
		if maker == nil || indexOfSession(answers, maker.Session) >= 0 {
			continue
		}
		answer, err := x.answer(ctx, blame.Attribution{Edit: &blame.Edit{Row: *maker}, Commit: commit, Match: blame.MatchMade})
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}
