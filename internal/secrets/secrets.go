// Package secrets finds the values that must never be stored: those in a checkout's files of secrets, such as .env.
package secrets

import (
	"os"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/internal/secretfiles"
	"github.com/backtrail-dev/backtrail/internal/system"
)

// A Finder reads each file of secrets once, so keep it only for one piece of work.
type Finder struct {
	// store is the path beside which the lists of such files are cached.
	store string
	// These are by a worktree's root.
	listings map[string]*secretfiles.Listing
	values   map[string]redact.Known
	roots    map[ancestry.Checkout][]string
}

// NewFinder returns one that has read nothing yet. The store need not be open.
func NewFinder(store string) *Finder {
	return &Finder{store, map[string]*secretfiles.Listing{}, map[string]redact.Known{}, map[ancestry.Checkout][]string{}}
}

func cacheFolder(store string) string { return store + ".listings" }

// ClearCache removes the cached lists of files, which name folders. They are made again when needed.
func ClearCache(store string) error {
	// A hook may add a list at any moment, so the folder itself stays.
	entries, _ := os.ReadDir(cacheFolder(store))
	for _, entry := range entries {
		if err := system.RemoveAll(paths.Join(cacheFolder(store), entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// Of returns the values of a checkout. Those of its clone count too, since a linked worktree often uses them.
// named are further files that may have some.
func (f *Finder) Of(c ancestry.Checkout, named ...string) (known redact.Known) {
	if c.Root == "" {
		return nil
	}
	if f.roots[c] == nil {
		f.roots[c] = recording.FoldersOf(c)
	}
	for _, root := range f.roots[c] {
		known = append(known, f.valuesIn(c, root, named)...)
	}
	return known
}

func (f *Finder) valuesIn(c ancestry.Checkout, root string, named []string) redact.Known {
	cache := paths.Join(cacheFolder(f.store), index.Key(root))
	listing, isCurrent := f.listings[root]
	if !isCurrent {
		listing = secretfiles.Load(root, cache)
		f.listings[root] = listing
	}
	for _, path := range named {
		if isNew := listing.Add(path); isNew {
			isCurrent = false
		}
	}
	if isCurrent {
		return f.values[root]
	}
	f.values[root] = listing.Values()
	if listing.IsChanged() && !recording.RulesOf(f.store).IsOffIn(c) {
		// Without the cache, the next call only takes longer.
		_ = listing.Save(cache)
	}
	return f.values[root]
}

// For returns the values that an event must lose: those of its session's checkout, and of other checkouts that it touches.
func (f *Finder) For(e capture.Event, home ancestry.Checkout, others ...ancestry.Checkout) redact.Known {
	known := f.Of(home, e.SecretFiles()...)
	for _, c := range others {
		if c.Root != home.Root {
			known = append(known, f.Of(c)...)
		}
	}
	return known
}

// Hide returns a stored row as today's rules and its worktree's secrets would have it.
func (f *Finder) Hide(row index.Row) index.Row {
	return capture.Hidden(row, f.Of(ancestry.Checkout{Root: row.Worktree})).Clean()
}
