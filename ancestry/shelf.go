package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// A call must not cost more as the years go by, so all but the newest work is put on shelves.
//
//   - Work that a trunk commit sees goes on that commit's shelf, "@" and its id. Every checkout that has
//     the commit behind it sees the whole shelf, and never reads it. One that was forked earlier reads it like new work.
//   - Work that no trunk commit sees is dormant. It is read only when HEAD or a branch has moved, and
//     it leaves its shelf when it turns out to be carried or seen.

const (
	shelfPrefix = "@"
	dormant     = "-"
)

// keptOpen is how much of the newest work stays off the shelves. Shelving is due when there is as much again.
var keptOpen = 150

// shelves is a project's list of them.
type shelves struct {
	Commits []string
	// Generation counts the shelvings, and LastID is the newest work that the last one saw.
	Generation int
	LastID     int64
}

func (l *ledger) readDormant() {
	if !l.hasDormant && l.shelves.Generation > 0 {
		l.read("shelf = ?2", dormant)
	}
	l.hasDormant = true
}

// readShelves reads those of commits that are not behind HEAD, and reports whether there were any.
func (l *ledger) readShelves(known *git.Ancestors) bool {
	var missing []string
	for _, commit := range l.shelves.Commits {
		if !known.Has(commit) {
			missing = append(missing, shelfPrefix+commit)
		}
	}
	if len(missing) > 0 {
		list, _ := json.Marshal(missing) // strings always encode
		l.read("shelf IN (SELECT value FROM json_each(?2))", string(list))
	}
	return len(missing) > 0
}

// shelveIfDue only saves time, so its failure is reported and no more.
func (l *ledger) shelveIfDue(ctx context.Context) {
	open, fresh := 0, 0
	for _, w := range l.work {
		if w.shelf == "" {
			open++
		}
		if w.id > l.shelves.LastID {
			fresh++
		}
	}
	if open < 2*keptOpen || fresh < keptOpen || len(l.clone.Queue) > 0 {
		return
	}
	if err := errors.Join(l.shelve(ctx), collectState(ctx, l.db)); err != nil {
		l.report(fmt.Errorf("shelve old work: %w", err))
	}
}

// shelfDepths are how many commits before a trunk's tip the shelves are made, the oldest first.
// So a branch reads about as much work as has merged since it was forked.
var shelfDepths = []int{16384, 4096, 1024, 256, 64, 16, 0}

func (p *Project) shelve(ctx context.Context) error {
	l, err := p.load()
	if err != nil {
		return err
	}
	l.readDormant()
	for _, w := range l.work {
		l.shelves.LastID = max(l.shelves.LastID, w.id)
	}
	moved, sortErr := l.sortOntoShelves(ctx)
	// After a failure the newer LastID still puts off the next try.
	return errors.Join(sortErr, transact(ctx, p.db, func(tx *sql.Tx) error {
		var stored shelves
		var data []byte
		// Another process may have shelved meanwhile.
		if tx.QueryRow("SELECT value FROM ancestry_state WHERE name = ?", p.stateName("shelves", "")).Scan(&data) == nil &&
			json.Unmarshal(data, &stored) == nil && stored.Generation != l.shelves.Generation {
			return nil
		}
		for _, w := range moved {
			if _, err := tx.Exec("UPDATE work SET shelf = ?, why = ? WHERE id = ? AND stamp = ?", w.shelf, w.why, w.id, w.stamp); err != nil {
				return err
			}
		}
		l.shelves.Generation++
		_, err := p.nextRevision(tx)
		return errors.Join(err, saveState(tx, p.stateName("shelves", ""), p.ID, l.shelves))
	}))
}

// sortOntoShelves gives each piece of old work the oldest shelf that sees it, and returns the work that it moved.
func (l *ledger) sortOntoShelves(ctx context.Context) (moved []*work, err error) {
	c := l.Checkout
	trunk, err := c.repo().Latest(ctx, cmp.Or(first(c.trunkTips()), c.Head), shelfDepths[0]+1)
	if err != nil || len(trunk) == 0 {
		return nil, err
	}
	// Work on the shelf of a commit that the trunk has lost needs another.
	var known git.Ancestors
	if err := known.Update(ctx, c.repo(), trunk[0], l.shelves.Commits); err != nil {
		return nil, err
	}
	l.readShelves(&known)
	old := slices.DeleteFunc(slices.Clone(l.work[:max(len(l.work)-keptOpen, 0)]), func(w *work) bool {
		isBusy := w.lines == nil || w.uncommitted && w.worktreeExists() && len(w.links) == 0 && w.topic == "" || strings.HasPrefix(w.session, anyone)
		return isBusy || known.Has(strings.TrimPrefix(w.shelf, shelfPrefix))
	})
	commits := slices.Clone(l.shelves.Commits)
	for _, depth := range shelfDepths {
		if depth >= len(trunk) {
			continue
		}
		g := l.graph()
		asked := l.commits(g)
		if err := known.Update(ctx, c.repo(), trunk[depth], asked); err != nil {
			return nil, err
		}
		l.showHistory(g, &known, asked)
		before := len(moved)
		old = slices.DeleteFunc(old, func(w *work) bool {
			if g.shows(w.stamp) {
				w.shelf, w.why, moved = shelfPrefix+trunk[depth], l.whyVisible(g, w.stamp), append(moved, w)
			}
			return g.shows(w.stamp)
		})
		if len(moved) > before && !slices.Contains(commits, trunk[depth]) {
			commits = append(commits, trunk[depth])
		}
	}
	for _, w := range old {
		if w.shelf == "" {
			w.shelf, moved = dormant, append(moved, w)
		}
	}
	l.shelves.Commits = commits
	return moved, l.err
}
