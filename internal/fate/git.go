package fate

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/backtrail-dev/backtrail/internal/blame"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

// fateTimeout bounds the time that fates add to an answer in a long history.
const fateTimeout = 500 * time.Millisecond

// askGit asks which of the turns' lines are in HEAD, and which commits removed the others.
// The worktree has shown which turns lost lines, so both are asked at once. It returns a function that waits for both answers and sets the fates.
func (f finder) askGit(ctx context.Context, turns []*turnChange, loss loss) (wait func()) {
	if len(turns) == 0 {
		return func() {}
	}
	ctx, cancelGit := timeouts.ForGit(ctx)
	ctx, cancel := context.WithTimeout(ctx, fateTimeout)
	var questions sync.WaitGroup
	var files map[string][]byte
	var filesErr error
	questions.Go(func() {
		files, filesErr = f.project.Checkout.Repo().Files(ctx, f.project.Checkout.Head, pathsOf(turns))
	})
	var commits []*git.Commit
	questions.Go(func() { commits = f.commitsRemoving(ctx, loss) })
	return func() {
		questions.Wait()
		cancel()
		cancelGit()
		if filesErr != nil {
			return
		}
		inHead := addedBy(turns).FoundIn(files)
		for _, turn := range turns {
			if turn.added.HalfIn(inHead) {
				turn.fate = Fate{Label: InHead, isPartial: len(turn.added.Without(inHead)) > 0}
			} else if commits != nil && slices.Contains(loss.turns, turn) {
				turn.fate = turn.fateAfter(inHead, commits)
			}
		}
	}
}

// A loss is the turns of whose lines the worktree has under half.
type loss struct {
	turns []*turnChange
	// files are the worktree's, and present are the turns' lines in them.
	files   map[string][]byte
	present lines.Set
}

func (l loss) of(isWanted func(*turnChange) bool) loss {
	l.turns = lists.Keep(l.turns, isWanted)
	return l
}

func (f finder) lossInWorktree(turns []*turnChange) (l loss) {
	// A file that cannot be read counts as lost, until git says otherwise.
	l.files, _ = paths.ReadFiles(f.project.Checkout.Root, pathsOf(turns))
	l.present = addedBy(turns).FoundIn(l.files)
	l.turns = lists.Keep(turns, func(turn *turnChange) bool { return len(turn.added) > 0 && !turn.added.HalfIn(l.present) })
	return l
}

// commitsRemoving returns the commits that touched the lost lines' files since, or nil if git cannot say.
func (f finder) commitsRemoving(ctx context.Context, l loss) []*git.Commit {
	if len(l.turns) == 0 {
		return nil
	}
	oldest := slices.MinFunc(l.turns, func(a, b *turnChange) int { return a.lastEdit.Time.Compare(b.lastEdit.Time) })
	since := oldest.lastEdit.Time.Add(-blame.ClockSlack)
	lacksAFile := slices.ContainsFunc(pathsOf(l.turns), func(path string) bool { return l.files[path] == nil })
	lost := addedBy(l.turns).Without(l.present)
	// Only a commit's other files show whether a file that is gone was renamed.
	commits, err := f.project.Checkout.Repo().Removing(ctx, f.project.Checkout.Head, pathsOf(l.turns), since, lost, lacksAFile)
	if err != nil {
		return nil
	}
	return commits
}

func addedBy(turns []*turnChange) (all lines.Set) {
	for _, turn := range turns {
		all = append(all, turn.added...)
	}
	return all.Sorted()
}

func pathsOf(turns []*turnChange) (paths []string) {
	for _, turn := range turns {
		paths = append(paths, turn.paths...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
