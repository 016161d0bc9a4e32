package remote

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/text/hint"
)

const manifestPath = "member.json"

// A manifest says whose a ref is.
type manifest struct {
	Format int    `json:"format"`
	Author string `json:"author"`
	Level  Level  `json:"level"`
	// Marks tell the project from others on the same remote.
	Marks []string `json:"marks"`
}

// A draft is the next commit of this store's ref.
type draft struct {
	*composer
	cache git.Cache
	// before are the files of the last one.
	before map[string]git.Blob
	// isWhole is set if every segment is composed, for a new history.
	isWhole   bool
	isChanged bool
}

// fill puts the files that differ from the last commit's, or all of them.
func (d *draft) fill(dirty map[string]bool, put git.Put) error {
	paths := maps.Clone(dirty)
	if d.isWhole {
		all, err := d.allSegments()
		if err != nil {
			return err
		}
		paths = map[string]bool{}
		for _, path := range slices.AppendSeq(all, maps.Keys(d.before)) {
			paths[path] = true
		}
	}
	ofRows := slices.DeleteFunc(slices.Sorted(maps.Keys(paths)), func(path string) bool {
		sort, _ := parseSegment(path)
		return tableOf[sort] == ""
	})
	if err := d.putSegments(ofRows, put); err != nil {
		return err
	}
	// A topic goes out only once a shared row is on it.
	var ofTopics []string
	for path := range d.before {
		if sort, topic := parseSegment(path); sort == topicSort && dirty[path] && !d.isWhole {
			d.topics[topic] = true
		}
	}
	for _, topic := range slices.Sorted(maps.Keys(d.topics)) {
		ofTopics = append(ofTopics, segmentPath(topicSort, topic))
	}
	return d.putSegments(ofTopics, put)
}

func (d *draft) putSegments(paths []string, put git.Put) error {
	update := func(path string, before []byte) error {
		content, err := d.compose(path, before)
		isSame := bytes.Equal(content, before)
		d.isChanged = d.isChanged || !isSame
		if err == nil && (!isSame || d.isWhole) {
			put(path, content)
		}
		return err
	}
	var known []git.Blob
	for _, path := range paths {
		if blob, wasSent := d.before[path]; wasSent {
			known = append(known, blob)
		} else if err := update(path, nil); err != nil {
			return err
		}
	}
	return d.cache.Read(d.ctx, known, func(blob git.Blob, content io.Reader) error {
		before, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return update(blob.Path, before)
	})
}

// newDraft starts from what the cache has of the last commit.
func (t *team) newDraft(r *Remote, cache git.Cache, isWhole bool) (*draft, error) {
	before, err := cache.Blobs(t.ctx, r.Tip)
	return &draft{composer: t.newComposer(r), cache: cache, before: before, isWhole: isWhole || r.Tip == ""}, err
}

// send brings this store's ref up to date.
func (x *exchange) send() error {
	r := x.remote
	commit := ""
	if r.Level != None {
		d, made, err := x.commit(r.IsStale)
		if err == nil && d.takesBack && !d.isWhole {
			d, made, err = x.commit(true)
		}
		if err != nil {
			return fmt.Errorf("gather what to send: %w", err)
		}
		x.Sent, x.Unsettled, commit = total(d.fresh), d.unsettled, made
		x.TookBack, r.NeedsScrub = d.takesBack, r.NeedsScrub || d.isWhole && r.Tip != ""
		if !d.isChanged && !d.isWhole {
			commit = r.Tip
		}
	} else if r.Tip != "" {
		x.TookBack, r.NeedsScrub = true, true
	}
	if commit != r.Tip {
		r.Attempts = append(r.Attempts, commit)
		if err := x.save(); err != nil {
			return err
		}
		if err := x.link.Push(x.ctx, x.cache, refPrefix+r.Self, commit, r.Tip); err != nil {
			x.Sent, x.TookBack = 0, false
			// A push can arrive though its answer is lost, so only the remote can say that this one did not.
			if tips, listErr := list(x.ctx, x.link); listErr == nil && tips[r.Self] == r.Tip {
				r.Attempts = r.Attempts[:len(r.Attempts)-1]
			}
			return hint.With(err, "this needs the right to push to "+refPrefix+"* there. Choose another remote, or only receive with --share none")
		}
		if err := x.cache.SetRef(x.ctx, refPrefix+r.Self, commit); err != nil {
			return err
		}
	}
	r.Tip, r.Attempts, r.SentLevel, r.Dirty, r.IsStale = commit, nil, r.Level, nil, false
	return x.save()
}

func (x *exchange) commit(isWhole bool) (d *draft, commit string, err error) {
	d, err = x.newDraft(x.remote, x.cache, isWhole)
	marks, marksErr := x.p.Marks()
	var about bytes.Buffer
	if err := cmp.Or(err, marksErr, encode(&about, manifest{format, x.author(), x.remote.Level, marks})); err != nil {
		return nil, "", err
	}
	parent := x.remote.Tip
	if d.isWhole {
		parent = ""
	}
	commit, err = x.cache.Commit(x.ctx, parent, func(put git.Put) error {
		put(manifestPath, about.Bytes())
		return d.fill(x.remote.Dirty, put)
	})
	return d, commit, err
}

func (t *team) author() string { return cmp.Or(t.repo().UserName(t.ctx), "unnamed") }

func total(counts map[index.Kind]int) (sum int) {
	for _, n := range counts {
		sum += n
	}
	return sum
}
