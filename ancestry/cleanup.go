package ancestry

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/lists"
)

// Tables names the tables that hold what cannot be derived again.
func Tables() []string { return []string{"project_marks", "work", "work_links"} }

// Forget removes all that is known of the project's work: its branches, paths and line hashes.
func (p *Project) Forget() error {
	return transact(context.Background(), p.db, func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM work WHERE project = ?; DELETE FROM work_links WHERE project = ?;
			DELETE FROM ancestry_state WHERE project = ? AND name NOT LIKE 'checkout:%'`, p.ID, p.ID, p.ID)
		return err
	})
}

// Scrub blanks the names in a project's work that no row uses any more: the paths of
// stamps, topic branches, and worktrees. The work itself stays, since other work may go with it.
func Scrub(tx *sql.Tx, project string, stamps, branches, worktrees []string) error {
	for _, step := range []struct {
		statement string
		names     []string
	}{
		{"UPDATE work SET paths = '' WHERE project = ?1 AND stamp = ?2", stamps},
		{"UPDATE work SET branch = '', paths = '' WHERE project = ?1 AND branch = ?2 AND topic <> ''", branches},
		{"UPDATE work SET worktree = '' WHERE project = ?1 AND worktree = ?2", worktrees},
		{"DELETE FROM ancestry_state WHERE project = ?1 AND name NOT LIKE 'checkout:%' AND name NOT LIKE 'clone:%' AND substr(name, -length(?2) - 1) = ':' || ?2", worktrees},
		{"DELETE FROM ancestry_state WHERE project = ?1 AND name LIKE ?2", []string{"view:%"}},
	} {
		for _, name := range step.names {
			if _, err := tx.Exec(step.statement, project, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// Rescan forgets all that was learned from git's history except the links, so that the next calls read it again.
func Rescan(tx *sql.Tx) error {
	_, err := tx.Exec(`DELETE FROM ancestry_state WHERE name LIKE 'clone:%' OR name LIKE 'ancestors:%' OR name LIKE 'view:%' OR name LIKE 'shelves:%';
		UPDATE work SET shelf = '', why = '' WHERE shelf <> '';
		UPDATE work SET lines = NULL WHERE stamp = head AND topic <> '' AND length(lines) = 0 AND undoes = ''
			AND stamp NOT IN (SELECT target FROM work_links WHERE identity = '')`)
	return err
}

// Collect removes the work from before a time that neither has one of the used stamps nor
// bears on work that has. It also removes what was kept of worktrees and clones that are gone.
func Collect(ctx context.Context, db *sql.DB, used map[string]bool, before time.Time) error {
	projects, err := column(db, "SELECT DISTINCT project FROM work")
	if err != nil {
		return err
	}
	for _, project := range projects {
		l, err := loadAll(db, project)
		if err != nil {
			return err
		}
		needed := l.neededFor(func(w *work) bool { return used[w.stamp] || w.time >= before.UnixMilli() })
		for batch := range slices.Chunk(slices.DeleteFunc(l.work, func(w *work) bool { return needed[w] }), 1000) {
			if err := transact(ctx, db, func(tx *sql.Tx) error { return l.remove(tx, batch) }); err != nil {
				return err
			}
		}
	}
	return dropStateOfRemovedFolders(ctx, db)
}

// neededFor returns the work that is wanted, and all that it may go with.
func (l *ledger) neededFor(isWanted func(*work) bool) map[*work]bool {
	topics := map[string][]*work{}
	for _, w := range l.work {
		topics[w.topic] = append(topics[w.topic], w)
	}
	delete(topics, "")
	needed := map[*work]bool{nil: true}
	for queue := lists.Keep(l.work, func(w *work) bool { return isWanted(w) }); len(queue) > 0; queue = queue[1:] {
		w := queue[0]
		if needed[w] {
			continue
		}
		needed[w] = true
		queue = append(queue, l.byStamp[w.head])
		queue = append(queue, topics[w.topic]...)
		delete(topics, w.topic)
		for _, link := range w.links {
			queue = append(queue, l.byStamp[link.Target])
		}
	}
	return needed
}

func (p *Project) remove(tx *sql.Tx, unneeded []*work) error {
	for _, w := range unneeded {
		_, err := tx.Exec("DELETE FROM work WHERE project = ? AND stamp = ?; DELETE FROM work_links WHERE project = ? AND stamp = ?", p.ID, w.stamp, p.ID, w.stamp)
		if err != nil {
			return err
		}
	}
	_, err := p.nextRevision(tx)
	return err
}

// dropStateOfRemovedFolders finds each entry's folder at the end of its name. A checkout's own entry stays, since its disk may come back.
func dropStateOfRemovedFolders(ctx context.Context, db *sql.DB) error {
	names, err := column(db, "SELECT name FROM ancestry_state WHERE name LIKE '%:/%' AND name NOT LIKE 'checkout:%'")
	if err != nil {
		return err
	}
	return transact(ctx, db, func(tx *sql.Tx) error {
		for _, name := range names {
			if _, err := os.Stat(lastFolderIn(name)); !errors.Is(err, os.ErrNotExist) {
				continue
			}
			if _, err := tx.Exec("DELETE FROM ancestry_state WHERE name = ?", name); err != nil {
				return err
			}
		}
		return nil
	})
}

// lastFolderIn returns the absolute path that ends a name whose parts have colons between them. On Windows it has a colon of its own.
func lastFolderIn(name string) string {
	at := strings.LastIndex(name, ":/")
	if hasDrive := at >= 2 && name[at-2] == ':'; hasDrive {
		return name[at-1:]
	}
	return name[at+1:]
}
