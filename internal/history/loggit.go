package history

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/hint"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/query"
)

// maxLogCommits bounds the commits that are read for a log.
const maxLogCommits = 3000

// sessionsInRange returns a range's commits, with the sessions that wrote them or that ran on the topic branch at its end.
func (l *logger) sessionsInRange(ctx context.Context, revisions string) (map[string]bool, []*blame.Commit, error) {
	// This names the cause where there is no repository or no commit.
	if _, err := blame.Open(ctx, l.w); err != nil {
		return nil, nil, err
	}
	ids, err := l.blamer.Repo().Range(ctx, revisions, maxLogCommits)
	if err != nil {
		return nil, nil, hint.With(fmt.Errorf("%s is no range of commits here: %w", revisions, err),
			"write it as for git log, such as main..HEAD")
	}
	commits, err := l.blamer.Commits(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	sessions := map[string]bool{}
	for _, commit := range commits {
		for _, contribution := range commit.Contributions {
			sessions[contribution.Session] = true
		}
	}
	branch := branchAtEnd(revisions, l.blamer.Project.Checkout.Branch)
	if len(commits) == 0 || branch == "" || !l.blamer.Project.Checkout.HasKnown(branch) {
		return sessions, commits, nil
	}
	// A session that only planned or reviewed has no lines.
	filter := query.Filter{Project: l.blamer.Project.ID, Branch: branch, Since: commits[0].Time.Add(-blame.LookBack / 4)}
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

// isKnownToGit reports whether a session edited this repository.
func (l *logger) isKnownToGit(entry LogEntry) bool {
	return entry.Project == l.blamer.Project.ID && len(entry.stamps) > 0 && l.blamer.Project.Checkout.Head != ""
}

// addRecentCommits does [logger.addGitFacts] with the commits that were made during the sessions or soon after.
func (l *logger) addRecentCommits(ctx context.Context, entries []LogEntry) error {
	var times []time.Time
	var paths []string
	for _, entry := range entries {
		if l.isKnownToGit(entry) {
			times = append(times, entry.Started.Add(-blame.ClockSlack), entry.Ended.Add(blame.LookBack/2))
			paths = append(paths, entry.Files...)
		}
	}
	if len(times) == 0 {
		return nil
	}
	if len(paths) > blame.MaxFiles {
		// So many would not narrow the search.
		paths = nil
	}
	since, until := slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
	ids, err := l.blamer.Repo().Between(ctx, since, until, paths, maxLogCommits)
	if err != nil {
		return fmt.Errorf("list the commits: %w", err)
	}
	commits, err := l.blamer.Commits(ctx, ids)
	if err != nil {
		return err
	}
	return l.addGitFacts(ctx, entries, commits)
}

// addGitFacts gives each session of this project its commits, and says whether it merged.
func (l *logger) addGitFacts(ctx context.Context, entries []LogEntry, commits []*blame.Commit) (err error) {
	for i := range entries {
		entry := &entries[i]
		if !l.isKnownToGit(*entry) {
			continue
		}
		entry.addCommits(commits)
		entry.Merged, err = l.isMerged(ctx, entry.stamps)
		if err != nil {
			return err
		}
		if entry.Merged != nil && l.contradictsStamps(*entry) {
			entry.Merged = nil
		}
		entry.dropCommitsOutOfFocus(commits)
	}
	return nil
}

// contradictsStamps reports whether a session's commits and files cast doubt on what its stamps say of its merging.
func (l *logger) contradictsStamps(entry LogEntry) bool {
	checkout := l.blamer.Project.Checkout
	if *entry.Merged {
		// A branch may merge without what was only tried out on it.
		exists := func(path string) bool { return paths.Exists(filepath.Join(checkout.Root, path)) }
		return len(entry.Commits) == 0 && !slices.ContainsFunc(entry.Files, exists)
	}
	// A stamp learns of a commit when its turn ends, and a turn that was killed never ends.
	return len(entry.Commits) > 0 && slices.ContainsFunc(entry.stamps, ancestry.IsProvisional) && checkout.IsTrunk(entry.Branch)
}

// isMerged says whether most of the edits with some stamps have reached the trunk. It returns nil if that is unknown.
func (l *logger) isMerged(ctx context.Context, stamps []string) (isMerged *bool, err error) {
	if len(stamps) == 0 || slices.Contains(stamps, "") || l.blamer.Project.Checkout.Head == "" {
		return nil, nil
	}
	if l.isOnTrunk == nil {
		l.isOnTrunk, err = l.blamer.Project.Merged(ctx)
		if err != nil {
			return nil, fmt.Errorf("find what has merged: %w", err)
		}
	}
	unmerged := lists.Without(stamps, l.isOnTrunk)
	return new(2*len(unmerged) < len(stamps)), nil
}

func (entry *LogEntry) addCommits(commits []*blame.Commit) {
	for _, commit := range commits {
		if !commit.HasSession(entry.ID) {
			continue
		}
		found := Commit{commit.ID, commit.Subject, commit.Time}
		// A commit that was rebased or cherry-picked keeps its subject and its author time, and is listed once.
		at := slices.IndexFunc(entry.Commits, func(listed Commit) bool {
			return listed.Subject == found.Subject && (listed.authored.IsZero() || listed.authored.Equal(found.authored))
		})
		if at >= 0 {
			entry.Commits[at] = found
		} else {
			entry.Commits = append(entry.Commits, found)
		}
	}
}

// dropCommitsOutOfFocus drops the commits that are known to change only other files than those that the log is about.
func (entry *LogEntry) dropCommitsOutOfFocus(commits []*blame.Commit) {
	if entry.focus == nil {
		return
	}
	for _, commit := range commits {
		if !slices.ContainsFunc(entry.focus, commit.Changes) {
			entry.Commits = slices.DeleteFunc(entry.Commits, func(listed Commit) bool { return listed.SHA == commit.ID })
		}
	}
}
