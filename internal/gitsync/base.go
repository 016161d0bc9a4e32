package gitsync

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/export"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/state"
)

// sentRef keeps this store's last commit in the cache, whatever becomes of the remote's ref.
const sentRef = "refs/sent"

// A base is the last that this store, or a copy of it, has sent. The next commit is made from it and not from what the
// store remembers, since a store can be pruned, salvaged or restored. With no commit, nothing was sent.
type base struct {
	version
	cache git.Cache
	// withdrawn holds a tag for each thing that was sent and then forgotten.
	withdrawn map[string]bool
}

// findBase takes the newer of the remote's commit and the cache's. It trusts only what this store has written.
func (t *team) findBase(r *Remote, cache git.Cache, onRemote string) (base, error) {
	b := base{cache: cache, withdrawn: map[string]bool{}}
	for _, commit := range []string{onRemote, sentRef, r.Tip} {
		commit = cache.Resolve(t.ctx, commit)
		if commit == "" || commit == b.commit {
			continue
		}
		v, err := readVersion(t.ctx, cache, r.Self, commit)
		isFromFormat2 := !v.isSigned() && (commit == r.Tip || r.Sequence == 0)
		isNewer := v.Sequence > b.Sequence && v.isSigned() == b.isSigned() || v.isSigned() && !b.isSigned() || b.commit == ""
		if err == nil && (v.Key == t.key.public() || isFromFormat2) && isNewer {
			b.version = v
		}
	}
	if !b.isSigned() {
		return b, nil
	}
	content, err := readFile(t.ctx, cache, b.files[withdrawnPath])
	for tag := range strings.FieldsSeq(string(content)) {
		b.withdrawn[tag] = true
	}
	return b, err
}

func (b base) withdrawnFile() []byte {
	var content bytes.Buffer
	for _, tag := range slices.Sorted(maps.Keys(b.withdrawn)) {
		content.WriteString(tag + "\n")
	}
	return content.Bytes()
}

// tagOf names a row among the withdrawn. A note may be written again on purpose, and then has a later time.
func (t *team) tagOf(row index.Row) string {
	if row.Kind == index.Note {
		return t.key.tag(row.ID, strconv.FormatInt(row.Time.UnixMilli(), 10))
	}
	return t.key.tag(row.ID)
}

func (t *team) isWithdrawn(b base, row index.Row) bool {
	// An emptied snapshot still marks its compaction.
	return len(b.withdrawn) > 0 && row.Text != "" && b.withdrawn[t.tagOf(row)]
}

// A segment is the content of one file, parsed.
type segment struct {
	rows     []index.Row
	sessions map[string]index.Session
	records  []ancestry.Record
}

func (t *team) parse(content []byte) segment {
	s := segment{sessions: map[string]index.Session{}}
	for text := range bytes.Lines(content) {
		var line export.Line
		if json.Unmarshal(text, &line) != nil || line.Work == nil {
			continue
		}
		s.records = append(s.records, line.Work.Records...)
		if line.ID == "" {
			continue
		}
		line.Project, line.Stamp = t.p.ID, line.Work.Stamp
		s.rows = append(s.rows, line.Row.Row)
		if line.About != nil {
			s.sessions[line.Session] = *line.About
		}
	}
	return s
}

func (t *team) eachSegment(b base, visit func(segment) error) error {
	return readFiles(t.ctx, b.cache, b.rowFiles(), func(_ string, content []byte) error { return visit(t.parse(content)) })
}

// An absence sorts the rows that were sent and that the store does not have.
type absence struct {
	// carried were pruned or lost here, or sent by a copy of the store. They stay on the remote.
	carried   []index.Row
	forgotten []index.Row
}

func (t *team) findAbsent(r *Remote, b base, sent []index.Row) (a absence, err error) {
	if len(sent) == 0 {
		return a, nil
	}
	reasons, err := t.w.Index.Absent(t.ctx, index.IDs(sent))
	for _, row := range sent {
		switch reason, isAbsent := reasons[row.ID]; {
		case !isAbsent:
		case reason == index.Forgotten:
			a.forgotten = append(a.forgotten, row)
		case t.mayCarry(r, b, row, reason == index.Pruned):
			a.carried = append(a.carried, row)
		}
	}
	return a, err
}

func (t *team) mayCarry(r *Remote, b base, row index.Row, isPruned bool) bool {
	switch {
	case r.Forgot.mayMean(b, row):
		return false
	case row.Kind == index.Snapshot && t.mayQuoteForgotten(row):
		return false
	case isPruned:
		return true
	}
	// A document that is fetched again leaves no tombstones.
	return b.isSigned() && row.Kind != index.Doc
}

// mayQuoteForgotten also holds if the store cannot say, since in doubt a row stays.
func (t *team) mayQuoteForgotten(snapshot index.Row) bool {
	mayQuote, err := state.MayQuoteForgotten(t.ctx, t.w.Index, t.p.ID, snapshot.Time)
	return mayQuote || err != nil
}
