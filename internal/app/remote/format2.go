package remote

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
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
	value, err := t.w.Index.Bookmark(t.ctx, format2Bookmark(t.p.ID))
	if err != nil || value == "" {
		return err
	}
	var old format2State
	if err := json.Unmarshal([]byte(value), &old); err != nil {
		return err
	}
	kin, err := t.p.Kin()
	if err != nil {
		return err
	}
	for _, r := range old.Remotes {
		clone := t.cloneWith(r.Name, r.URL, kin)
		t.Remotes = append(t.Remotes, &Remote{
			Name: r.Name, URL: r.URL, Level: r.Level, IsAuto: r.IsAuto, Synced: r.Synced, Self: r.Self, Tip: r.Tip,
			Folder: folderOfClone(clone), ProofURL: t.originOtherThan(repoOf(clone), r.URL), IsStale: true, NeedsScrub: true,
			// That release's forget did not search what was sent, so nothing stays that the store no longer has.
			ForgotAt: t.w.LastForgotten(t.ctx, t.p.ID),
		})
		for _, id := range slices.Sorted(maps.Keys(r.Members)) {
			m := r.Members[id]
			m.ID, m.URL, m.Tip = id, r.URL, ""
			t.Members = append(t.Members, &m)
		}
	}
	return t.save(func(tx *sql.Tx) error { return index.DropBookmark(tx, format2Bookmark(t.p.ID)) })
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
