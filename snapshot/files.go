package snapshot

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

const (
	maxEdited = 60
	maxRead   = 25
	maxDirty  = 20
	// keptEdits is how many edited files may use the section's floor.
	keptEdits = 10
	maxPath   = 200
)

// pathsOf returns the distinct files of rows of one kind, newest first.
func pathsOf(rows []index.Row, kind index.Kind) (files []string) {
	seen := map[string]bool{"": true}
	for _, row := range slices.Backward(rows) {
		if row.Kind == kind && !seen[row.Path] {
			seen[row.Path], files = true, append(files, row.Path)
		}
	}
	return files
}

// fromHere words the paths of files in other checkouts as seen from the one at root.
func fromHere(rows []index.Row, root string) []index.Row {
	rows = slices.Clone(rows)
	// Where the session itself has stood, it has moved on from, and its files have come along.
	visited := map[string]bool{root: true, "": true}
	for _, row := range rows {
		visited[row.Worktree] = visited[row.Worktree] || row.Path == ""
	}
	for i, row := range rows {
		if !visited[row.Worktree] && filepath.IsLocal(row.Path) {
			rows[i].Path = strings.TrimPrefix(paths.Join(row.Worktree, row.Path), root+"/")
		}
	}
	return rows
}

// undone returns the files in which none of the session's edits is left.
func (w *writer) undone() (files []string) {
	if w.IsUndone == nil {
		return nil
	}
	for _, file := range first(pathsOf(w.Rows, index.Edit), maxEdited) {
		if w.IsUndone(lists.Keep(w.Rows, func(row index.Row) bool { return row.Kind == index.Edit && row.Path == file })) {
			files = append(files, file)
		}
	}
	return files
}

const goneLabel = "Edited, but the file is gone"

func (w *writer) isGone(file string) bool { return w.IsGone != nil && w.IsGone(file) }

func (w *writer) files(undone []string) section {
	out := section{title: "Files, newest first", floor: 30, share: 30}
	edited := pathsOf(w.Rows, index.Edit)
	read := without(pathsOf(w.Rows, index.Read), edited)
	for i, file := range first(edited, maxEdited) {
		it := item{forms: []string{code(file, maxPath)}, group: "Edited", spare: i >= keptEdits}
		if w.isGone(file) {
			it.place, it.group = 2, goneLabel
		} else if slices.Contains(undone, file) {
			it.place, it.group = 1, "Edited, but the edits are no longer there"
		}
		out.items = append(out.items, it)
	}
	for _, file := range first(read, maxRead) {
		out.items = append(out.items, item{forms: []string{code(file, maxPath)}, place: 3, group: "Read", spare: true})
	}
	out.omitted = len(edited) + len(read) - len(out.items)
	return out
}

func (w *writer) workingTree() section {
	out := section{title: "Working tree", floor: 8, share: 10}
	tree := w.Tree
	place := func(branch, head string) string {
		switch {
		case head == "":
			return "branch " + code(branch, maxPath)
		case branch == "":
			return "detached HEAD at " + code(head[:min(len(head), 7)], 7)
		}
		return "branch " + code(branch, maxPath) + " at " + code(head[:min(len(head), 7)], 7)
	}
	last := w.Rows[len(w.Rows)-1]
	where := code(cmp.Or(tree.Root, last.Worktree), maxPath)
	switch {
	case tree.Live:
		line := "On " + place(tree.Branch, tree.Head) + " in " + where
		if tree.Clean {
			line += ", nothing uncommitted"
		}
		out.add(0, line)
	case last.Branch != "":
		out.add(0, "Last recorded on "+place(last.Branch, "")+" in "+where)
	case tree.Root != "":
		out.add(0, "In "+where)
	}
	if tree.Operation != "" {
		out.add(1, "In progress: "+code(tree.Operation, 20))
	}
	head, _, _ := strings.Cut(w.Stored.Stamp, "+")
	if tree.Live && head != "" && (head != tree.Head || w.Stored.Branch != tree.Branch) {
		out.add(2, "Moved since the snapshot "+plain.Age(w.Stored.Time, w.Now)+", which was on "+place(w.Stored.Branch, head))
	} else if tree.Live && last.Branch != "" && last.Branch != tree.Branch {
		out.add(2, "The session was last recorded on "+place(last.Branch, ""))
	}
	for _, other := range first(w.Overlaps, 3) {
		out.add(4, "Unmerged work on "+code(other.Branch, 80)+", in another worktree, also changes "+someOf(other.Files, 5))
	}
	for _, entry := range first(tree.Dirty, maxDirty) {
		out.items = append(out.items, item{forms: []string{code(entry, maxPath)}, place: 3, group: "Uncommitted"})
	}
	out.omitted = max(len(tree.Dirty)-maxDirty, 0)
	return out
}
