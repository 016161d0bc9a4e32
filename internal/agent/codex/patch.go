package codex

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

type changes map[string]struct {
	Type    string `json:"type"`
	Content string `json:"content"`
	Diff    string `json:"unified_diff"`
	MovedTo string `json:"move_path"`
}

func (c changes) events(e capture.Event) (events []capture.Event) {
	for _, path := range slices.Sorted(maps.Keys(c)) {
		change := c[path]
		before, after := agent.SplitDiff(change.Diff)
		switch change.Type {
		case "add":
			after = change.Content
		case "delete":
			before = change.Content
		}
		events = append(events, agent.EditedOneOf(e, cmp.Or(change.MovedTo, path), before, after))
	}
	return events
}

const (
	patchBegin = "*** Begin Patch"
	patchEnd   = "*** End Patch"
	// patchApplied begins the tool's list of the files that it changed.
	patchApplied = "Success. Updated the following files:"
)

// patchesInShell returns the edits of the patches that a command gave to apply_patch, as far as its output confirms them.
// isAll is set if the command does nothing else.
func patchesInShell(command capture.Event) (edits []capture.Event, isAll bool) {
	_, applied, isApplied := strings.Cut(command.Text, patchApplied)
	if !isApplied {
		return nil, false
	}
	// The shell parser gets the script without the patches, which may be long.
	var script strings.Builder
	var patches []string
	for rest := command.Command; rest != ""; {
		before, after, hasPatch := strings.Cut(rest, patchBegin)
		script.WriteString(before)
		var patch string
		if patch, rest, _ = strings.Cut(after, "\n"+patchEnd); hasPatch {
			patches = append(patches, patch)
			script.WriteString(patchBegin)
		}
	}
	e := command
	e.Command, e.ExitCode, e.Failed, e.Status = "", nil, false, ""
	e.PartOf, isAll = command.Call, true
	for _, call := range shell.Parse(script.String()) {
		switch {
		case call.Program() == "cd" && len(call.Args) == 2:
			e.Dir = agent.Within(e.Dir, call.Args[1])
		case lists.IsOneOf(call.Program(), "apply_patch", "applypatch") && len(patches) > 0:
			edits = append(edits, agent.Patched(e, patches[0])...)
			patches = patches[1:]
		default:
			isAll = false
		}
	}
	edits = lists.Keep(edits, func(edit capture.Event) bool {
		return strings.Contains(applied, filepath.Base(paths.FromWindows(edit.Path)))
	})
	return edits, isAll && len(edits) > 0
}

// withPatches returns a command with the edits of its patches, or only those if it did nothing else.
func withPatches(command capture.Event) []capture.Event {
	edits, isAll := patchesInShell(command)
	if isAll {
		return edits
	}
	return append(edits, command)
}
