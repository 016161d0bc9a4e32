package gitsync

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/hint"
)

// checkGone asks the remote again, since a host can accept a push and keep the old ref.
func (x *exchange) checkGone(commit string) error {
	refs, err := list(x.ctx, x.link)
	if err != nil {
		return fmt.Errorf("check that what was taken back is gone: %w", err)
	}
	if refs[refPrefix+x.remote.Self] != commit {
		return hint.With(fmt.Errorf("%s%s is not as it was just pushed, so what was taken back may still be there",
			refPrefix, x.remote.Self),
			"sync again")
	}
	return nil
}

// clearOlderRefs looks for forgotten rows in the other refs. A store of format 2 took a new ref whenever it was restored
// or salvaged, and left the old one behind. It reports whether none of those rows is left.
func (x *exchange) clearOlderRefs(b base) (isClear bool, err error) {
	isClear = true
	for _, id := range slices.Sorted(maps.Keys(x.tips)) {
		if id == x.remote.Self || len(b.withdrawn) == 0 && !x.isFormerSelf(id) {
			continue
		}
		hasForgotten, err := x.hasForgotten(id, b)
		if err != nil {
			return false, err
		}
		if !hasForgotten {
			continue
		}
		v, readErr := readVersion(x.ctx, x.cache, id, x.tips[id])
		switch {
		case readErr == nil && !v.isSigned():
			err = x.replaceRef(id, &v.manifest)
		case x.isFormerSelf(id):
			x.warn("removed %s%s, which has what you forgot, and which a later state of this store signed with a key that this one lacks. "+
				"Teammates who received it keep it", refPrefix, id)
			err = x.replaceRef(id, nil)
		default:
			isClear = false
			x.warn("what you forgot is also in %[1]s, which this store cannot sign. To remove that ref: git push %[2]s :%[1]s", refPrefix+id, x.remote.Label())
		}
		if err != nil {
			return false, fmt.Errorf("clear %s%s, which has what you forgot: %w", refPrefix, id, err)
		}
	}
	return isClear, nil
}

func (x *exchange) hasForgotten(member string, b base) (isFound bool, err error) {
	// A ref that is no commit has no rows.
	files, _ := x.cache.Blobs(x.ctx, x.tips[member])
	err = x.eachSegment(base{version: version{files: files}, cache: x.cache}, func(s segment) error {
		// Two people who fetch one document get the same IDs for it.
		rows := slices.DeleteFunc(s.rows, func(row index.Row) bool { return row.Kind == index.Doc })
		isFound = isFound || slices.ContainsFunc(rows, func(row index.Row) bool { return x.isWithdrawn(b, row) })
		if isFound || !x.isFormerSelf(member) {
			return nil
		}
		absent, err := x.findAbsent(x.remote, b, rows)
		isFound = len(absent.forgotten) > 0
		return err
	})
	return isFound, err
}

// replaceRef empties an unsigned ref, so that the others erase its rows too. With no manifest, it deletes the ref.
func (x *exchange) replaceRef(member string, about *manifest) (err error) {
	commit := ""
	if about != nil {
		var content bytes.Buffer
		if err := encode(&content, manifest{Format: format, Author: about.Author, Level: None, Marks: about.Marks}); err != nil {
			return err
		}
		commit, err = x.cache.Commit(x.ctx, "", func(put git.Put) error {
			put(manifestPath, content.Bytes())
			return nil
		})
		if err != nil {
			return err
		}
	}
	if err := x.link.Push(x.ctx, x.cache, refPrefix+member, commit, x.tips[member]); err != nil {
		return err
	}
	x.remote.NeedsScrub = true
	if x.tips[member] = commit; commit == "" {
		delete(x.tips, member)
	}
	return x.cache.SetRef(x.ctx, refPrefix+member, commit)
}
