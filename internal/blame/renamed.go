package blame

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/query"
)

// addRenamedCandidates handles a new file that was edited under another name and then renamed, which git never saw.
// searched are the names whose edits are candidates already, and vanished gives the names to try.
func (b *Blamer) addRenamedCandidates(
	ctx context.Context, c *Commit, commit *git.Commit, added lines.Set, searched []string, vanished func() ([]string, error),
) error {
	explained := added.Filter(func(l lines.Line) bool { return len(c.candidates[l]) > 0 })
	if len(added) < minLinesInFile || added.HalfIn(explained) {
		return nil
	}
	names, err := vanished()
	if err != nil {
		return err
	}
	since, until := editPeriod(commit, Week)
	var oldNames []string
	for _, path := range names {
		edits, err := b.editsBetween(ctx, path, since, until)
		if err != nil {
			return err
		}
		isSameKind := filepath.Ext(path) == filepath.Ext(searched[len(searched)-1])
		if !isSameKind || slices.Contains(searched, path) || !wroteFile(edits, added) {
			continue
		}
		// Files that are there side by side only share boilerplate.
		isKept, err := b.Repo().IsAnywhere(ctx, path)
		if err != nil {
			return fmt.Errorf("look for %s on other branches: %w", path, err)
		}
		if !isKept || commit.Deleted[lines.HashPath(path)] {
			oldNames = append(oldNames, path)
			c.Renames = append(c.Renames, lines.Rename{From: lines.HashPath(path), To: added[0].Path()})
		}
	}
	if err := b.addCandidates(ctx, c, commit, added, oldNames); err != nil {
		return err
	}
	for _, line := range explained {
		slices.SortStableFunc(c.candidates[line], func(a, b *Edit) int { return a.Time.Compare(b.Time) })
	}
	return nil
}

// wroteFile reports whether nearly all that the edits of one path left is in another file, and is a significant share of that.
func wroteFile(edits []*Edit, file lines.Set) bool {
	var change lines.Set
	for _, edit := range edits {
		change = change.Then(edit.change)
	}
	written := change.Added().In(file[0].Path())
	shared := file.Shared(written)
	return shared >= minLinesInFile && 4*shared >= 3*len(written) && lines.IsSignificantShare(shared, len(file))
}

// vanishedPaths returns the paths that were edited shortly before a commit and no longer exist.
func (b *Blamer) vanishedPaths(ctx context.Context, commit *git.Commit) (vanished []string, err error) {
	filter := query.Filter{Project: b.Project.ID, Kinds: []index.Kind{index.Edit}}
	filter.Since, filter.Until = editPeriod(commit, Week)
	edited, err := query.Tally(ctx, b.w.Index, filter, query.ByPath)
	if err != nil {
		return nil, fmt.Errorf("list the edited files: %w", err)
	}
	for _, group := range edited[:min(len(edited), MaxFiles)] {
		path, hash := group.Key, lines.HashPath(group.Key)
		exists := commit.Paths[hash] != "" || paths.Exists(paths.Join(b.Project.Checkout.Root, path))
		if filepath.IsLocal(path) && (!exists || commit.Deleted[hash]) {
			vanished = append(vanished, path)
		}
	}
	return vanished, nil
}
