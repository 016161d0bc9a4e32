package blame

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// A Commit is a git commit, with the edits that wrote the lines that it added.
type Commit struct {
	// Its ID is empty for the worktree's uncommitted changes.
	git.Header
	// IsIncomplete is set if not all of its changes could be read.
	IsIncomplete bool
	// Renames have the files that it added, if they were edited under another name.
	Renames []lines.Rename
	// Size counts the added lines that are long enough to be recognised, and the removed ones too if those are more.
	Size int
	// Contributions are those of the sessions that wrote a significant share of it, the largest first.
	Contributions []Contribution
	// Removals are the same for the lines that it removed, if those are the greater part.
	Removals []Contribution

	change lines.Set
	paths  map[lines.Path]string
	// candidates has for each changed line the edits that made the same change, oldest first.
	candidates map[lines.Line][]*Edit
}

// A Contribution is one session's part in a commit.
type Contribution struct {
	Session string
	Lines   int
	// Edits has the one with the most lines first.
	Edits []Attribution
}

// An Attribution ties some lines to the edit that wrote them.
type Attribution struct {
	Edit   *Edit
	Commit *Commit
	Match  Match
	Lines  int
}

// HasSession reports whether a session made a significant share of the commit's changes.
func (c *Commit) HasSession(session string) bool {
	return slices.ContainsFunc(c.Parts(), func(part Contribution) bool { return part.Session == session })
}

// Parts returns the removals, and then the contributions.
func (c *Commit) Parts() []Contribution { return slices.Concat(c.Removals, c.Contributions) }

// Adds reports whether the commit adds a line.
func (c *Commit) Adds(line lines.Line) bool { return c.change.Has(line) }

// Paths returns the files that the commit changes.
func (c *Commit) Paths() []string { return slices.Sorted(maps.Values(c.paths)) }

// Changes reports whether the commit changes a file, or has lines that were written to that path before a rename.
func (c *Commit) Changes(path string) bool {
	for _, part := range c.Contributions {
		if slices.ContainsFunc(part.Edits, func(a Attribution) bool { return a.Edit.Path == path }) {
			return true
		}
	}
	return c.paths[lines.HashPath(path)] != ""
}

// Commits attributes the commits with some ids, and returns them in the same order.
func (b *Blamer) Commits(ctx context.Context, ids []string) (commits []*Commit, err error) {
	unread := lists.Keep(ids, func(id string) bool { return b.commits[id] == nil })
	if err := b.EachCommit(ctx, unread, func(commit *Commit) { b.commits[commit.ID] = commit }); err != nil {
		return nil, err
	}
	for _, id := range ids {
		if commit := b.commits[id]; commit != nil {
			commits = append(commits, commit)
		}
	}
	return commits, nil
}

// EachCommit is [Blamer.Commits] for more commits than should be in memory at once.
func (b *Blamer) EachCommit(ctx context.Context, ids []string, visit func(*Commit)) error {
	var attributeErr error
	_, err := b.Repo().ReadCommits(ctx, ids, func(commit *git.Commit) {
		if attributeErr != nil {
			return
		}
		var attributed *Commit
		if attributed, attributeErr = b.attributeCommit(ctx, commit); attributeErr == nil {
			visit(attributed)
		}
	})
	if err != nil {
		return fmt.Errorf("read the commits: %w", err)
	}
	return attributeErr
}

// uncommitted treats a file's uncommitted lines as a commit that is made now.
func (b *Blamer) uncommitted(ctx context.Context, path string) (*Commit, error) {
	change, err := b.Repo().Uncommitted(ctx, b.Project.Checkout.Head, []string{path})
	if err != nil {
		return nil, fmt.Errorf("read the uncommitted lines of %s: %w", path, err)
	}
	now := time.Now().Unix()
	return b.attributeCommit(ctx, &git.Commit{Time: now, AuthorTime: now, Change: change})
}

// attributeCommit gives each line that a commit changed to the latest edit that made the same change.
func (b *Blamer) attributeCommit(ctx context.Context, commit *git.Commit) (*Commit, error) {
	change := commit.Net()
	edited := change
	oldNames := map[lines.Path][]string{}
	for _, rename := range commit.Renames() {
		// The lines of a renamed file are neither new nor gone, and its edits may be under the old name.
		moved := change.Filter(func(l lines.Line) bool { return l.Path() == rename.To && change.Has(l.In(rename.From).Reversed()) })
		edited = edited.Without(moved.With(moved.In(rename.From).Reversed()))
		oldNames[rename.To] = []string{commit.Paths[rename.From]}
	}
	added, removed := edited.Added(), edited.Filter(lines.Line.IsRemoved)
	c := &Commit{
		Header: git.Header{
			ID: commit.ID, Subject: commit.Subject, Time: time.Unix(commit.Time, 0), AuthorTime: time.Unix(commit.AuthorTime, 0),
		},
		IsIncomplete: commit.IsIncomplete, Renames: commit.Renames(),
		change: change, paths: commit.Paths, candidates: map[lines.Line][]*Edit{},
	}
	if len(removed) <= len(added) {
		removed = nil
	}
	c.Size = len(added) + len(removed)
	byFile := added.With(removed).ByFile()
	vanished := sync.OnceValues(func() ([]string, error) { return b.vanishedPaths(ctx, commit) })
	for i, file := range slices.Sorted(maps.Keys(byFile)) {
		names := append(oldNames[file], commit.Paths[file])
		if err := b.addCandidates(ctx, c, commit, byFile[file], names); err != nil {
			return nil, err
		}
		if !commit.Created[file] || i >= MaxFiles {
			continue
		}
		if err := b.addRenamedCandidates(ctx, c, commit, byFile[file], names, vanished); err != nil {
			return nil, err
		}
	}
	c.preferEarlierEdits()
	c.Contributions = c.significant(added)
	c.Removals = lists.Keep(c.contributionsTo(removed), func(part Contribution) bool {
		return lines.IsSignificantShare(part.Lines, len(removed))
	})
	return c, nil
}

