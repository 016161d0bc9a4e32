package blame

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
)

// fateTimeout bounds the time that fates add to an answer in a long history.
const fateTimeout = 500 * time.Millisecond

// askGit asks which of the turns' lines are in HEAD, and which commits removed the others.
// It returns a function that waits for both answers and sets the fates.
func (b *Blamer) askGit(ctx context.Context, turns []*turnChange) (wait func()) {
	if len(turns) == 0 {
		return func() {}
	}
	ctx, cancelGit := timeouts.ForGit(ctx)
	ctx, cancel := context.WithTimeout(ctx, fateTimeout)
	// The worktree says which turns have lost their lines, so that both questions can be asked at once.
	loss := b.lossInWorktree(turns)
	var questions sync.WaitGroup
	var files map[string][]byte
	var filesErr error
	questions.Go(func() { files, filesErr = b.Repo().Files(ctx, b.Project.Checkout.Head, pathsOf(turns)) })
	var commits []*git.Commit
	questions.Go(func() { commits = b.commitsRemoving(ctx, loss) })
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
	lines lines.Set
	// lacksAFile is set if one of their files is gone.
	lacksAFile bool
}

// maxWorktreeFile is the largest file that is read. A larger one counts as lost, until git says otherwise.
const maxWorktreeFile = 1 << 20

func (b *Blamer) lossInWorktree(turns []*turnChange) (l loss) {
	files := map[string][]byte{}
	for _, path := range pathsOf(turns) {
		full := filepath.Join(b.Project.Checkout.Root, path)
		if info, err := os.Lstat(full); err == nil && info.Mode().IsRegular() && info.Size() <= maxWorktreeFile {
			// A file that cannot be read counts as lost.
			files[path], _ = os.ReadFile(full)
		}
	}
	present := addedBy(turns).FoundIn(files)
	for _, turn := range turns {
		if !turn.added.HalfIn(present) {
			l.turns = append(l.turns, turn)
		}
	}
	l.lines = addedBy(l.turns).Without(present)
	l.lacksAFile = slices.ContainsFunc(pathsOf(l.turns), func(path string) bool { return files[path] == nil })
	return l
}

// commitsRemoving returns the commits that touched the lost lines' files since, or nil if git cannot say.
func (b *Blamer) commitsRemoving(ctx context.Context, l loss) []*git.Commit {
	if len(l.turns) == 0 {
		return nil
	}
	oldest := slices.MinFunc(l.turns, func(a, b *turnChange) int { return a.lastEdit.Time.Compare(b.lastEdit.Time) })
	since := oldest.lastEdit.Time.Add(-ClockSlack)
	// Only a commit's other files show whether a file that is gone was renamed.
	commits, err := b.Repo().Removing(ctx, b.Project.Checkout.Head, pathsOf(l.turns), since, l.lines, l.lacksAFile)
	if err != nil {
		return nil
	}
	return commits
}

func addedBy(turns []*turnChange) (all lines.Set) {
	for _, turn := range turns {
		all = append(all, turn.added...)
	}
	return all.With(nil)
}

func pathsOf(turns []*turnChange) (paths []string) {
	for _, turn := range turns {
		paths = append(paths, turn.paths...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
