package gitsync

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/erase"
	"github.com/backtrail-dev/backtrail/internal/importer"
	"github.com/backtrail-dev/backtrail/query"
)

// A store that was restored, salvaged or copied has its key, but not all that was done with it. Its ref says the rest.

func (t *team) isSelf(member string) bool {
	return slices.ContainsFunc(t.Remotes, func(r *Remote) bool { return r.Self == member })
}

// successorOf returns the id that this store takes when it loses another.
func (t *team) successorOf(member string) string {
	return t.memberPrefix() + t.key.tag("after", member)[:8]
}

func (x *exchange) isFormerSelf(member string) bool { return x.remote.Self == x.successorOf(member) }

// claimRef decides which ref is this store's, before it has signed anything for this remote.
func (x *exchange) claimRef() {
	r := x.remote
	if r.Sequence > 0 || x.claimMovedRef() {
		return
	}
	keyOf := func(member string) string {
		// What cannot be read is nobody's.
		v, _ := readVersion(x.ctx, x.cache, member, x.tips[member])
		return v.Key
	}
	if x.tips[r.Self] != "" {
		key := keyOf(r.Self)
		if key == "" || key == x.key.public() {
			return
		}
		// A copy or a later state of this store, which got a key of its own in the upgrade, has signed it first and keeps the name.
		r.Self, r.Tip = x.successorOf(r.Self), ""
	}
	for _, member := range slices.Sorted(maps.Keys(x.tips)) {
		if r.Tip == "" && strings.HasPrefix(member, x.memberPrefix()) && !x.isSelf(member) && keyOf(member) == x.key.public() {
			r.Self = member
			return
		}
	}
}

// catchUpWith does here what a later state of this store has done: it narrows the level, forgets, and takes rows.
func (x *exchange) catchUpWith(b base) error {
	r := x.remote
	if b.Sequence > r.Sequence && b.Level.rank() < r.Level.rank() && !x.isLevelChosen {
		x.warn("a later state of this store shared only %s here, so this one does too. To share more: backtrail sync --share %s", b.Level, r.Level)
		r.Level = b.Level
	}
	if err := x.forgetWithdrawn(b); err != nil {
		return err
	}
	if x.isOff {
		return nil
	}
	return x.restoreRows(b)
}

func (x *exchange) forgetWithdrawn(b base) error {
	if len(b.withdrawn) == 0 {
		return nil
	}
	var e erase.Plan
	quoted, sessions := erase.NewQuotes(), map[string]bool{}
	for row, err := range query.All(x.ctx, x.w.Index, query.Filter{Project: x.p.ID, Own: true, Kinds: index.Kinds()}) {
		if err != nil {
			return err
		}
		sessions[row.Session] = true
		if x.isWithdrawn(b, row) {
			e.IDs = append(e.IDs, row.ID)
			quoted.Add(row)
		}
	}
	for session := range sessions {
		if !b.withdrawn[x.key.tag(index.TitleKey(session))] {
			continue
		}
		about, err := x.w.Index.Session(x.ctx, session)
		if err != nil {
			return err
		}
		if about.Title != "" {
			e.Titles = append(e.Titles, session)
		}
	}
	if len(e.IDs)+len(e.Titles) == 0 {
		return nil
	}
	if err := quoted.AddTo(x.ctx, x.w.Index, &e); err != nil {
		return err
	}
	x.Removed += len(e.IDs)
	return erase.Run(x.ctx, x.w, e)
}

// restoreRows stores the sent rows that this store lacks. Below the level all, only notes were sent whole.
func (x *exchange) restoreRows(b base) error {
	receiver := importer.NewReceiver(x.ctx, x.w, x.p, importer.Sender{})
	err := readFiles(x.ctx, x.cache, b.rowFiles(), func(_ string, content []byte) error {
		absent, err := x.findAbsent(x.remote, b, x.parse(content).rows)
		if err != nil {
			return err
		}
		receiver.Only = map[string]bool{}
		for _, row := range absent.carried {
			if b.Level == All || row.Kind == index.Note {
				receiver.Only[row.ID] = true
			}
		}
		if len(receiver.Only) == 0 {
			return nil
		}
		return receiver.Read(x.ctx, bytes.NewReader(content), func(int, error) {})
	})
	received, finishErr := receiver.Finish(x.ctx)
	x.Received += received.Added
	if err != nil {
		return err
	}
	return finishErr
}
