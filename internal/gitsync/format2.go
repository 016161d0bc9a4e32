package gitsync

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/state"
	"github.com/backtrail-dev/backtrail/query"
)

// A format2State is what a store of format 2 kept in a bookmark. Its name is hashed, so SQL alone cannot migrate it.
type format2State struct {
	Remotes []struct {
		Name, URL string
		Level     Level
		IsAuto    bool
		Synced    time.Time
		Self, Tip string
		Members   map[string]Member
	}
}

func format2Bookmark(project string) string { return "sync " + project }

// migrateFormat2 moves that state to the tables. The next sync then chooses every row again, and reads every member.
func (t *team) migrateFormat2() error {
	value, err := state.Format2Bookmark(t.ctx, t.w.Index, format2Bookmark(t.p.ID))
	if err != nil || value == "" {
		return err
	}
	var old format2State
	if err := json.Unmarshal([]byte(value), &old); err != nil {
		return err
	}
	kin, err := t.p.RelatedClones()
	if err != nil {
		return err
	}
	lastForgotten, err := state.LastForgotten(t.ctx, t.w.Index, t.p.ID)
	if err != nil {
		return err
	}
	for _, r := range old.Remotes {
		clone := t.cloneWith(r.Name, r.URL, kin)
		t.Remotes = append(t.Remotes, &Remote{
			Name: r.Name, URL: r.URL, Level: r.Level, IsAuto: r.IsAuto, Synced: r.Synced, Self: r.Self, Tip: r.Tip,
			Folder: folderOfClone(clone), ProofURL: t.originOtherThan(repoOf(clone), r.URL), IsStale: true, NeedsScrub: true,
			// That release's forget did not search what was sent, so nothing stays that the store no longer has.
			Forgot: forgetting{At: lastForgotten, Signs: []string{anyRow}},
		})
		for _, id := range slices.Sorted(maps.Keys(r.Members)) {
			m := r.Members[id]
			m.ID, m.URL, m.Tip = id, r.URL, ""
			t.Members = append(t.Members, &m)
		}
	}
	unasked, err := t.unaskedPins()
	if err != nil {
		return err
	}
	return t.save(func(tx *sql.Tx) error {
		for _, id := range unasked {
			if err := index.OfferPin(tx, id, true); err != nil {
				return err
			}
		}
		return state.DropFormat2Bookmark(tx, format2Bookmark(t.p.ID))
	})
}

// unaskedPins returns the teammates' notes that are pinned here though the user never said so.
func (t *team) unaskedPins() (ids []string, err error) {
	pins, err := query.Oldest(t.ctx, t.w.Index, query.Filter{Project: t.p.ID, Pinned: true}, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	for _, pin := range pins {
		_, hasChosen, err := state.PinChoice(t.ctx, t.w.Index, pin.ID)
		if err != nil {
			return nil, err
		}
		if pin.Origin != "" && !hasChosen {
			ids = append(ids, pin.ID)
		}
	}
	return ids, nil
}

// cloneWith returns the clone that a remote was most likely set up in, which format 2 did not keep.
func (t *team) cloneWith(name, address string, kin []*ancestry.Project) *ancestry.Project {
	for _, p := range append([]*ancestry.Project{t.p}, kin...) {
		// A name that the clone lacks leads nowhere.
		url, _ := repoOf(p).FetchURLFor(t.ctx, cmp.Or(name, "origin"))
		if withoutPassword(anchored(p.Checkout.Root, url)) == address {
			return p
		}
	}
	return t.p
}
