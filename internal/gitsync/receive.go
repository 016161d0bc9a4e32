package gitsync

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/erase"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/query"
)

// maxSegment is more than the largest rows can fill a segment with.
const maxSegment = 48 << 20

// others returns the ids of the members that have a ref. One whose ref has vanished has said nothing by that.
func (x *exchange) others() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(x.tips)), func(id string) bool { return x.isSelf(id) || !memberID().MatchString(id) })
}

func (x *exchange) hasNews() bool {
	read := map[string]string{}
	for _, m := range x.membersAt(x.remote) {
		read[m.ID] = m.Tip
	}
	return slices.ContainsFunc(x.others(), func(id string) bool { return read[id] != x.tips[id] })
}

// receive reads the members whose refs have moved.
func (x *exchange) receive() error {
	// What one member takes back may uncover another's copy of it, hence a second round.
	for range 2 {
		for _, id := range x.others() {
			m, err := x.member(id)
			if err == nil && m.Tip != x.tips[id] {
				err = x.receiveFrom(m)
			}
			if err != nil {
				return fmt.Errorf("receive from %s%s: %w", refPrefix, id, err)
			}
		}
	}
	return x.save()
}

func (x *exchange) skip(m *Member, what string, cause error) {
	x.warn("skipped %s%s, %s: %v", refPrefix, m.ID, plain.Cut(what, 100), cause)
}

func (x *exchange) receiveFrom(m *Member) error {
	wasSigned := m.Key != ""
	v, err := readVersion(x.ctx, x.cache, m.ID, x.tips[m.ID])
	if err == nil {
		err = m.admit(v)
	}
	if errors.Is(err, errOlder) {
		// The remote was restored. That member's next sync mends it.
		return nil
	} else if err != nil {
		x.warn("refused what came from %s in %s%s: %v. What came before stays", cmp.Or(m.Author, "someone"), refPrefix, m.ID, err)
		return nil
	}
	if m.IsApart, err = x.isApart(v); err != nil {
		return err
	}
	if err := x.nameMember(m, v.Author); err != nil {
		return err
	}
	if !v.isSigned() && !m.IsApart && !slices.Contains(x.Unsigned, m.Author) {
		x.Unsigned = append(x.Unsigned, m.Author)
	}
	return x.readRows(m, v, wasSigned)
}

func (x *exchange) readRows(m *Member, v version, wasSigned bool) (err error) {
	isRewritten := !x.cache.Follows(x.ctx, v.commit, m.Tip) || v.isSigned() != wasSigned
	// The store takes no rows while it is off, so a member is read only for what it takes back.
	if x.isOff && (!isRewritten || !m.HasRows) {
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

	receiver := importer.NewReceiver(x.ctx, x.w, x.p, importer.Sender{Origin: m.ID, Author: m.Author})
	receiver.KeepsBranches = wasSigned
	err = x.cache.Read(x.ctx, x.toRead(m, v.files, before), func(blob git.Blob, content io.Reader) error {
		return receiver.Read(x.ctx, content, func(line int, err error) { x.skip(m, fmt.Sprint(blob.Path, ":", line), err) })
	})
	received, finishErr := receiver.Finish(x.ctx)
	x.Received += received.Added
	x.Changed += received.Changed
	if err := errors.Join(finishErr, err); err != nil {
		return err
	}
	if isRewritten && hadRows && !m.IsNewer {
		if err := x.withdraw(m, received); err != nil {
			return err
		}
	}
	if !x.isOff {
		m.Tip, m.Read, m.IsShadowed = v.commit, time.Now(), m.IsShadowed || received.IsShadowed
	}
	return x.save()
}

// toRead returns the segments that have changed, with topics first, so that rows find their work.
func (x *exchange) toRead(m *Member, files, before map[string]git.Blob) []git.Blob {
	var topics, rows []git.Blob
	m.IsNewer = false
	for _, path := range slices.Sorted(maps.Keys(files)) {
		folder, _, _ := strings.Cut(path, "/")
		itsFormat, _ := strconv.Atoi(folder)
		sort, _ := parseSegment(path)
		switch file := files[path]; {
		case m.IsApart, path == manifestPath, path == withdrawnPath:
		case itsFormat > format:
			m.IsNewer = true
			x.skip(m, path, fmt.Errorf("it is in format %d, which needs a newer backtrail", itsFormat))
		case file == before[path]:
		case itsFormat != format:
			x.skip(m, path, errors.New("it is not a segment"))
		case file.Size > maxSegment:
			x.skip(m, path, fmt.Errorf("it is over the limit of %d MiB", maxSegment>>20))
		case sort == topicSort:
			topics = append(topics, file)
		default:
			rows = append(rows, file)
		}
	}
	return append(topics, rows...)
}

// withdraw erases what a member sent before and has left out of its new history.
func (x *exchange) withdraw(m *Member, received importer.Received) error {
	for _, other := range x.Members {
		if other.IsShadowed && other.ID != m.ID {
			other.Tip = ""
		}
	}
	if err := x.save(); err != nil {
		return err
	}
	var e erase.Plan
	quoted := erase.NewQuotes()
	// The sender says for itself which titles go, so the rows' sessions are left out.
	quote := func(row index.Row) {
		quoted.Add(index.Row{Project: row.Project, Kind: row.Kind, Time: row.Time, Branch: row.Branch})
	}
	for row, err := range query.All(x.ctx, x.w.Index, query.Filter{Project: x.p.ID, Origin: m.ID, Kinds: index.Kinds()}) {
		if err != nil {
			return err
		}
		if !received.Sent[row.ID] {
			e.Withdrawn = append(e.Withdrawn, row.ID)
			quote(row)
		}
	}
	for _, row := range received.Overwritten {
		quote(row)
	}
	if len(e.Withdrawn)+len(received.Overwritten) == 0 && !received.HasLostTitle {
		return nil
	}
	if err := quoted.AddTo(x.ctx, x.w.Index, &e); err != nil {
		return err
	}
	x.Removed += len(e.Withdrawn)
	return erase.Run(x.ctx, x.w, e)
}
