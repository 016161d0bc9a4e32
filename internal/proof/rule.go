package proof

import (
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

// Kinds lists the kinds of row that the rule reads, and may let out.
func Kinds() []index.Kind {
	return []index.Kind{index.Prompt, index.Answer, index.Reply, index.Plan, index.Edit}
}

// A Session is one conversation, as far as it is known.
type Session struct {
	// Project is the one whose commits the proof has. Rows may be of others too.
	Project string
	// Rows are from [Relevant].
	Rows []index.Row
	// GapUntil is the time up to which edits may be missing, so that work could pass for mere talk.
	GapUntil time.Time
	// WasSent holds the IDs of the rows that this rule has let out before.
	WasSent map[string]bool
	// IsBehind reports whether a commit is another, or an ancestor of it.
	IsBehind func(commit, later string) bool
	// TipOf returns the commit that a branch is at, or "".
	TipOf func(branch string) string
	// Topics holds for each stamp the identity of its topic branch, which a name that is used again does not share.
	Topics map[string]string
	// Branches are all of the project's, which may have written the same lines.
	Branches *Branches
}

// A Choice is what may be published of a session.
type Choice struct {
	// Rows have lost the lines that the commits lack.
	Rows []index.Row
	// HasTitle is set if no turn stayed that the session's title could be about.
	HasTitle bool
	// MissingPrompts are the times of prompts that stay just before rows that go.
	MissingPrompts []time.Time
}

// Choose applies the rule:
//
//  1. A turn goes if the commits hold at least half of its work, on each branch where it edited.
//  2. Its edits go with only the lines that the commits hold.
//  3. The talk that led up to it goes too, back to the first turn on another line of commits or with work that is not held.
//  4. Rewound rows, subagents' reports and the output of commands never go.
func (p *Proof) Choose(s Session) Choice {
	edits := p.match(s)
	choice := Choice{HasTitle: true}
	var talk []index.Row
	// leadsTo are the edits of the next turn with held work. There are none if a turn has stayed since.
	var leadsTo []index.Row
	var trailing []turn
	for _, t := range slices.Backward(splitTurns(s.Rows)) {
		switch {
		case t.isRewound:
			choice.HasTitle = false
			continue
		case t.isHeld(edits):
			leadsTo = t.edits
			choice.Rows = append(choice.Rows, edits.trimmed(t.edits)...)
		case len(t.edits) == 0 && p.leadsUpTo(t, leadsTo, s):
		case len(t.edits) == 0 && len(choice.Rows) == 0:
			trailing = append(trailing, t)
			continue
		default:
			leadsTo, choice.HasTitle = nil, false
			continue
		}
		// What follows the last work, such as "commit this", stays but does not change the subject.
		for _, later := range trailing {
			choice.HasTitle = choice.HasTitle && later.isAt(leadsTo)
		}
		trailing = nil
		talk = append(talk, t.talk...)
		if t.isUnexplained {
			leadsTo, choice.HasTitle = nil, false
		}
	}
	choice.Rows = append(choice.Rows, edits.withoutQuotes(talk)...)
	choice.noteGaps(s.Rows)
	return choice
}

// A place is a line of work.
type place struct{ project, worktree, branch string }

func placeOf(row index.Row) place { return place{row.Project, row.Worktree, row.Branch} }

// A turn has only rows that could be published.
type turn struct {
	talk, edits []index.Row
	isRewound   bool
	// isUnexplained is set if its prompt is not known, so that no earlier talk is known to lead up to it.
	isUnexplained bool
}

// splitTurns also ends a turn at a reply, so that one whose prompt was forgotten does not join the one before.
func splitTurns(rows []index.Row) (turns []turn) {
	for _, whole := range conversation.Split(rows) {
		for i, row := range whole.Rows {
			if i == 0 || conversation.IsReply(whole.Rows[i-1]) {
				turns = append(turns, turn{})
			}
			turns[len(turns)-1].add(row)
		}
	}
	return turns
}

func (t *turn) add(row index.Row) {
	isMain := row.Agent == ""
	switch {
	case conversation.IsUnknownPrompt(row):
		t.isUnexplained = true
	case row.Rewound:
		t.isRewound = true
	case conversation.IsProjectEdit(row):
		t.edits = append(t.edits, row)
	case row.Kind != index.Edit && isMain && !capture.IsShellReport(row.Text):
		t.talk = append(t.talk, row)
	}
}

func (t turn) isHeld(edits matches) bool {
	byPlace := map[place][]match{}
	for _, row := range t.edits {
		if m := edits[row.ID]; len(m.work) > 0 {
			byPlace[placeOf(row)] = append(byPlace[placeOf(row)], m)
		}
	}
	for _, here := range byPlace {
		if !isHalfHeld(here) {
			return false
		}
	}
	return len(byPlace) > 0
}

// isHalfHeld judges a turn's edits in one place. If their topic's commits have more of them than was pushed,
// the lines that another topic committed may be a second attempt's. Work that was never committed may just have been taken there.
func isHalfHeld(edits []match) bool {
	var work, held, leftOver lines.Set
	for _, m := range edits {
		work, held, leftOver = work.Then(m.work), held.With(m.held), leftOver.With(m.leftOver)
	}
	work = significant(work)
	if !work.HalfIn(held) || work.Shared(leftOver) == 0 {
		return work.HalfIn(held)
	}
	for _, m := range edits {
		held = held.Without(m.doubtful())
	}
	return work.HalfIn(held) || !slices.ContainsFunc(edits, func(m match) bool { return m.isLeftBehind() })
}

// isAt reports whether all of a turn's talk is where some edits are.
func (t turn) isAt(edits []index.Row) bool {
	return !slices.ContainsFunc(t.talk, func(row index.Row) bool {
		return !slices.ContainsFunc(edits, func(edit index.Row) bool { return placeOf(edit) == placeOf(row) })
	})
}

// leadsUpTo reports whether a turn without edits belongs to the held work that follows it.
func (p *Proof) leadsUpTo(t turn, edits []index.Row, s Session) bool {
	if len(edits) == 0 {
		return false
	}
	// Rows that were pruned since no longer show why it went.
	if len(t.talk) == 0 || s.WasSent[t.talk[0].ID] {
		return true
	}
	// A branch keeps its name through a reset, so the talk may be about commits that never led to the work.
	commit := ancestry.Commit(t.talk[0].Stamp)
	_, isPublic := p.Commits[commit]
	isOnTheWay := commit == "" || isPublic || s.IsBehind(commit, ancestry.Commit(edits[0].Stamp))
	topic, workTopic := s.Topics[t.talk[0].Stamp], s.Topics[edits[0].Stamp]
	isSameTopic := topic == workTopic || topic == "" || workTopic == ""
	return t.isAt(edits) && t.talk[0].Time.After(s.GapUntil) && isOnTheWay && isSameTopic
}