// addCandidates finds, among the edits of some paths, those that made the changes that a commit made to one file.
func (b *Blamer) addCandidates(ctx context.Context, c *Commit, commit *git.Commit, changed lines.Set, paths []string) error {
	file := changed[0].Path()
	since, until := editPeriod(commit, LookBack)
	for _, path := range paths {
		edits, err := b.editsBetween(ctx, path, since, until)
		if err != nil {
			return err
		}
		for _, edit := range edits {
			if !MayHold(c.Header, edit.Row) {
				continue
			}
			for _, line := range edit.change {
				if line = line.In(file); changed.Has(line) {
					c.candidates[line] = append(c.candidates[line], edit)
				}
			}
		}
	}
	return nil
}

// preferEarlierEdits drops the edits that came after the commit, for each line that an edit before it also wrote.
// Those were let in only in case the clocks differ.
func (c *Commit) preferEarlierEdits() {
	for line, edits := range c.candidates {
		if earlier := lists.Without(edits, func(edit *Edit) bool { return IsAfter(edit.Time, c.Time) }); len(earlier) > 0 {
			c.candidates[line] = earlier
		}
	}
}

// IsAfter reports whether something happened after a commit, whose time git rounds down to the second.
func IsAfter(event, commit time.Time) bool { return event.Unix() > commit.Unix() }

// MayHold reports whether a commit is late enough to have an edit's lines.
func MayHold(commit git.Header, edit index.Row) bool {
	if edit.Lines != "" {
		return !edit.Time.After(commit.Time.Add(ClockSlack))
	}
	// Without hashes, the edit's text may be lines that it found there, which the commit before it wrote.
	isOnTop := edit.Stamp != commit.ID && ancestry.Commit(edit.Stamp) == commit.ID
	return !isOnTop && edit.Time.Unix() <= commit.Time.Unix()
}

// editPeriod returns when the edits of a commit can have been made.
// An amend or a rebase keeps the author time, so the period ends at the committer time.
func editPeriod(commit *git.Commit, lookBack time.Duration) (since, until time.Time) {
	since = time.Unix(min(commit.AuthorTime, commit.Time), 0).Add(-lookBack)
	until = time.Unix(commit.Time, 0).Add(ClockSlack)
	return since, until
}

// significant returns the contributions that are too large to be boilerplate that sessions share.
func (c *Commit) significant(added lines.Set) []Contribution {
	// In a squash of many sessions, each wrote little of the whole and most of its own files.
	ownsAFile := map[string]bool{}
	for _, inFile := range added.ByFile() {
		for _, part := range c.contributionsTo(inFile) {
			if ownsFile(part.Lines, len(inFile)) {
				ownsAFile[part.Session] = true
			}
		}
	}
	return slices.DeleteFunc(c.contributionsTo(added), func(part Contribution) bool {
		return !ownsAFile[part.Session] && !lines.IsSignificantShare(part.Lines, len(added))
	})
}

// minLinesInFile is the fewest lines that mean anything in a file to which a commit adds others too.
const minLinesInFile = 5

// ownsFile reports whether a session wrote all that a commit added to a file, or most of it.
func ownsFile(written, added int) bool {
	isMost := written >= minLinesInFile && 2*written > added
	return isMost || written == added
}

// contributionsTo counts for each session the lines that it was the last to write, and puts the largest first.
func (c *Commit) contributionsTo(added lines.Set) (parts []Contribution) {
	written := map[*Edit]int{}
	for _, line := range added {
		if candidates := c.candidates[line]; len(candidates) > 0 {
			written[candidates[len(candidates)-1]]++
		}
	}
	largestFirst := slices.SortedFunc(maps.Keys(written), func(a, b *Edit) int {
		return cmp.Or(written[b]-written[a], b.Time.Compare(a.Time), cmp.Compare(a.ID, b.ID))
	})
	for _, edit := range largestFirst {
		at := slices.IndexFunc(parts, func(part Contribution) bool { return part.Session == edit.Session })
		if at < 0 {
			at = len(parts)
			parts = append(parts, Contribution{Session: edit.Session})
		}
		parts[at].Lines += written[edit]
		parts[at].Edits = append(parts[at].Edits, Attribution{Edit: edit, Commit: c, Match: MatchCommit, Lines: written[edit]})
	}
	slices.SortStableFunc(parts, func(a, b Contribution) int { return b.Lines - a.Lines })
	return parts
}
