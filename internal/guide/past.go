package guide

import (
	"context"
	"slices"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/fate"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/snapshot"
)

// identifyRecent gives the sessions of a briefing the identities that every other list gives them.
func identifyRecent(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, s snapshot.Signals) error {
	var keys []identity.Key
	for _, rows := range s.Recent {
		keys = append(keys, identity.Key{Session: rows[0].Session, Project: p.ID})
	}
	sessions, err := identity.Of(ctx, w, keys)
	var commits []string
	for _, session := range sessions {
		for _, commit := range session.Commits {
			commits = append(commits, commit.SHA)
		}
	}
	here := behindHead(ctx, p.Checkout, commits)
	for _, session := range sessions {
		about := snapshot.Identity{
			Title: session.Title, Branch: session.Branch, OtherBranches: session.OtherBranches(), Status: session.StatusText(),
		}
		for _, commit := range session.Commits {
			if slices.Contains(here, commit.SHA) {
				about.Commits = append(about.Commits, commit.Subject)
			} else {
				about.CommitsElsewhere = append(about.CommitsElsewhere, commit.Subject)
			}
		}
		s.Identities[session.ID] = about
	}
	return err
}

// behindHead returns those of some commits that HEAD is known to have.
func behindHead(ctx context.Context, c ancestry.Checkout, commits []string) []string {
	if len(commits) == 0 {
		return nil
	}
	existing, err := c.Repo().Existing(ctx, commits)
	if err != nil {
		return nil
	}
	elsewhere, err := c.Repo().History(ctx, existing, []string{c.Head})
	if err != nil {
		return nil
	}
	return lists.Without(existing, func(id string) bool { return slices.Contains(elsewhere, id) })
}

// fatesOf returns those of the related rows, and of the last edit in each turn of the recent sessions.
func fatesOf(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, s snapshot.Signals) map[string]snapshot.Fate {
	var rows []index.Row
	for _, hit := range s.Related {
		rows = append(rows, hit.Row)
	}
	for _, session := range s.Recent {
		for _, turn := range slices.Backward(conversation.Split(session)) {
			if edit := conversation.Last(turn.Rows, conversation.IsProjectEdit); edit != nil {
				rows = append(rows, *edit)
			}
		}
	}
	fates := map[string]snapshot.Fate{}
	for id, found := range fate.Start(ctx, w, p, rows, true).Wait() {
		fates[id] = snapshot.Fate{Text: found.String(), IsAbsent: found.IsAbsent()}
	}
	return fates
}
