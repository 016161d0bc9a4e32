package ancestry

import (
	"slices"
	"strings"
)

// A matcher applies the Carry and Undo rules to one commit after another.
type matcher struct {
	*ledger
	byPath     map[pathHash][]*work
	byIdentity map[string][]identified
	undoers    map[string][]*work
	movedFrom  map[pathHash]pathHash
}

// identified is work, with the identity of itself or of one of its carriers.
type identified struct {
	work   *work
	parent string
}

func newMatcher(l *ledger) *matcher {
	m := &matcher{l, map[pathHash][]*work{}, map[string][]identified{}, map[string][]*work{}, map[pathHash]pathHash{}}
	for _, w := range l.work {
		var paths []pathHash
		for _, x := range w.lines {
			if !slices.Contains(paths, x.path()) {
				paths = append(paths, x.path())
				m.byPath[x.path()] = append(m.byPath[x.path()], w)
			}
		}
		m.know(w, w.identity)
		for _, link := range w.links {
			m.know(w, link.Identity)
		}
		if w.undoes != "" {
			m.undoers[w.undoes] = append(m.undoers[w.undoes], w)
		}
	}
	for _, move := range l.clone.Moves {
		m.movedFrom[move.To] = move.From
	}
	return m
}

func (m *matcher) know(w *work, identity string) {
	if key, parent, ok := strings.Cut(identity, ":"); ok && !slices.Contains(m.byIdentity[key], identified{w, parent}) {
		m.byIdentity[key] = append(m.byIdentity[key], identified{w, parent})
	}
}

func (m *matcher) match(c *commit) {
	identity, own := c.identity(), c.lines()
	lines := m.underOldNames(c)
	var carried []*work
	tried := map[*work]bool{}
	for path := range c.paths {
		for _, w := range m.byPath[path] {
			if !tried[w] && c.isAfter(w) && (w.lines.halfIn(lines) || c.isFirstPartOf(w, own)) {
				carried = append(carried, w)
			}
			tried[w] = true
		}
	}
	key, parent, _ := strings.Cut(identity, ":")
	for _, known := range m.byIdentity[key] {
		// Two commits made on one parent in one second are siblings, not copies.
		if c.isAfter(known.work) && (known.parent != parent || c.time > c.authorTime) {
			carried = append(carried, known.work)
		}
	}
	for i := 0; i < len(carried); i++ {
		w := carried[i]
		w.link(c.id, identity)
		m.know(w, identity)
		// Undo: a commit that carries work without the lines that were later removed from it carries the removal too.
		for _, undoer := range m.undoers[w.stamp] {
			if c.isAfter(undoer) && !undoer.lines.reversed().halfIn(lines) && !slices.Contains(carried, undoer) {
				carried = append(carried, undoer)
			}
		}
	}
}

func (c *commit) isAfter(w *work) bool { return c.time >= w.headTime && c.id != w.head }

// isFirstPartOf reports whether a draft that began on a trunk is being committed
// in parts, of which this is the first. On a topic the Follow rule covers that.
func (c *commit) isFirstPartOf(w *work, lines lineSet) bool {
	if w.topic != "" || w.isCommit() || c.parent != w.head {
		return false
	}
	return lines.filter(func(x line) bool {
		return !x.isRemoved() && (len(w.lines) < maxSample || x <= w.lines[len(w.lines)-1])
	}).halfIn(w.lines)
}

// A move is a file's change of name.
type move struct{ From, To pathHash }

const maxMoves = 5000

// underOldNames returns a commit's lines, each also under the earlier names of
// its file, so that work is still found after either side renamed the file.
func (m *matcher) underOldNames(c *commit) lineSet {
	for _, found := range c.moves() {
		if m.movedFrom[found.To] != found.From {
			m.movedFrom[found.To] = found.From
			m.clone.Moves = append(m.clone.Moves[max(0, len(m.clone.Moves)-maxMoves):], found)
		}
	}
	for _, balance := range []map[line]int{c.balance, c.faint} {
		aliases := map[line]int{}
		for x, times := range balance {
			names := []pathHash{x.path()}
			for old, ok := m.movedFrom[x.path()]; ok && !slices.Contains(names, old); old, ok = m.movedFrom[old] {
				names = append(names, old)
				aliases[x.in(old)] += times
			}
		}
		for x, times := range aliases {
			balance[x] += times
			c.paths[x.path()] = ""
		}
	}
	return c.allLines()
}

// moves pairs each new file with the deleted file that had at least half of its lines.
func (ch *change) moves() (moves []move) {
	if len(ch.created) == 0 || len(ch.deleted) == 0 {
		return nil
	}
	source := map[line]pathHash{}
	for x := range ch.balance {
		if ch.deleted[x.path()] {
			source[x.in(0)] = max(source[x.in(0)], x.path())
		}
	}
	size, votes := map[pathHash]int{}, map[move]int{}
	for x := range ch.balance {
		if ch.created[x.path()] {
			size[x.path()]++
			if from, ok := source[x.in(0)]; ok && from != x.path() {
				votes[move{from, x.path()}]++
			}
		}
	}
	for candidate, count := range votes {
		if 2*count > size[candidate.To] {
			moves = append(moves, candidate)
		}
	}
	return moves
}
