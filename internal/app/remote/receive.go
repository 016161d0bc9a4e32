package remote

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/transfer"
	"github.com/backtrail-dev/backtrail/internal/app/upkeep"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/text/plain"
)

const (
	// maxSegment is more than the largest rows can fill a segment with.
	maxSegment  = 48 << 20
	maxManifest = 64 << 10
	maxProblems = 20
)

var memberName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]{1,64}$`) })

// receive reads the members whose refs have moved, and takes out those that have left.
func (x *exchange) receive(tips map[string]string) error {
	r := x.remote
	for _, name := range slices.Sorted(maps.Keys(r.Members)) {
		if tips[name] != "" {
			continue
		}
		r.NeedsScrub = true
		if err := x.withdraw(name, nil); err != nil {
			return err
		}
		delete(r.Members, name)
	}
	// What one member takes back may uncover another's copy of it, hence a second round.
	for range 2 {
		for _, name := range slices.Sorted(maps.Keys(tips)) {
			if name == r.Self || !memberName().MatchString(name) {
				continue
			}
			if r.Members[name] == nil {
				// Its rows stay when this store leaves, so it may be no stranger.
				known, err := x.w.Column(x.ctx, "SELECT store FROM origins WHERE store = ?", name)
				if err != nil {
					return err
				}
				r.Members[name] = &Member{HasRows: len(known) > 0}
			}
			if m := r.Members[name]; m.Tip != tips[name] {
				if err := x.readMember(name, m, tips[name]); err != nil {
					return fmt.Errorf("receive from %s: %w", cmp.Or(m.Author, name), err)
				}
			}
		}
	}
	return x.save()
}

func (x *exchange) skip(member, what string, cause error) {
	problem := index.Row{Text: fmt.Sprintf("%s%s, %s: %v", refPrefix, member, plain.Cut(what, 100), cause)}.Clean().Text
	if len(x.Problems) < maxProblems && !slices.Contains(x.Problems, problem) {
		x.Problems = append(x.Problems, problem)
	}
}

func (x *exchange) readMember(name string, m *Member, tip string) error {
	isRewritten := !x.cache.Follows(x.ctx, tip, m.Tip)
	// The store takes no rows while it is off, so a member is read only for what it takes back.
	if x.isOff && (!isRewritten || !m.HasRows) {
		return nil
	}
	files, err := x.cache.Blobs(x.ctx, tip)
	if err == nil {
		err = x.readManifest(m, files[manifestPath])
	}
	if err != nil {
		// What it sent before stays, and the next commit is compared in full.
		x.skip(name, manifestPath, err)
		return nil
	}
	var before map[string]git.Blob
	if !isRewritten && !m.IsNewer {
		if before, err = x.cache.Blobs(x.ctx, m.Tip); err != nil {
			return err
		}
	}
	hadRows := m.HasRows
	m.HasRows, m.IsShadowed = m.HasRows || !m.IsApart, m.IsShadowed && !isRewritten
	x.remote.NeedsScrub = x.remote.NeedsScrub || isRewritten && hadRows
	if err := x.save(); err != nil {
		return err
	}

	receiver := transfer.NewReceiver(x.ctx, x.w, x.p, name, m.Author)
	err = x.cache.Read(x.ctx, x.toRead(name, m, files, before), func(blob git.Blob, content io.Reader) error {
		return receiver.Read(content, func(line int, err error) { x.skip(name, fmt.Sprint(blob.Path, ":", line), err) })
	})
	added, finishErr := receiver.Finish()
	x.Received, x.Changed = x.Received+added, x.Changed+receiver.Changed
	err = cmp.Or(finishErr, err)
	if err == nil && isRewritten && hadRows && !m.IsNewer {
		removed := x.Removed
		err = x.withdraw(name, receiver.Sent)
		if err == nil && x.Removed == removed && receiver.Changed > 0 {
			// A row's old text may have been taken back.
			err = x.w.Compact(x.ctx)
		}
	}
	if err != nil || x.isOff {
		return err
	}
	m.Tip, m.Read, m.IsShadowed = tip, time.Now(), m.IsShadowed || receiver.IsShadowed
	return x.save()
}

func (x *exchange) readManifest(m *Member, file git.Blob) error {
	if file.ID == "" || file.Size > maxManifest {
		return errors.New("it is missing or too large")
	}
	var about manifest
	var broken error
	err := x.cache.Read(x.ctx, []git.Blob{file}, func(_ git.Blob, content io.Reader) error {
		broken = json.NewDecoder(content).Decode(&about)
		return nil
	})
	marks, marksErr := x.p.Marks()
	if err := cmp.Or(err, broken, marksErr); err != nil {
		return err
	}
	m.Author, m.Level = cmp.Or(plain.Cut(plain.Line(index.Row{Text: about.Author}.Clean().Text), 80), "unnamed"), Level(plain.Cut(string(about.Level), 20))
	// A project outside git has no marks, and is whichever its user says.
	m.IsApart = len(marks) > 0 && len(about.Marks) > 0 && !slices.ContainsFunc(about.Marks, func(mark string) bool { return slices.Contains(marks, mark) })
	return nil
}

// toRead returns the segments that have changed, with topics first, so that rows find their work.
func (x *exchange) toRead(name string, m *Member, files, before map[string]git.Blob) (blobs []git.Blob) {
	m.IsNewer = false
	for _, path := range slices.Sorted(maps.Keys(files)) {
		folder, _, _ := strings.Cut(path, "/")
		version, _ := strconv.Atoi(folder)
		switch file := files[path]; {
		case m.IsApart, path == manifestPath:
		case version > format:
			m.IsNewer = true
			x.skip(name, path, fmt.Errorf("it is in format %d, which needs a newer backtrail", version))
		case file == before[path]:
		case version != format:
			x.skip(name, path, errors.New("it is not a segment"))
		case file.Size > maxSegment:
			x.skip(name, path, fmt.Errorf("it is over the limit of %d MiB", maxSegment>>20))
		default:
			blobs = append(blobs, file)
		}
	}
	isRows := func(blob git.Blob) int {
		if sort, _ := parseSegment(blob.Path); sort == topicSort {
			return 0
		}
		return 1
	}
	slices.SortFunc(blobs, func(a, b git.Blob) int { return cmp.Or(isRows(a)-isRows(b), strings.Compare(a.Path, b.Path)) })
	return blobs
}

// withdraw erases a member's rows other than those that it still sends.
func (x *exchange) withdraw(name string, isStillSent map[string]bool) error {
	if !x.remote.Members[name].HasRows {
		return nil
	}
	for _, r := range x.Remotes {
		for other, m := range r.Members {
			if m.IsShadowed && other != name {
				m.Tip = ""
			}
		}
	}
	if err := x.save(); err != nil {
		return err
	}
	removed, err := upkeep.Withdraw(x.ctx, x.w, x.p.ID, name, isStillSent)
	x.Removed += removed
	return err
}
