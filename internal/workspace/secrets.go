package workspace

import (
	"path/filepath"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/redact"
	"github.com/backtrail-dev/backtrail/internal/secretfiles"
)

// Secrets gives the values in checkouts' files of secrets. It reads each file once, so keep it only for one piece of work.
type Secrets struct {
	w        *Workspace
	listings map[string]*secretfiles.Listing
	values   map[string]redact.Known
	folders  map[ancestry.Checkout][]string
}

// Secrets returns one that has read nothing yet. It does not need the store to be open.
func (c Config) Secrets() *Secrets {
	// With no place for a store there is no cache, and nothing is stored.
	c.Store, _ = c.StorePath()
	return &Secrets{&Workspace{Config: c}, map[string]*secretfiles.Listing{}, map[string]redact.Known{}, map[ancestry.Checkout][]string{}}
}

func listingsFolder(store string) string { return store + ".listings" }

// Of returns the values of a checkout. Those of its clone count too, since a linked worktree often uses them.
// named are files that may hold more.
func (s *Secrets) Of(c ancestry.Checkout, named ...string) (known redact.Known) {
	if c.Root == "" {
		return nil
	}
	if s.folders[c] == nil {
		s.folders[c] = FoldersOf(c)
	}
	for _, root := range s.folders[c] {
		cache := filepath.Join(listingsFolder(s.w.Store), index.Key(root))
		listing, isRead := s.listings[root]
		if !isRead {
			listing = secretfiles.Load(root, cache)
			s.listings[root] = listing
		}
		for _, path := range named {
			isRead = !listing.Add(path) && isRead
		}
		if !isRead {
			s.values[root] = listing.Values()
		}
		if !isRead && listing.IsChanged() && s.w.Store != "" && !s.w.IsOffIn(c) {
			// Without the cache, the next call only takes longer.
			_ = listing.Save(cache)
		}
		known = append(known, s.values[root]...)
	}
	return known
}

// For returns the values that an event must lose: those of its session's checkout, and of others that it has to do with.
func (s *Secrets) For(e capture.Event, home ancestry.Checkout, others ...ancestry.Checkout) redact.Known {
	known := s.Of(home, e.SecretFiles()...)
	for _, c := range others {
		if c.Root != home.Root {
			known = append(known, s.Of(c)...)
		}
	}
	return known
}

// Hide returns a stored row as today's rules and its worktree's secrets would have it.
func (s *Secrets) Hide(row index.Row) index.Row {
	return capture.Hidden(row, s.Of(ancestry.Checkout{Root: row.Worktree})).Clean()
}
