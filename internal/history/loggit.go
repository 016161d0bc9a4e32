package history

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/query"
)

// maxLogCommits bounds the commits that are read for a range.
const maxLogCommits = 3000

// sessionsInRange returns a range's commits, with the sessions that wrote or made them, or that ran on the topic branch at its end.
func (l *logger) sessionsInRange(ctx context.Context, revisions string) (sessions map[string]bool, commits []*blame.Commit, err error) {
	// This names the cause where there is no repository or no commit.
	if _, err := blame.Open(ctx, l.w); err != nil {
		return nil, nil, err
	}
	ids, err := l.blamer.Repo().Range(ctx, revisions, maxLogCommits)
	if err != nil {
		return nil, nil, hint.With(fmt.Errorf("%s is no range of commits here: %w", revisions, err),
			"write it as for git log, such as main..HEAD")
	}
	if commits, err = l.blamer.Commits(ctx, ids); err != nil {
		return nil, nil, err
	}
	if sessions, err = l.blamer.SessionsOf(ctx, commits); err != nil {
		return nil, nil, err
	}
	branch := branchAtEnd(revisions, l.blamer.Project.Checkout.Branch)
	if len(commits) == 0 || branch == "" || !l.blamer.Project.Checkout.HasKnown(branch) {
		return sessions, commits, nil
	}
	// A session that only planned or reviewed has no lines.
	filter := query.Filter{Project: l.blamer.Project.ID, Branch: branch, Since: commits[0].AuthorTime.Add(-blame.Week)}
	onBranch, err := query.Tally(ctx, l.w.Index, filter, query.BySession)
	if err != nil {
		return nil, nil, fmt.Errorf("list the sessions on %s: %w", branch, err)
	}
	for _, group := range onBranch {
		sessions[group.Key] = true
	}
	return sessions, commits, nil
}

// branchAtEnd returns the name after the dots of a range, or "" if it has none.
func branchAtEnd(revisions, current string) string {
	_, end, hasDots := strings.Cut(strings.Replace(revisions, "...", "..", 1), "..")
	if hasDots && (end == "" || end == "HEAD") {
		return current
	}
	return end
}

// keepCommitsIn narrows an entry's commits to a range's. Those may be copies of the ones that its identity lists.
func (entry *LogEntry) keepCommitsIn(commits []*blame.Commit) {
	own := entry.Commits
	entry.Commits = []identity.Commit{}
	for _, commit := range commits {
		isListed := slices.ContainsFunc(own, func(c identity.Commit) bool { return c.SHA == commit.ID })
		if isListed || commit.HasSession(entry.ID) {
			entry.Commits = append(entry.Commits, identity.Commit{SHA: commit.ID, Subject: commit.Subject})
		}
	}
}

// keepCommitsInFocus narrows an entry's commits to those that change the files that the log is about.
func (l *logger) keepCommitsInFocus(ctx context.Context, entry *LogEntry) error {
	var ids []string
	for _, commit := range entry.Commits {
		ids = append(ids, commit.SHA)
	}
	commits, err := l.blamer.Commits(ctx, ids)
	for _, commit := range commits {
		if !slices.ContainsFunc(entry.focus, commit.Changes) {
			entry.Commits = lists.Without(entry.Commits, func(listed identity.Commit) bool { return listed.SHA == commit.ID })
		}
	}
	return err
}
