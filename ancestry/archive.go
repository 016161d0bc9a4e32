package ancestry

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

// An archive keeps old work out of memory, so that a call does not cost more as the years go by. Recent work has the zero value.
//
//   - Work that a trunk commit sees is archived under that commit. Every checkout that has the commit behind it
//     sees the whole archive, and never reads it. One that was forked earlier reads it like new work.
//   - Work that no trunk commit sees is unreachable. It is read only when HEAD or a branch has moved,
//     and it leaves the archive when it turns out to be carried or seen.
type archive struct {
	// commit sees the work, and why says how.
	commit, why   string
	isUnreachable bool
}

var unreachable = archive{isUnreachable: true}

func (a archive) isRecent() bool { return a == archive{} }

// name returns the value of the column work.shelf. Only this and parseArchive know its form.
func (a archive) name() string {
	switch {
	case a.isUnreachable:
		return "-"
	case a.commit != "":
		return "@" + a.commit
	}
	return ""
}

func parseArchive(name, why string) archive {
	if name == unreachable.name() {
		return unreachable
	}
	return archive{commit: strings.TrimPrefix(name, "@"), why: why}
}

// keptRecent is how much of the newest work stays out of the archives. Archiving is due when there is as much again.
var keptRecent = 150

// archives is a project's list of them. It is stored under archivesState.
type archives struct {
	Commits []string
	// Generation counts the times that work was archived, and LastID is the newest work that there was at the last time.
	Generation int
	LastID     int64
}

const archivesState = "shelves"

func (a archives) exist() bool { return a.Generation > 0 }

func (l *ledger) readUnreachable() {
	if !l.hasUnreachable && l.archives.exist() {
		l.read("shelf = ?2", unreachable.name())
	}
	l.hasUnreachable = true
}

// readArchivesAhead reads the archives whose commits are not among some ancestors, and reports whether there were any.
func (l *ledger) readArchivesAhead(ancestors *git.Ancestors) bool {
	var names []string
	for _, commit := range l.archives.Commits {
		if !ancestors.Has(commit) {
			names = append(names, archive{commit: commit}.name())
		}
	}
	if len(names) > 0 {
		l.read("shelf IN (SELECT value FROM json_each(?2))", jsonList(names))
	}
	return len(names) > 0
}

// archiveIfDue only saves time, so its failure is reported and no more.
func (l *ledger) archiveIfDue(ctx context.Context) {
	recent, added := 0, 0
	for _, w := range l.work {
		if w.archive.isRecent() {
			recent++
		}
		if w.id > l.archives.LastID {
			added++
		}
	}
	if recent < 2*keptRecent || added < keptRecent || len(l.clone.Queue) > 0 {
		return
	}
	if err := l.archiveOldWork(ctx); err != nil {
		l.report(fmt.Errorf("archive old work: %w", err))
		return
	}
	l.report(dropStateOfRemovedFolders(ctx, l.db))
}

func (p *Project) archiveOldWork(ctx context.Context) error {
	l, err := p.load()
	if err != nil {
		return err
	}
	l.readUnreachable()
	for _, w := range l.work {
		l.archives.LastID = max(l.archives.LastID, w.id)
	}
	// After a failure of git nothing moves, but the newer LastID is saved, which puts off the next try.
	moved, gitErr := l.assignArchives(ctx)
	if err := transact(ctx, p.db, func(tx *sql.Tx) error { return l.saveArchives(tx, moved) }); err != nil {
		return err
	}
	return gitErr
}

func (l *ledger) saveArchives(tx *sql.Tx, moved []*work) error {
	name := l.stateName(archivesState, "")
	var stored archives
	var data []byte
	isStored := tx.QueryRow("SELECT value FROM ancestry_state WHERE name = ?", name).Scan(&data) == nil &&
		json.Unmarshal(data, &stored) == nil
	if isStored && stored.Generation != l.archives.Generation {
		// Another process has archived meanwhile.
		return nil
	}
	for _, w := range moved {
		_, err := tx.Exec("UPDATE work SET shelf = ?, why = ? WHERE id = ? AND stamp = ?", w.archive.name(), w.archive.why, w.id, w.stamp)
		if err != nil {
			return err
		}
	}
	if _, err := l.nextRevision(tx); err != nil {
		return err
	}
	l.archives.Generation++
	return saveState(tx, name, l.ID, l.archives)
}

// archiveDepths are how many commits before a trunk's tip the archives are made, the oldest first.
// So a branch reads about as much work as has merged since it was forked.
var archiveDepths = []int{16384, 4096, 1024, 256, 64, 16, 0}

// assignArchives puts each piece of old work under the oldest of those commits that sees it, and returns the work that it moved.
func (l *ledger) assignArchives(ctx context.Context) (moved []*work, err error) {
	c := l.Checkout
	trunk, err := c.Repo().Latest(ctx, cmp.Or(first(c.trunkTips()), c.Head), archiveDepths[0]+1)
	if err != nil || len(trunk) == 0 {
		return nil, err
	}
	// Work that is archived under a commit that the trunk has lost needs another.
	var ancestors git.Ancestors
	if err := ancestors.Update(ctx, c.Repo(), trunk[0], l.archives.Commits); err != nil {
		return nil, err
	}
	l.readArchivesAhead(&ancestors)
	old := lists.Without(l.work[:max(len(l.work)-keptRecent, 0)], func(w *work) bool {
		return w.isInUse() || ancestors.Has(w.archive.commit)
	})
	commits := slices.Clone(l.archives.Commits)
	for _, depth := range archiveDepths {
		if depth >= len(trunk) {
			continue
		}
		g, err := l.graphAt(ctx, &ancestors, trunk[depth])
		if err != nil {
			return nil, err
		}
		var unseen []*work
		for _, w := range old {
			if !g.shows(w.stamp) {
				unseen = append(unseen, w)
				continue
			}
			w.archive = archive{commit: trunk[depth], why: l.whyVisible(g, w.stamp)}
			moved = append(moved, w)
		}
		if len(unseen) < len(old) && !slices.Contains(commits, trunk[depth]) {
			commits = append(commits, trunk[depth])
		}
		old = unseen
	}
	for _, w := range old {
		if w.archive.isRecent() {
			w.archive = unreachable
			moved = append(moved, w)
		}
	}
	l.archives.Commits = commits
	return moved, l.err
}

// isInUse reports whether later calls still have something to do with the work, however old it is.
func (w *work) isInUse() bool {
	return w.lines == nil || w.turn.isPostponed || w.isPrivate() && w.worktreeExists()
}
