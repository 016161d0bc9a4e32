package importer

import (
	"cmp"
	"path/filepath"
	"sort"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// A place is where an event happened. Its clone is the checkout itself, unless that was a worktree which is gone.
type place struct {
	ancestry.Checkout
	clone ancestry.Checkout
}

func (l *loader) locate(dir, launchDir string) ancestry.Checkout {
	c, known := l.checkouts[[2]string{dir, launchDir}]
	if !known {
		c = workspace.LocateFrom(l.ctx, dir, launchDir)
		l.checkouts[[2]string{dir, launchDir}] = c
	}
	return c
}

// workingClone returns the working folder's checkout, if that is in git.
func (l *loader) workingClone() ancestry.Checkout {
	if c := l.locate(cmp.Or(l.Dir, "."), ""); c.GitDir != "" {
		return c
	}
	return ancestry.Checkout{}
}

// placeOf returns where the first of events happened. The others help to tell whose worktree that was.
func (t *transcriptFile) placeOf(events []capture.Event) place {
	e := events[0]
	c := t.locate(e.Dir, t.LaunchDir)
	root := e.Dir
	if workspace.IsWithin(e.Dir, t.LaunchDir) {
		root = t.LaunchDir
	}
	if before, after, ok := strings.Cut(e.Dir, "worktrees/"); ok && c.GitDir != "" && workspace.IsWithin(before, c.Root) {
		// Clients keep worktrees inside the clone, where one that is gone would pass for a folder of it.
		name, _, _ := strings.Cut(after, "/")
		root = before + "worktrees/" + name
		if !workspace.Exists(root) {
			return place{ancestry.Checkout{Root: root}, c}
		}
	}
	if c.GitDir != "" || e.Branch == "" {
		return place{c, c}
	}
	clone, known := t.clones[root]
	if !known {
		clone = t.cloneOf(root, events)
		t.clones[root] = clone
	}
	if clone.GitDir == "" {
		return place{c, c}
	}
	return place{ancestry.Checkout{Root: root}, clone}
}

// cloneOf returns the one known repository that shows signs of a worktree at root, if that is gone.
func (l *loader) cloneOf(root string, events []capture.Event) (clone ancestry.Checkout) {
	if workspace.Exists(root) {
		return clone
	}
	folders, err := ancestry.Folders(l.Index.DB())
	l.fail(err)
	most := 0
	for _, folder := range append(folders, l.Absolute(".")) {
		c := l.locate(folder, "")
		if c.GitDir == "" || c.Root == clone.Root {
			continue
		}
		if signs := l.signsOf(c, root, events); signs > most {
			most, clone = signs, c
		} else if signs == most {
			clone = ancestry.Checkout{}
		}
	}
	if most < 2 {
		return ancestry.Checkout{}
	}
	return clone
}

// signsOf weighs what says that root was a worktree of a clone. A name alone, or a common file, is not enough.
func (l *loader) signsOf(c ancestry.Checkout, root string, events []capture.Event) (signs int) {
	if git.At(c.Root).HadWorktree(root) {
		return 10
	}
	if c.HasKnown(events[0].Branch) {
		signs += 2
	}
	if strings.HasPrefix(root, c.Root) {
		signs++
	}
	hasFile := false
	for _, e := range events {
		path, isInside := strings.CutPrefix(e.Path, root+"/")
		if !isInside || !workspace.Exists(filepath.Join(c.Root, path)) {
			continue
		}
		hasFile = true
		written := lines.OfEdit(path, e.Before, e.After).Added()
		if len(written) >= 3 && written.HalfIn(capture.LinesOf(c.Root, path)) {
			return signs + 2
		}
	}
	if hasFile {
		signs++
	}
	return signs
}

// branchOf returns an event's branch by its transcript, which says only HEAD while that is detached. That is nearly
// always a rebase that stopped at a conflict, so the work stays with the branch that the checkout was last on.
func (t *transcriptFile) branchOf(e capture.Event) string {
	if e.Branch == "" {
		return ""
	}
	root := t.locate(e.Dir, t.LaunchDir).Root
	if e.Branch != "HEAD" {
		t.Branch, t.BranchRoot = e.Branch, root
	}
	if root != t.BranchRoot {
		return ""
	}
	return t.Branch
}

// branchAt returns the branch that was checked out at a time, or otherwise if git's log does not go back so far.
func (l *loader) branchAt(c ancestry.Checkout, at time.Time, otherwise string) string {
	log, known := l.headLogs[c.Root]
	if !known && c.GitDir != "" {
		log = git.At(c.Root).HeadLog(c.Branch)
		l.headLogs[c.Root] = log
	}
	next := sort.Search(len(log), func(i int) bool { return log[i].Time > at.Unix() })
	switch {
	case next == 0:
		return otherwise
	case git.IsCommitID(log[next-1].Branch):
		return ""
	}
	return log[next-1].Branch
}
