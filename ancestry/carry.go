package ancestry

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// A matcher applies the Carry and Undo rules to one commit after another.
type matcher struct {
	*ledger
	byPath      map[lines.Path][]*work
	byIdentity  map[string][]identified
	undoers     map[string][]*work
	renamedFrom map[lines.Path]lines.Path

	ctx context.Context
	// behind remembers git's answers on whether a commit is behind another.
	behind map[[2]string]bool
	// failedAt is the first commit on which git could not answer, and err says why.
	failedAt string
	err      error
}

// identified is work, with the identity of itself or of one of its carriers.
type identified struct {
	work   *work
	parent string
}

func newMatcher(ctx context.Context, l *ledger) *matcher {
	m := &matcher{
		ledger: l, ctx: ctx, byPath: map[lines.Path][]*work{}, byIdentity: map[string][]identified{}, undoers: map[string][]*work{},
		renamedFrom: map[lines.Path]lines.Path{}, behind: map[[2]string]bool{},
	}
	for _, w := range l.work {
		var paths []lines.Path
		for _, x := range w.lines {
			if !slices.Contains(paths, x.Path()) {
				paths = append(paths, x.Path())
				m.byPath[x.Path()] = append(m.byPath[x.Path()], w)
			}
		}
		m.index(w, w.identity)
		for _, link := range w.links {
			m.index(w, link.Identity)
		}
		if w.undoes != "" {
			m.undoers[w.undoes] = append(m.undoers[w.undoes], w)
		}
	}
	for _, rename := range l.clone.Renames {
		m.renamedFrom[rename.To] = rename.From
	}
	return m
}

// index enters work under the identity of a commit that is it, or that carries it.
func (m *matcher) index(w *work, identity string) {
	if key, parent, ok := strings.Cut(identity, ":"); ok && !slices.Contains(m.byIdentity[key], identified{w, parent}) {
		m.byIdentity[key] = append(m.byIdentity[key], identified{w, parent})
	}
}

// match links to a commit all the work that it carries.
func (m *matcher) match(c *git.Commit) {
	identity, change := identityOf(c), m.underOldNames(c)
	carried := slices.Concat(m.carriedByLines(c, change), m.carriedAsCopy(c, identity))
	// The list grows meanwhile, by the Undo rule.
	for i := 0; i < len(carried); i++ {
		w := carried[i]
		w.link(c.ID, identity)
		m.index(w, identity)
		// A commit that carries work without the lines that were later removed from it carries the removal too.
		for _, undoer := range m.undoers[w.stamp] {
			if !undoer.lines.Reversed().HalfIn(change) && !slices.Contains(carried, undoer) && m.isAfter(c, undoer) {
				carried = append(carried, undoer)
			}
		}
	}
}

// carriedByLines returns the work of which a commit has half of the lines. Work from old transcripts is linked here at once.
func (m *matcher) carriedByLines(c *git.Commit, change lines.Set) (carried []*work) {
	tried := map[*work]bool{}
	for path := range c.Paths {
		for _, w := range m.byPath[path] {
			switch {
			case tried[w]:
			case w.isPast():
				w.linkArrivedLines(c, change)
			case (w.lines.HalfIn(change) || isFirstPartOf(c, w)) && m.isAfter(c, w):
				carried = append(carried, w)
			}
			tried[w] = true
		}
	}
	return carried
}

// carriedAsCopy returns the work of the commits that this one is a rewritten copy of, whatever became of their lines.
func (m *matcher) carriedAsCopy(c *git.Commit, identity string) (carried []*work) {
	key, parent, _ := strings.Cut(identity, ":")
	for _, known := range m.byIdentity[key] {
		// Two commits that were made on one parent in one second are siblings, not copies.
		isSibling := known.parent == parent && c.Time == c.AuthorTime
		if !isSibling && m.isAfter(c, known.work) {
			carried = append(carried, known.work)
		}
	}
	return carried
}

// isAfter keeps a commit from carrying work that stands on it, as when old lines are written again.
// Dates answer only where they are in order. Where a clock may have been wrong, the graph does.
func (m *matcher) isAfter(c *git.Commit, w *work) bool {
	switch {
	case c.ID == w.head:
		return false
	case c.Parent == w.head, c.Time > w.headTime && c.Time <= time.Now().Unix():
		return true
	}
	pair := [2]string{c.ID, w.head}
	isBehind, known := m.behind[pair]
	if !known && m.err == nil {
		isBehind, m.err = m.Checkout.Repo().IsAncestor(m.ctx, c.ID, w.head)
		m.behind[pair], m.failedAt = isBehind, c.ID
	}
	return !isBehind && m.err == nil
}

// isFirstPartOf reports whether a draft that began on a trunk is being committed
// in parts, of which this is the first. On a topic the Follow rule covers that.
func isFirstPartOf(c *git.Commit, w *work) bool {
	if w.topic != "" || w.isCommit() || c.Parent != w.head {
		return false
	}
	// A large draft keeps only its lowest hashes, so only those of the commit's can be compared.
	isSampled := func(line lines.Line) bool { return len(w.lines) < lines.MaxSample || line <= w.lines[len(w.lines)-1] }
	return c.Net().Added().Filter(isSampled).HalfIn(w.lines)
}

const maxRenames = 5000

// underOldNames returns a commit's lines, each also under the earlier names of
// its file, so that work is still found after either side renamed the file.
func (m *matcher) underOldNames(c *git.Commit) lines.Set {
	for _, rename := range c.Renames() {
		if m.renamedFrom[rename.To] != rename.From {
			m.renamedFrom[rename.To] = rename.From
			m.clone.Renames = append(m.clone.Renames[max(0, len(m.clone.Renames)-maxRenames):], rename)
		}
	}
	c.AddOldNames(m.renamedFrom)
	return c.All()
}

// identityOf is shared by a commit and its rewritten copies. It ends with the parent.
func identityOf(c *git.Commit) string {
	var firstPath string
	for _, path := range c.Paths {
		if firstPath == "" || path < firstPath {
			firstPath = path
		}
	}
	return digest(c.Authorship, firstPath) + ":" + short(c.Parent)
}
