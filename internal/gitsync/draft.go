package gitsync

import (
	"bytes"
	"maps"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/proof"
)

// A draft is the next commit of this store's ref.
type draft struct {
	*team
	*filter
	remote *Remote
	base   base
	// isWhole is set if every segment is composed, and not only the dirty ones.
	isWhole bool
	// onlyTakesBack keeps out all that was not sent before, and isForeign does so for some worktrees.
	onlyTakesBack bool
	isForeign     func(worktree string) bool

	files map[string]git.Blob
	// topics are those that the composed rows are on.
	topics map[string]bool
	difference
	// provisional counts the rows that wait for their turn to end.
	provisional int
}

func (t *team) newDraft(r *Remote, b base, p *proof.Proof) (*draft, error) {
	f, err := t.newFilter(r, b, p)
	d := &draft{
		team: t, filter: f, remote: r, base: b,
		// A commit elsewhere can release any row, or withhold it.
		isWhole:   r.IsStale || r.Level != All || b.commit != r.Tip || b.commit == "" || !r.Forgot.At.IsZero(),
		isForeign: t.p.ForeignTo(t.ctx, r.Folder),
		files:     map[string]git.Blob{}, topics: map[string]bool{},
	}
	d.difference = newDifference(b.commit != "")
	maps.Copy(d.files, b.files)
	return d, err
}

// fill puts the files that differ from the base's, except for the manifest.
func (d *draft) fill(put git.Put) error {
	paths := slices.Collect(maps.Keys(d.remote.Dirty))
	if d.isWhole {
		all, err := d.allSegments(d.remote.Level)
		if err != nil {
			return err
		}
		paths = slices.AppendSeq(all, maps.Keys(d.base.files))
	}
	var ofRows, ofTopics []string
	for _, path := range paths {
		switch sort, topic := parseSegment(path); {
		case tableOf[sort] != "":
			ofRows = append(ofRows, path)
		case path == manifestPath, path == withdrawnPath:
		case d.isWhole:
			// It is emptied unless a shared row turns out to be on it.
			ofTopics = append(ofTopics, path)
		case d.base.files[path].ID != "":
			d.topics[topic] = true
		}
	}
	if err := d.putSegments(ofRows, d.composeRows, put); err != nil {
		return err
	}
	for topic := range d.topics {
		ofTopics = append(ofTopics, segmentPath(topicSort, topic))
	}
	if err := d.putSegments(ofTopics, d.composeTopic, put); err != nil {
		return err
	}
	d.putFile(withdrawnPath, d.base.withdrawnFile(), put)
	return nil
}

func (d *draft) putSegments(paths []string, compose func(path string, before segment) ([]byte, error), put git.Put) error {
	update := func(path string, before []byte) error {
		old := d.parse(before)
		content, err := compose(path, old)
		if err != nil || bytes.Equal(content, before) {
			return err
		}
		d.compare(old, d.parse(content), d.remote.Level)
		d.putFile(path, content, put)
		return nil
	}
	var known []git.Blob
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if file, wasSent := d.base.files[path]; wasSent {
			known = append(known, file)
		} else if err := update(path, nil); err != nil {
			return err
		}
	}
	return readFiles(d.ctx, d.base.cache, known, update)
}

func (d *draft) putFile(path string, content []byte, put git.Put) {
	put(path, content)
	if len(content) == 0 {
		delete(d.files, path)
	} else {
		d.files[path] = git.Blob{Path: path, ID: d.base.cache.BlobID(content)}
	}
}
