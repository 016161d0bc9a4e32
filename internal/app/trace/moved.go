package trace

import (
	"maps"
	"path/filepath"
	"slices"
	"time"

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

// leastMoved is how many lines must have moved together. Fewer may be boilerplate.
const leastMoved = 4

// originOf finds the edit that first wrote some lines, if they came here from another file. The reason for
// them was given then, and whoever moved them spoke only of moving. around is the asked lines with their neighbours.
func (t *tracer) originOf(asked, around []Line) (origin attribution, err error) {
	at := slices.IndexFunc(asked, func(l Line) bool { return l.credit != nil && len(hashesOf([]Line{l})) > 0 })
	if at < 0 {
		return origin, nil
	}
	first := asked[at]
	block := hashesOf(slices.DeleteFunc(slices.Clone(around), func(l Line) bool { return l.Commit != first.Commit }))
	removed, movedAt, err := t.removedWith(first)
	if err != nil {
		return origin, err
	}
	most := max(leastMoved-1, len(block)/2)
	for _, path := range slices.Sorted(maps.Keys(removed)) {
		source := lines.HashPath(path)
		moved := block.In(source).Filter(removed[path].Has)
		if path == first.Path || len(moved) <= most {
			continue
		}
		edits, err := t.editsBetween(path, time.Time{}, movedAt)
		if err != nil {
			return origin, err
		}
		for _, e := range slices.Backward(edits) {
			if held, own := moved.Shared(e.added), hashesOf(asked).In(source).Shared(e.added); held > most && own > 0 {
				most, origin = held, attribution{edit: e, credit: first.credit, match: MatchMoved, lines: own}
			}
		}
	}
	return origin, nil
}

// wrote reports whether an origin accounts for a line, which it does for a short one that was moved along.
func (origin attribution) wrote(line Line) bool {
	if origin.edit == nil || line.credit != origin.credit {
		return false
	}
	own := hashesOf([]Line{line}).In(lines.HashPath(origin.Path))
	return own.Shared(origin.added) == len(own)
}

// removedWith returns by file the lines that went in a line's commit or in its turn, and when that was.
func (t *tracer) removedWith(line Line) (removed map[string]lines.Set, when time.Time, err error) {
	removed = maps.Clone(line.credit.removed)
	if !line.isSure() {
		return removed, line.credit.Time.Add(clockSlack), nil
	}
	edits, err := query.Turn(t.ctx, t.w.Index, line.edit.Row, index.Edit)
	for _, row := range edits {
		removed[row.Path] = removed[row.Path].With(changeOf(row).Reversed().Added())
	}
	return removed, line.edit.Time, err
}

// hashesOf returns those of some lines that are long enough to tell, as of no file.
func hashesOf(some []Line) (hashes lines.Set) {
	for _, line := range some {
		if l, isTelling := lines.OfLine("", line.Text); isTelling {
			hashes = append(hashes, l)
		}
	}
	return hashes.With(nil)
}
