package trace

import (
	"path/filepath"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/query"
)

// earlierNames finds a new file that was edited under another name and then renamed, which git never saw.
// It returns the recently edited paths that are gone, and whose edits wrote a telling share of the file's lines.
func (t *tracer) earlierNames(commit *git.Commit, file lines.Path, added lines.Set) (names []string, err error) {
	since, until := editTimes(commit, lookBack/4)
	recent, err := query.Tally(t.ctx, t.w.Index, query.Filter{Project: t.p.ID, Kinds: []index.Kind{index.Edit}, Since: since, Until: until}, query.ByPath)
	if err != nil {
		return nil, err
	}
	for _, edited := range recent[:min(len(recent), maxFiles)] {
		path, hash := edited.Key, lines.HashPath(edited.Key)
		isKept := commit.Paths[hash] != "" || workspace.Exists(filepath.Join(t.p.Checkout.Root, path))
		if !filepath.IsLocal(path) || isKept && !commit.Deleted[hash] {
			continue
		}
		edits, err := t.editsBetween(path, since, until)
		if err != nil {
			return nil, err
		}
		var written lines.Set
		for _, e := range edits {
			written = append(written, e.added...)
		}
		if shared := added.Shared(written.In(file)); shared >= leastInFile && lines.IsTellingShare(shared, len(added)) {
			names = append(names, path)
		}
	}
	return names, nil
}
