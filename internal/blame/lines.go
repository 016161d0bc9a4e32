package blame

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// A Match says how a line is tied to an edit.
type Match string

// The matches, the surest first.
const (
	MatchLine   Match = "line"   // the edit wrote that line
	MatchNear   Match = "near"   // the line is too short to recognise, and the edit wrote the nearest that is not
	MatchMoved  Match = "moved"  // the edit wrote the lines in another file, from which they were moved
	MatchCommit Match = "commit" // the session wrote much of the commit, but maybe not that line
	MatchMade   Match = "made"   // the session ran the command that made the commit
)

// Compare orders matches with the surest first.
func (m Match) Compare(other Match) int {
	order := []Match{MatchLine, MatchNear, MatchMoved, MatchCommit, MatchMade}
	return slices.Index(order, m) - slices.Index(order, other)
}

// A Line is one line of a file, with the edit that wrote it if that is known.
type Line struct {
	Number int
	// Path is the file's name in the line's commit.
	Text, Path string
	// CommitID is empty for a line that is not committed.
	CommitID string
	// Commit is nil for a line that was only read as a neighbour.
	Commit *Commit
	Edit   *Edit
	Match  Match
	// IsUnread is set if git could not show all that is needed to look for its edit.
	IsUnread bool
}

// IsSure reports whether the line's edit is known, and not only guessed from its commit.
func (l Line) IsSure() bool { return l.Edit != nil && l.Match != MatchCommit }

// A File is a file's text, line by line. Path is from the top of the worktree.
type File struct {
	Path  string
	Lines []string
}

// NewFile splits a file's text into lines.
func NewFile(path, text string) File { return File{path, slices.Collect(strings.Lines(text))} }

// A Range is the line numbers from First to Last, counted from 1.
type Range struct{ First, Last int }

// Contains reports whether a line is in the range.
func (r Range) Contains(l Line) bool { return r.First <= l.Number && l.Number <= r.Last }

const maxFileBytes = 16 << 20

// ReadFile returns the text of a file in the worktree.
func (b *Blamer) ReadFile(path string) (string, error) {
	root := b.Project.Checkout.Root
	full := path
	if !paths.IsAbs(path) {
		full = paths.Join(root, path)
	}
	info, err := os.Stat(full)
	switch {
	case err != nil:
		return "", fmt.Errorf("there is no file %s", path)
	case !filepath.IsLocal(path):
		return "", fmt.Errorf("%s is outside the repository at %s", path, root)
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a file", path)
	case info.Size() > maxFileBytes:
		return "", fmt.Errorf("%s is over the limit of 16 MiB", path)
	}
	data, err := os.ReadFile(full)
	return string(data), err
}

// Lines finds the edit behind each line in a range. It also returns a few neighbours on each side, which may have no edit.
func (b *Blamer) Lines(ctx context.Context, file File, wanted Range) ([]Line, error) {
	if wanted.Last > len(file.Lines) {
		return nil, fmt.Errorf("%s has %s, so there is no line %d", file.Path, plain.Count(len(file.Lines), "line"), wanted.Last)
	}
	if len(file.Lines) == 0 {
		return nil, nil
	}
	first, last := max(wanted.First-Neighbours, 1), min(wanted.Last+Neighbours, len(file.Lines))
	all := make([]Line, last-first+1)
	for i := range all {
		all[i] = Line{Number: first + i, Text: strings.TrimSuffix(file.Lines[first+i-1], "\n"), Path: file.Path}
	}
	if b.gitBlame == nil {
		var err error
		if b.gitBlame, err = b.Repo().NewBlame(ctx, b.Revision()); err != nil {
			return nil, fmt.Errorf("read git's settings for blame: %w", err)
		}
	}
	blamed, err := b.gitBlame.Lines(ctx, file.Path, first, last)
	if err != nil && !errors.Is(err, git.ErrUntracked) {
		return nil, fmt.Errorf("blame %s: %w", file.Path, err)
	}
	all = withOrigins(all, blamed)
	var ids []string
	for _, line := range all {
		if wanted.Contains(line) && !line.IsUnread && !slices.Contains(ids, line.CommitID) && len(ids) < MaxCommits {
			ids = append(ids, line.CommitID)
		}
	}
	return all, b.attributeLines(ctx, all, file.Path, ids)
}

// withOrigins returns lines with the commits and paths that git gives them. The lines of an untracked file get none.
func withOrigins(all []Line, blamed []git.BlamedLine) []Line {
	all = slices.Clone(all)
	for i, origin := range blamed {
		all[i] = Line{
			Number: all[i].Number, Text: all[i].Text, Path: cmp.Or(origin.Path, all[i].Path), CommitID: origin.Commit,
			IsUnread: !origin.IsKnown,
		}
	}
	return all
}

// attributeLines sets the commit and the edit of each line that is from one of some commits. The id "" is the worktree.
func (b *Blamer) attributeLines(ctx context.Context, all []Line, path string, ids []string) error {
	committed := lists.Without(ids, func(id string) bool { return id == "" })
	commits, err := b.Commits(ctx, committed)
	if err != nil {
		return err
	}
	byID := map[string]*Commit{}
	for _, commit := range commits {
		byID[commit.ID] = commit
	}
	if slices.Contains(ids, "") {
		byID[""], err = b.uncommitted(ctx, path)
		if err != nil {
			return err
		}
	}
	edges := b.Repo().ShallowEdges()
	for i := range all {
		line := &all[i]
		if line.IsUnread || byID[line.CommitID] == nil {
			line.IsUnread = true
			continue
		}
		line.Commit = byID[line.CommitID]
		line.Edit, line.Match = writerOf(all, i, b.Project.Checkout.IsTrunk)
		// Where a shallow clone's history ends, one commit seems to have added everything.
		if !line.IsSure() && (line.Commit.IsIncomplete || slices.Contains(edges, line.CommitID)) {
			line.Commit, line.Edit, line.Match, line.IsUnread = nil, nil, "", true
		}
	}
	return nil
}

// Attributions counts lines by the edit behind them.
func Attributions(all []Line) (found []Attribution) {
	for _, line := range all {
		at := slices.IndexFunc(found, func(a Attribution) bool { return a.Edit == line.Edit && a.Match == line.Match })
		if at < 0 {
			at = len(found)
			found = append(found, Attribution{Edit: line.Edit, Commit: line.Commit, Match: line.Match})
		}
		found[at].Lines++
	}
	return found
}
