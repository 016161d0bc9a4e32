package history

import (
	"path/filepath"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// renamedWithin is how long before its commit a file may have been edited under another name.
const renamedWithin = lookBack / 4

// editedAndGone returns the paths that were edited shortly before a commit, and are no more.
func (t *tracer) editedAndGone(commit *git.Commit) (paths []string, err error) {
	since, until := editTimes(commit, renamedWithin)
	recent, err := query.Tally(t.ctx, t.w.Index, query.Filter{Project: t.p.ID, Kinds: []index.Kind{index.Edit}, Since: since, Until: until}, query.ByPath)
	for _, edited := range recent[:min(len(recent), maxFiles)] {
		path, hash := edited.Key, lines.HashPath(edited.Key)
		isKept := commit.Paths[hash] != "" || workspace.Exists(filepath.Join(t.p.Checkout.Root, path))
		if filepath.IsLocal(path) && (!isKept || commit.Deleted[hash]) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// earlierNames finds a new file that was edited under another name and then renamed, which git never saw.
// It returns those of paths whose edits wrote a telling share of the file's lines.
func (t *tracer) earlierNames(commit *git.Commit, added lines.Set, paths []string) (names []string, err error) {
	since, until := editTimes(commit, renamedWithin)
	for _, path := range paths {
		edits, err := t.editsBetween(path, since, until)
		if err != nil {
			return nil, err
		}
		var written lines.Set
		for _, e := range edits {
			written = append(written, e.added...)
		}
		if shared := added.Shared(written.In(added[0].Path())); shared >= leastInFile && lines.IsTellingShare(shared, len(added)) {
			names = append(names, path)
		}
	}
	return names, nil
}
