// Package fate says what became of the lines that a turn wrote, as one checkout sees it.
package fate

import (
	"context"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

// The values of [Fate.Label].
const (
	InHead    = "in_head"
	Replaced  = "replaced"
	NotMerged = "not_merged"
	Discarded = "discarded"
)

// A Fate is what became of a turn's lines. It does not say whether what the turn said is still true.
type Fate struct {
	// Label is empty when the fate is unknown.
	Label string `json:"fate,omitempty"`
	// For lines that were replaced, these name the commit that removed most of them.
	RemovedBy      string `json:"removed_by,omitempty"`
	RemovalSubject string `json:"removal_subject,omitempty"`

	// isPartial is set if the label is InHead, but some of the lines are not.
	isPartial bool
}

// String is the one sentence that the command line, the web page and the guide all use.
func (f Fate) String() string {
	switch {
	case f.Label == InHead && f.isPartial:
		return "most of this turn's lines are in HEAD"
	case f.Label == InHead:
		return "this turn's lines are in HEAD"
	case f.Label == NotMerged:
		return "this turn's lines never merged here"
	case f.Label == Discarded:
		return "this turn's lines were discarded: no commit has them, and the worktree no longer does"
	case f.Label == Replaced:
		return "most of this turn's lines were removed by " + f.RemovedBy[:7] + " " + f.RemovalSubject
	}
	return ""
}

// IsAbsent reports whether the lines are known not to be in the checkout.
func (f Fate) IsAbsent() bool { return f.Label != "" && f.Label != InHead }

const (
	// minFateLines is the fewest lines of which it is said that they are in HEAD or were replaced.
	minFateLines = 5
	// maxFateRows is how many rows get a fate.
	maxFateRows = 100
)

// A turnChange is the lines that one turn added and did not remove again.
type turnChange struct {
	// rows has the IDs of the turn's rows that were asked about.
	rows     []string
	edits    []index.Row
	lastEdit index.Row
	// removed are the lines that were there before it.
	added, removed lines.Set
	paths          []string
	fate           Fate
}

type finder struct {
	w       *workspace.Workspace
	project *ancestry.Project
	// uncommitted has the added lines of each worktree that git was asked about, whatever their files.
	uncommitted map[string]lines.Set
}

// Pending has fates for which git is still being asked. The store is free meanwhile.
type Pending struct {
	turns []*turnChange
	// wait ends git's work and sets the fate of each turn.
	wait func()
}

// Start begins to find the fate of each row that is from a turn with edits. A failure only leaves fates out.
// Rows from a search that was limited to what the checkout sees are allVisible, which saves a look-up.
func Start(ctx context.Context, w *workspace.Workspace, p *ancestry.Project, rows []index.Row, allVisible bool) Pending {
	f := finder{w, p, map[string]lines.Set{}}
	turns := f.changesOf(ctx, rows[:min(len(rows), maxFateRows)])
	if !allVisible && len(turns) > 0 {
		f.markHidden(ctx, turns)
	}
	loss := f.lossInWorktree(turns)
	isOpen := func(turn *turnChange) bool { return turn.fate.Label == "" && len(turn.added) >= minFateLines }
	waitForGit := f.askGit(ctx, lists.Keep(turns, isOpen), loss.of(isOpen))
	return Pending{turns, func() {
		waitForGit()
		f.lookElsewhere(ctx, lists.Keep(loss.turns, func(turn *turnChange) bool {
			return turn.fate.Label == "" || turn.fate.Label == NotMerged
		}))
	}}
}

// Wait returns the fates by the IDs of their rows.
func (p Pending) Wait() map[string]Fate {
	p.wait()
	fates := map[string]Fate{}
	for _, turn := range p.turns {
		for _, id := range turn.rows {
			fates[id] = turn.fate
		}
	}
	return fates
}

// changesOf returns the change of each turn that has one of the rows and edited this project.
func (f finder) changesOf(ctx context.Context, rows []index.Row) (turns []*turnChange) {
	rows = lists.Without(rows, func(row index.Row) bool {
		return row.Project != f.project.ID || row.Session == "" || row.Kind == index.Snapshot || row.Kind == index.Doc
	})
	if len(rows) == 0 || f.project.Checkout.Head == "" {
		return nil
	}
	editsOf, err := query.Turns(ctx, f.w.Index, rows, index.Edit)
	if err != nil {
		return nil
	}
	byLastEdit := map[string]*turnChange{}
	for i, row := range rows {
		edits := slices.DeleteFunc(editsOf[i], func(e index.Row) bool {
			return e.Project != f.project.ID || !conversation.IsProjectEdit(e)
		})
		if len(edits) == 0 {
			continue
		}
		last := edits[len(edits)-1].ID
		if byLastEdit[last] == nil {
			byLastEdit[last] = changeOf(edits)
			turns = append(turns, byLastEdit[last])
		}
		byLastEdit[last].rows = append(byLastEdit[last].rows, row.ID)
	}
	return turns
}

func changeOf(edits []index.Row) *turnChange {
	turn := &turnChange{edits: edits, lastEdit: edits[len(edits)-1]}
	net := conversation.NetChange(edits)
	for _, edit := range edits {
		if !slices.Contains(turn.paths, edit.Path) {
			turn.paths = append(turn.paths, edit.Path)
		}
	}
	turn.added, turn.removed = net.Added(), net.Reversed().Added()
	return turn
}

// markHidden labels the turns whose last edit the checkout does not see.
func (f finder) markHidden(ctx context.Context, turns []*turnChange) {
	var ids []string
	for _, turn := range turns {
		ids = append(ids, turn.lastEdit.ID)
	}
	// After a failure no turn is labelled.
	hidden, _ := blame.New(f.w, f.project).Hidden(ctx, ids)
	for _, turn := range turns {
		if slices.Contains(hidden, turn.lastEdit.ID) {
			turn.fate = Fate{Label: NotMerged}
		}
	}
}

// fateAfter judges a turn of whose lines few are in HEAD, by the commits that touched its files since, newest first.
// A missing line may never have been committed, so it counts as replaced only if a commit removed it.
func (turn *turnChange) fateAfter(inHead lines.Set, commits []*git.Commit) Fate {
	missing := turn.added.Without(inHead)
	remaining := len(turn.added) - len(missing)
	removed, maxRemoved := 0, 0
	var remover *git.Commit
	for _, commit := range commits {
		if time.Unix(commit.Time, 0).Before(turn.lastEdit.Time.Add(-blame.ClockSlack)) {
			continue
		}
		gone := missing.Filter(commit.Net().Reversed().Has)
		missing = missing.Without(gone)
		renamed := countRenamed(gone, commit)
		remaining += renamed
		removed += len(gone) - renamed
		if len(gone)-renamed > maxRemoved {
			remover, maxRemoved = commit, len(gone)-renamed
		}
	}
	switch fateLabel(len(turn.added), remaining, removed) {
	case InHead:
		return Fate{Label: InHead, isPartial: remaining < len(turn.added)}
	case Replaced:
		return Fate{Label: Replaced, RemovedBy: remover.ID, RemovalSubject: remover.Subject}
	}
	return Fate{}
}

// countRenamed counts the lines that left their file only because a commit renamed it.
func countRenamed(gone lines.Set, commit *git.Commit) (count int) {
	net := commit.Net()
	for _, rename := range commit.Renames() {
		count += len(gone.Filter(func(l lines.Line) bool { return l.Path() == rename.From && net.Has(l.In(rename.To)) }))
	}
	return count
}

// fateLabel is "" if under half of the added lines were ever committed, or if between a fifth and a half of those remain.
func fateLabel(added, remaining, removed int) string {
	committed := remaining + removed
	switch {
	case 2*committed < added:
		return ""
	case 2*remaining >= committed:
		return InHead
	case 5*remaining <= committed:
		return Replaced
	}
	return ""
}
