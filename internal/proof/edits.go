package proof

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

const (
	// clockSkew is how many seconds a commit may seem older than an edit that it holds.
	clockSkew = 60
	// enoughLines in common with a commit are no accident. Fewer count only if they are most of what it changed in the file.
	enoughLines = 3
	// A shorter line, such as "return nil", gives nothing away when a reply quotes it.
	minQuoteBytes = 16
	leftOut       = "[…]"
)

// A match is an edit with what the commits hold of it.
type match struct {
	work, held lines.Set
	// leftOver are the lines that the commits lack, though the session did not take them out again.
	leftOver lines.Set
	// doubtful returns the held lines that another topic committed. It and the next take git, and are seldom needed.
	doubtful func() lines.Set
	// isLeftBehind reports whether its own topic committed a line that is left over.
	isLeftBehind func() bool
	// kept are the lines of its text that the commits have, and withheld are new lines that they lack.
	kept, withheld []string
}

// matches are by the edits' IDs.
type matches map[string]match

func workOf(edit index.Row) lines.Set {
	if edit.Lines == "" {
		return lines.OfText(edit.Path, edit.Written())
	}
	return lines.FromBytes([]byte(edit.Lines)).Sorted()
}

func (p *Proof) match(s Session) matches {
	type file struct {
		place
		path string
	}
	byFile := map[file][]index.Row{}
	for _, row := range s.Rows {
		if row.Kind == index.Edit && conversation.IsProjectEdit(row) {
			key := file{placeOf(row), row.Path}
			byFile[key] = append(byFile[key], row)
		}
	}
	all, changes, held := matches{}, map[file][]Change{}, map[place]lines.Set{}
	for key, edits := range byFile {
		if key.project == s.Project {
			changes[key] = p.withoutRivals(edits, p.changesFrom(edits), s, false)
		}
		for _, edit := range edits {
			all[edit.ID] = matchEdit(edit, p.since(edit, changes[key], s))
			held[key.place] = held[key.place].With(all[edit.ID].held)
		}
	}
	for key, edits := range byFile {
		if len(significant(held[key.place])) >= enoughLines {
			continue
		}
		for _, edit := range edits {
			if !s.WasSent[edit.ID] {
				// The same small change, such as a version's bump, may well be made twice.
				own := lists.Keep(changes[key], func(c Change) bool { return p.Own[c.commit] && s.isOnLineOf(edit, c.commit) })
				all[edit.ID] = matchEdit(edit, p.since(edit, own, s))
			}
		}
	}
	for key, edits := range byFile {
		p.noteDoubts(all, edits, changes[key], s)
	}
	return all
}

// noteDoubts completes the matches of a session's edits to one file.
func (p *Proof) noteDoubts(all matches, edits []index.Row, changes []Change, s Session) {
	var net lines.Set
	for _, edit := range edits {
		net = net.Then(all[edit.ID].work)
	}
	certain := sync.OnceValue(func() []Change { return p.withoutRivals(edits, changes, s, true) })
	for _, edit := range edits {
		m := all[edit.ID]
		m.leftOver = m.work.Filter(net.Has).Without(m.held)
		m.doubtful = func() lines.Set { return m.held.Without(matchEdit(edit, p.since(edit, certain(), s)).held) }
		m.isLeftBehind = func() bool {
			return m.leftOver.Shared(s.Branches.committedOn(s.Topics[edit.Stamp], math.MaxInt64, lines.HashPath(edit.Path))) > 0
		}
		all[edit.ID] = m
	}
}

// isOnLineOf reports whether a commit is on the topic branch of an edit, or was made there. Work on a trunk may go anywhere.
func (s Session) isOnLineOf(edit index.Row, commit string) bool {
	if topic := s.Topics[edit.Stamp]; topic == "" || topic == s.Topics[commit] {
		return true
	}
	tip := s.TipOf(edit.Branch)
	return tip != "" && s.IsBehind(commit, tip)
}

// since leaves out the changes that were there before an edit.
func (p *Proof) since(edit index.Row, changes []Change, s Session) []Change {
	return lists.Without(changes, func(c Change) bool {
		switch age := edit.Time.Unix() - c.Time; {
		case age < 0:
			return false
		case age > clockSkew:
			return true
		case age == 0 && (p.Branches[edit.Branch] || edit.Stamp == c.commit):
			// Its own turn may have made that commit.
			return false
		}
		return s.IsBehind(c.commit, ancestry.Commit(edit.Stamp))
	})
}

// changesFrom returns the changes that came from some edits to one file, and do not only share a common line with them.
func (p *Proof) changesFrom(edits []index.Row) (changes []Change) {
	var work lines.Set
	for _, edit := range edits {
		work = work.With(workOf(edit))
	}
	for _, change := range p.changesTo(lines.HashPath(edits[0].Path)) {
		if shared := work.Shared(change.Lines); shared >= enoughLines || 2*shared > change.Size {
			changes = append(changes, change)
		}
	}
	return changes
}

func matchEdit(edit index.Row, changes []Change) match {
	m := match{work: workOf(edit)}
	m.held = m.work.Filter(func(line lines.Line) bool {
		return slices.ContainsFunc(changes, func(c Change) bool { return c.Lines.Has(line) })
	})
	for text := range strings.SplitSeq(edit.Written(), "\n") {
		verbatim := lines.OfVerbatim(edit.Path, text)
		words, _ := lines.OfLine(edit.Path, text)
		if slices.ContainsFunc(changes, func(c Change) bool { return c.Verbatim.Has(verbatim) }) {
			m.kept = append(m.kept, text)
		} else if m.work.Has(words) && !m.held.Has(words) {
			m.withheld = append(m.withheld, strings.TrimSpace(text))
		}
	}
	return m
}

// trimmed returns those of some edits that the commits hold any of, with nothing else in them.
func (all matches) trimmed(edits []index.Row) (rows []index.Row) {
	for _, edit := range edits {
		m := all[edit.ID]
		if len(m.held) == 0 {
			continue
		}
		edit.Text = strings.TrimSpace(edit.Path + "\n" + strings.Join(m.kept, "\n"))
		if edit.Lines != "" {
			edit.Lines = index.LineHashes(m.held.Bytes())
		}
		// It is a hash of the whole file, as that was before any commit.
		edit.Digest = ""
		rows = append(rows, edit)
	}
	return rows
}

// withoutQuotes takes the lines that no commit holds out of the talk about them.
func (all matches) withoutQuotes(talk []index.Row) []index.Row {
	isKept := map[string]bool{}
	var withheld []string
	for _, m := range all {
		for _, text := range m.kept {
			isKept[strings.TrimSpace(text)] = true
		}
		withheld = append(withheld, m.withheld...)
	}
	withheld = slices.DeleteFunc(withheld, func(text string) bool { return len(text) < minQuoteBytes || isKept[text] })
	// One line may be part of another, which must go first.
	slices.Sort(withheld)
	slices.SortStableFunc(withheld, func(a, b string) int { return len(b) - len(a) })
	for _, text := range slices.Compact(withheld) {
		for i := range talk {
			talk[i].Text = strings.ReplaceAll(talk[i].Text, text, leftOut)
		}
	}
	return talk
}
