package fate

import (
	"cmp"
	"context"
	"slices"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/reach"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/query"
)

// lookElsewhere labels turns whose lines are not here, and that no commit behind HEAD is known to have removed.
// They are on another branch or in a stash, or they were thrown away. After any failure a turn keeps the label that it has.
func (f finder) lookElsewhere(ctx context.Context, turns []*turnChange) {
	var sessions []string
	for _, turn := range turns {
		sessions = append(sessions, turn.lastEdit.Session)
	}
	slices.Sort(sessions)
	reaches, err := reach.Of(ctx, f.w, f.project.ID, slices.Compact(sessions))
	if err != nil {
		return
	}
	ctx, cancel := timeouts.ForGit(ctx)
	defer cancel()
	for _, turn := range turns {
		found := reaches[turn.lastEdit.Session]
		switch committed := reach.LinesIn(found.Carriers); {
		case !turn.isMostlyMissingFrom(committed):
			if turn.fate.Label == "" && (turn.added.HalfIn(found.Dropped) || f.isOnlyOnOtherBranches(ctx, turn, found.Carriers)) {
				turn.fate.Label = NotMerged
			}
		case !found.IsComplete:
		case f.hasSeenAllOf(turn, found.Count.Status()):
			turn.fate.Label = cmp.Or(f.labelOfUncommitted(ctx, turn), turn.fate.Label)
		case found.Count.Status() == reach.NotMerged:
			turn.fate.Label = NotMerged
		}
	}
}

// minSurviving is the fewest lines of one file that are more than boilerplate.
const minSurviving = 3

// isMostlyMissingFrom allows for a fifth of the lines, which may be boilerplate, but not for most of one file's.
func (turn *turnChange) isMostlyMissingFrom(other lines.Set) bool {
	for _, inFile := range turn.added.ByFile() {
		if inFile.Shared(other) >= minSurviving && inFile.HalfIn(other) {
			return false
		}
	}
	return 5*turn.added.Shared(other) <= len(turn.added)
}

func (turn *turnChange) isPartlyIn(files map[string][]byte) bool {
	return !turn.isMostlyMissingFrom(conversation.FoundIn(turn.edits, lines.NewTexts(files)))
}

func (f finder) isOnlyOnOtherBranches(ctx context.Context, turn *turnChange, carriers []reach.Carrier) bool {
	carriers = lists.Keep(carriers, func(c reach.Carrier) bool { return turn.added.Shared(c.Lines) > 0 })
	var ids []string
	for _, carrier := range carriers {
		ids = append(ids, carrier.ID)
	}
	absent, err := f.project.Checkout.Repo().History(ctx, ids, []string{f.project.Checkout.Head})
	here := reach.LinesIn(lists.Without(carriers, func(c reach.Carrier) bool { return slices.Contains(absent, c.ID) }))
	return err == nil && turn.isMostlyMissingFrom(here) && turn.added.HalfIn(reach.LinesIn(carriers))
}

// hasSeenAllOf reports whether the turn ran in a worktree that is still here. Otherwise its lines may live on elsewhere.
// So may those of a branch that was deleted before it merged.
func (f finder) hasSeenAllOf(turn *turnChange, status reach.Status) bool {
	edit, repo := turn.lastEdit, git.At(turn.lastEdit.Worktree)
	if edit.Origin != "" || edit.Worktree == "" || repo.GitDir == "" || repo.Born().After(edit.Time.Add(blame.ClockSlack)) {
		return false
	}
	hasBranch := f.project.Checkout.IsTrunk(edit.Branch) || repo.Ref("refs/heads/"+edit.Branch) != ""
	// An imported session's rows may be visible only because nothing is known of its branch.
	isImported := edit.Stamp == "" || ancestry.IsPast(edit.Stamp, edit.Session, edit.Branch)
	hasBranchMerged := turn.fate.Label != NotMerged && (!isImported || status == reach.Merged)
	return hasBranch || hasBranchMerged
}

// labelOfUncommitted judges a turn whose lines are in no commit, by the worktree in which it ran.
func (f finder) labelOfUncommitted(ctx context.Context, turn *turnChange) string {
	repo := git.At(turn.lastEdit.Worktree)
	files, isWhole := paths.ReadFiles(repo.Root, turn.paths)
	if !isWhole || turn.isPartlyIn(files) || f.wasReworked(ctx, turn) {
		return ""
	}
	for _, root := range repo.Worktrees() {
		if files, _ := paths.ReadFiles(root, turn.paths); turn.isPartlyIn(files) {
			return NotMerged
		}
	}
	for _, stash := range repo.Stashes() {
		stashed, err := repo.Files(ctx, stash, turn.paths)
		if err != nil {
			return ""
		}
		if turn.isPartlyIn(stashed) {
			return NotMerged
		}
	}
	// The lines may have been moved to another file.
	moved, err := f.uncommittedIn(ctx, repo)
	if err != nil || turn.added.In(0).HalfIn(moved) {
		return ""
	}
	return Discarded
}

func (f finder) uncommittedIn(ctx context.Context, repo git.Repo) (lines.Set, error) {
	if added, isKnown := f.uncommitted[repo.Root]; isKnown {
		return added, nil
	}
	dirty, err := repo.Uncommitted(ctx, repo.Head().Commit, nil)
	if err != nil {
		return nil, err
	}
	f.uncommitted[repo.Root] = dirty.Net().Added().In(0)
	return f.uncommitted[repo.Root], nil
}

// maxLaterEdits is how many later edits of each file are looked at.
const maxLaterEdits = 200

// wasReworked reports whether later edits put other lines in the place of the turn's. Its work then goes on in them.
// It is also true if that cannot be known.
func (f finder) wasReworked(ctx context.Context, turn *turnChange) bool {
	var replaced lines.Set
	for _, path := range turn.paths {
		filter := query.Filter{Project: f.project.ID, File: "./" + path, Kinds: []index.Kind{index.Edit}, Since: turn.lastEdit.Time}
		later, err := query.Oldest(ctx, f.w.Index, filter, maxLaterEdits)
		if err != nil {
			return true
		}
		for _, edit := range later {
			change := conversation.ChangeOf(edit)
			// An edit that only brings back what the turn had removed takes it back.
			if len(change.Added().Without(turn.removed)) > 0 && !slices.Contains(index.IDs(turn.edits), edit.ID) {
				replaced = replaced.With(change.Reversed())
			}
		}
	}
	return !turn.isMostlyMissingFrom(replaced)
}
