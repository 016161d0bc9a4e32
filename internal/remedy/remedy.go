// Package remedy works out what fixed a failure, from the rows that followed it.
package remedy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
)

const (
	// Reach is how many rows after a failure are searched for its fix.
	Reach = 60
	// Past these, what happened in between is other work and no longer the fix.
	maxFiles    = 6
	maxRequests = 1
	maxLength   = 400
)

// A Remedy is what was done between a failure and the run that passed.
type Remedy struct {
	Failure         index.Row
	Files, Commands []string
	// Runs are the IDs of the commands that it was worked out from.
	Runs []string
	// Rows is how many rows after the failure the passing run is.
	Rows int
}

// Find looks for a failure's fix in following, the rows of its session from its time on.
// It reports false unless the same command passed, after something was changed.
func Find(failure index.Row, following []index.Row) (Remedy, bool) {
	r := Remedy{Failure: failure}
	open, requests := toolchain.NewRun(failure.Command), 0
	if open.IsIncidental() {
		return r, false
	}
	start := slices.IndexFunc(following, func(row index.Row) bool { return row.ID == failure.ID })
	for i, row := range following[start+1:] {
		switch {
		case row.Kind == index.Prompt:
			requests++
		case row.Kind == index.Edit && !slices.Contains(r.Files, row.Path):
			r.Files = append(r.Files, row.Path)
		case row.Kind == index.Command && row.Command != "" && row.Status == "":
			run := toolchain.NewRun(row.Command)
			if !run.IsReadOnly {
				r.Runs = append(r.Runs, row.ID)
			}
			if row.ExitCode != nil {
				open = open.After(run)
			}
			if open.Done() {
				if run.Prepares(toolchain.NewRun(failure.Command)) {
					r.Commands = append(r.Commands, row.Command)
				}
				r.Rows = i + 1
				return r, len(r.Files)+len(r.Commands) > 0 && len(r.Files) <= maxFiles && requests <= maxRequests
			}
			if !run.IsReadOnly && !run.IsCheck && !slices.Contains(r.Commands, row.Command) {
				r.Commands = append(r.Commands, row.Command)
			}
		}
	}
	return r, false
}

// Describe formats the remedy for the agent, in at most 400 characters.
func (r Remedy) Describe(now time.Time) string {
	whose := "an earlier session"
	if r.Failure.Author != "" {
		whose += " by " + markdown.Code(plain.Cut(plain.Line(r.Failure.Author), 40))
	}
	opening := "Seen before: " + whose + " hit this error " + plain.Age(r.Failure.Time, now) + ". Its command passed after "
	closing := fmt.Sprintf(". Details: backtrail show %s --around %d", plain.Cut(r.Failure.ID, 32), r.Rows)
	for shown := 3; ; shown-- {
		if text := opening + r.steps(shown) + closing; plain.Units(text) <= maxLength || shown == 1 {
			return text
		}
	}
}

// Steps says what was done, such as "edits to `a.go` and running `make gen`".
func (r Remedy) Steps() string { return r.steps(3) }

func (r Remedy) steps(shown int) string {
	var done []string
	if len(r.Files) > 0 {
		done = append(done, "edits to "+list(r.Files, shown))
	}
	if len(r.Commands) > 0 {
		done = append(done, "running "+list(r.Commands, shown))
	}
	return strings.Join(done, " and ")
}

func list(entries []string, shown int) string {
	var quoted []string
	for _, entry := range entries[:min(len(entries), shown)] {
		quoted = append(quoted, "`"+plain.Cut(strings.ReplaceAll(plain.Line(entry), "`", "'"), 90)+"`")
	}
	if len(entries) > shown {
		quoted = append(quoted, fmt.Sprintf("%d more", len(entries)-shown))
	}
	return strings.Join(quoted, ", ")
}
