package importer

import (
	"context"
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A locator finds the checkout and the branch of a past event. It asks the disk about each folder once.
type locator struct {
	w         *workspace.Workspace
	checkouts map[workspace.Config]ancestry.Checkout
	// clones are by the root of a worktree that is gone, and headLogs by a checkout's root.
	clones   map[string]ancestry.Checkout
	headLogs map[string][]git.Move
}

func newLocator(w *workspace.Workspace) *locator {
	return &locator{w, map[workspace.Config]ancestry.Checkout{}, map[string]ancestry.Checkout{}, map[string][]git.Move{}}
}

// checkout returns the one that a hook would have found in a folder.
func (l *locator) checkout(ctx context.Context, dir, launchDir string) ancestry.Checkout {
	config := workspace.Config{Dir: dir, LaunchDir: launchDir}
	if _, isKnown := l.checkouts[config]; !isKnown {
		l.checkouts[config] = config.Locate(ctx)
	}
	return l.checkouts[config]
}

// workingClone returns the working folder's checkout, if that is in git.
func (l *locator) workingClone(ctx context.Context) ancestry.Checkout {
	if c := l.checkout(ctx, l.w.Dir, ""); c.GitDir != "" {
		return c
	}
	return ancestry.Checkout{}
}

// A location is where an event happened. Its clone is the checkout itself, unless that was a worktree which is gone.
type location struct{ checkout, clone ancestry.Checkout }

// locationOf returns where the first of some events happened. The others help to find the clone of a worktree that is gone.
func (l *locator) locationOf(ctx context.Context, events []capture.Event, launchDir string) (location, error) {
	e := events[0]
	c := l.checkout(ctx, e.Dir, launchDir)
	if c.GitDir != "" {
		if root := vanishedWorktreeIn(c.Root, e.Dir); root != "" {
			return location{ancestry.Checkout{Root: root}, c}, nil
		}
	}
	// An event with a branch was in git, even if its folder is not now.
	if c.GitDir != "" || e.Branch == "" || paths.IsFromWindows(e.Dir) {
		return location{c, c}, nil
	}
	root := e.Dir
	if paths.IsWithin(e.Dir, launchDir) {
		root = launchDir
	}
	if _, isKnown := l.clones[root]; !isKnown {
		clone, err := l.findClone(ctx, root, events)
		if err != nil {
			return location{}, err
		}
		l.clones[root] = clone
	}
	if l.clones[root].GitDir == "" {
		return location{c, c}, nil
	}
	return location{ancestry.Checkout{Root: root}, l.clones[root]}, nil
}

// vanishedWorktreeIn returns the root of the worktree that a folder was in, or "".
// Clients keep worktrees inside the clone, where one that is gone would pass for a folder of it.
func vanishedWorktreeIn(clone, dir string) string {
	before, after, found := strings.Cut(dir, "worktrees/")
	name, _, _ := strings.Cut(after, "/")
	if root := before + "worktrees/" + name; found && paths.IsWithin(before, clone) && !paths.Exists(root) {
		return root
	}
	return ""
}

// findClone returns the one known repository that the vanished folder at root was most likely a worktree of, or none.
func (l *locator) findClone(ctx context.Context, root string, events []capture.Event) (clone ancestry.Checkout, err error) {
	if paths.Exists(root) {
		return clone, nil
	}
	folders, err := ancestry.Folders(l.w.Index.DB())
	if err != nil {
		return clone, fmt.Errorf("list the known repositories: %w", err)
	}
	best := 0
	for _, folder := range append(folders, l.w.Absolute(".")) {
		c := l.checkout(ctx, folder, "")
		if c.GitDir == "" || c.Root == clone.Root {
			continue
		}
		score := evidenceFor(c, root, events).score()
		if score > best {
			best, clone = score, c
		} else if score == best {
			clone = ancestry.Checkout{}
		}
	}
	if best < minEvidence {
		return ancestry.Checkout{}, nil
	}
	return clone, nil
}

// evidence is what suggests that a folder was a worktree of a clone.
type evidence struct {
	// isListed is set if git still lists it. hasBranch is set if the clone knows the session's branch.
	isListed, hasBranch bool
	// hasName is set if its path begins with the clone's.
	hasName bool
	// hasFile is set if the clone has a file that the session touched, and hasLines if that has what the session wrote.
	hasFile, hasLines bool
}

// minEvidence is more than a name alone, or a common file alone, scores.
const minEvidence = 2

func (e evidence) score() (score int) {
	if e.isListed {
		return 10
	}
	if e.hasBranch {
		score += 2
	}
	for _, isSet := range []bool{e.hasName, e.hasFile, e.hasLines} {
		if isSet {
			score++
		}
	}
	return score
}

func evidenceFor(c ancestry.Checkout, root string, events []capture.Event) evidence {
	const minLines = 3
	found := evidence{
		isListed: git.At(c.Root).HadWorktree(root), hasBranch: c.HasKnown(events[0].Branch), hasName: strings.HasPrefix(root, c.Root),
	}
	for _, e := range events {
		path, isInside := strings.CutPrefix(e.Path, root+"/")
		if !isInside || !paths.Exists(paths.Join(c.Root, path)) {
			continue
		}
		found.hasFile = true
		written := lines.OfEdit(path, e.Before, e.After).Added()
		if len(written) >= minLines && written.HalfIn(capture.LinesOf(c.Root, path)) {
			found.hasLines = true
			break
		}
	}
	return found
}

// branchAt returns the branch that was checked out at a time, or fallback if git's log of HEAD does not go back so far.
func (l *locator) branchAt(c ancestry.Checkout, at time.Time, fallback string) string {
	log, isKnown := l.headLogs[c.Root]
	if !isKnown && c.GitDir != "" {
		log = git.At(c.Root).HeadLog(c.Branch)
		l.headLogs[c.Root] = log
	}
	next := sort.Search(len(log), func(i int) bool { return log[i].Time > at.Unix() })
	switch {
	case next == 0:
		return fallback
	case git.IsCommitID(log[next-1].Branch):
		// HEAD was detached.
		return ""
	}
	return log[next-1].Branch
}
