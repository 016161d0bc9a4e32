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

// renameLookBack is how long before its first commit a file may have been edited under another name.
const renameLookBack = LookBack / 4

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
	since, until := editPeriod(commit, renameLookBack)
	var oldNames []string
	for _, path := range names {
		edits, err := b.editsBetween(ctx, path, since, until)
		if err != nil {
			return err
		}
		if wroteFile(edits, added) && !slices.Contains(searched, path) {
			oldNames = append(oldNames, path)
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

// wroteFile reports whether the edits of one path wrote a significant share of another file's lines.
func wroteFile(edits []*Edit, file lines.Set) bool {
	var written lines.Set
	for _, edit := range edits {
		written = append(written, edit.Added...)
	}
	shared := file.Shared(written.In(file[0].Path()))
	return shared >= minLinesInFile && lines.IsSignificantShare(shared, len(file))
}

// vanishedPaths returns the paths that were edited shortly before a commit and no longer exist.
func (b *Blamer) vanishedPaths(ctx context.Context, commit *git.Commit) (vanished []string, err error) {
	filter := query.Filter{Project: b.Project.ID, Kinds: []index.Kind{index.Edit}}
	filter.Since, filter.Until = editPeriod(commit, renameLookBack)
	edited, err := query.Tally(ctx, b.w.Index, filter, query.ByPath)
	if err != nil {
		return nil, fmt.Errorf("list the edited files: %w", err)
	}
	for _, group := range edited[:min(len(edited), MaxFiles)] {
		path, hash := group.Key, lines.HashPath(group.Key)
		exists := commit.Paths[hash] != "" || paths.Exists(filepath.Join(b.Project.Checkout.Root, path))
		if filepath.IsLocal(path) && (!exists || commit.Deleted[hash]) {
			vanished = append(vanished, path)
		}
	}
	return vanished, nil
}
