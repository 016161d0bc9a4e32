package ancestry

import (
	"database/sql"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/backtrail-dev/backtrail/internal/git"
)

// cachedView is a worktree's last view, good for as long as Key is.
type cachedView struct {
	Key string
	// Position is as in a resolution.
	Position string
	// Watched are the files whose uncommitted lines the view depends on.
	Watched []string
	// Archives are the view's. Its stamps are stored apart, as plain text, since there are many.
	Archives []string
}

func (p *Project) cachedView() (View, bool) {
	var cached cachedView
	var stamps string
	revision, err := p.revision()
	if err == nil {
		_, err = loadState(p.db, p.stateName("view", p.Checkout.Root), &cached)
	}
	if err != nil || cached.Key != p.viewKey(revision, p.versions(cached.Watched)) {
		return View{}, false
	}
	err = p.db.QueryRow("SELECT value FROM ancestry_state WHERE name = ?", p.stateName("stamps", p.Checkout.Root)).Scan(&stamps)
	return View{Known: true, Stamps: strings.Fields(stamps), Archives: cached.Archives}, err == nil
}

func (p *Project) cacheView(tx *sql.Tx, view View, cached cachedView) error {
	root := p.Checkout.Root
	_, err := tx.Exec("INSERT OR REPLACE INTO ancestry_state VALUES (?, ?, ?)", p.stateName("stamps", root), p.ID,
		strings.Join(view.Stamps, " "))
	if err != nil {
		return err
	}
	cached.Archives = view.Archives
	return saveState(tx, p.stateName("view", root), p.ID, cached)
}

// viewKey covers all that a view depends on. The clock stands in for what
// cannot be watched cheaply, such as another worktree being removed.
func (p *Project) viewKey(revision int64, files string) string {
	c := p.Checkout
	return digest(fmt.Sprint(revision, time.Now().Unix()/600), c.Topic, c.headVersion(), c.Repo().ShallowVersion(), files)
}

func (p *Project) versions(paths []string) string {
	var all strings.Builder
	for _, path := range paths {
		all.WriteString(git.FileVersion(p.Checkout.Root, path) + "\n")
	}
	return all.String()
}

// loadAncestors returns this worktree's answers, or else those of another worktree to start from.
func (p *Project) loadAncestors() (*git.Ancestors, error) {
	known := &git.Ancestors{}
	clone := p.stateName("ancestors", p.Checkout.Repo().CommonDir()+":")
	names, err := column(p.db, `SELECT name FROM ancestry_state WHERE name >= ?1 AND name < ?1 || ?2
		ORDER BY name = ?3 DESC LIMIT 1`, clone, string(utf8.MaxRune), p.ancestorsName())
	if len(names) > 0 {
		_, err = loadState(p.db, names[0], known)
	}
	return known, err
}

func (p *Project) ancestorsName() string {
	return p.stateName("ancestors", p.Checkout.Repo().CommonDir()+":"+p.Checkout.Root)
}
