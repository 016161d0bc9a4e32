// Package snapshot writes the Session Guide: what an agent needs to find its
// place again, as markdown within a budget.
//
// Start with [Gather] to read a session's [Signals] from a store, then call
// [New] and [Snapshot.Guide]. The guide's wording and layout may change
// between releases; its first line and its budget do not.
package snapshot

import (
	"cmp"
	"fmt"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/guidetext"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/query"
)

// Budgets are in UTF-16 code units, the measure in which clients limit a hook's output.
const (
	DefaultBudget  = 6000
	BriefingBudget = 2000
	// MaxBudget leaves a margin below a client's limit of 10,000.
	MaxBudget = 9500
	// MinBudget holds the opening and closing lines and little else.
	MinBudget = 300
)

// A Tree is the state of the worktree.
type Tree struct {
	Root, Branch, Head string
	// Operation is a rebase or merge in progress.
	Operation string
	// Dirty are the uncommitted files, as `git status --short` prints them.
	Dirty []string
	// Live is set when the fields were read from git just now, and Clean when nothing was uncommitted.
	Live, Clean bool
}

// Signals are the facts that a guide is made from.
type Signals struct {
	Session string
	Now     time.Time
	Tree    Tree
	// Rows are the session's own, oldest first. Without any, the guide is a briefing.
	Rows []index.Row
	// HandedOver are the rows of another client's session that this one took over from, oldest first.
	HandedOver []index.Row
	// Stored is the session's last snapshot; its ID is empty if there is none.
	Stored index.Row
	// Proxied are the worktree's proxy runs since the session began, oldest first.
	Proxied []index.Row
	Pinned  []index.Row
	Related []query.Hit
	// Recent are the visible rows of the sessions that a briefing describes.
	Recent [][]index.Row
	// Changed, if set, reports whether a row's file has changed since.
	Changed func(index.Row) bool
	// IsUndone, if set, reports whether nothing is left of some edits to one file.
	IsUndone func(edits []index.Row) bool
	// Notes are those made in this worktree while the session was at work, unless they are pinned.
	Notes []index.Row
	// Overlaps are other worktrees' unmerged changes to the session's files.
	Overlaps []Overlap
	// Folder is where in the worktree the session was started, if not at its top.
	Folder string
	// IsGone, if set, reports whether a file of the worktree no longer exists.
	IsGone func(path string) bool
	// Fates say, by the IDs of related and recent rows, what became of their turns' code.
	Fates map[string]Fate
	// Identities are the recent sessions', by their ids.
	Identities map[string]Identity
	// OtherAgent names the session's client, if the guide is for a different agent that takes its work over.
	OtherAgent string
}

// A Fate is what became of a turn's lines.
type Fate struct {
	Text string
	// IsAbsent is set if they are not in the checkout.
	IsAbsent bool
}

// An Identity is what every list says of a session.
type Identity struct {
	Title, Branch, Status string
	OtherBranches         []string
	// Commits are the subjects of those behind HEAD, and CommitsElsewhere of the others, oldest first.
	Commits, CommitsElsewhere []string
}

// An Overlap is a branch, and the files that both it and this session change.
type Overlap struct {
	Branch string
	Files  []string
}

// A Snapshot is signals sorted into the guide's sections.
type Snapshot struct {
	opening  string
	sections []section
	budget   int
}

// A writer makes the sections.
type writer struct {
	Signals
	turns conversation.Conversation
	// quoted has the rows that a section has quoted, so that no later one repeats them.
	quoted map[*index.Row]bool
}

// New reads the signals.
func New(s Signals) *Snapshot {
	s.Now = cmp.Or(s.Now, time.Now())
	s.Rows = fromHere(s.Rows, s.Tree.Root)
	w := &writer{Signals: s, turns: conversation.Split(s.Rows), quoted: map[*index.Row]bool{}}
	if len(s.Rows) == 0 {
		return &Snapshot{
			opening:  w.opening(),
			sections: []section{w.pinnedNotes(), w.recentSessions(), w.relatedHistory()},
			budget:   BriefingBudget,
		}
	}
	runs := readRuns(s.Rows, s.Proxied)
	undone, listed := w.undone(), listed(runs)
	return &Snapshot{
		opening: w.opening(),
		sections: []section{
			w.lastRequest(),
			w.progress(),
			w.workingTree(),
			failures(runs, undone),
			w.tasks(),
			w.pinnedNotes(),
			w.files(undone),
			commands(listed),
			w.dependencies(runs, first(listed, maxCommands)),
			w.earlierRequests(),
			w.handedOver(),
			w.relatedHistory(),
		},
		budget: DefaultBudget,
	}
}

// opening says whose session the guide is about.
func (w *writer) opening() string {
	name := "This session"
	if w.Session != "" {
		name = "Session " + code(w.Session, 64)
	}
	if len(w.Rows) == 0 {
		return name + " has no history yet. This is a record of earlier work, " + guidetext.Disclaimer
	}
	last := w.Rows[len(w.Rows)-1]
	if w.OtherAgent == "" {
		return name + by(last) + " so far. This is a record, " + guidetext.Disclaimer
	}
	agent := plain.Cut(plain.Line(w.OtherAgent), 20)
	return fmt.Sprintf("%s is another agent's: %s left it unfinished here %s. This is a record, %s",
		name, agent, plain.Age(last.Time, w.Now), guidetext.Disclaimer)
}

// Guide renders the snapshot within budget, which is kept between [MinBudget]
// and [MaxBudget]; zero means the default. With nothing to say it returns "".
func (s *Snapshot) Guide(budget int) string {
	budget = min(max(cmp.Or(budget, s.budget), MinBudget), MaxBudget)
	page := lay(s.opening, s.sections, budget)
	if !page.isSound() {
		page = lay(s.opening, withoutUnsound(s.sections), budget)
	}
	if len(page.titles) == 0 && s.budget == BriefingBudget {
		return ""
	}
	return page.text
}
