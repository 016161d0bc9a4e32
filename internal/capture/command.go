package capture

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/shell"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
)

// maxTouched bounds the edit rows of one command.
const maxTouched = 20

// commandRows returns a command's row, and an edit for each file that it changed.
func commandRows(e Event, c ancestry.Checkout, row index.Row) []index.Row {
	row.Command = strings.TrimSpace(e.Command)
	calls := shell.Parse(row.Command)
	if row.Command == "" || isEcho(calls) {
		return nil
	}
	if row.Status == index.Background {
		// The event that reports its end names it by one of these.
		row.Ref = cmp.Or(row.Ref, e.Call)
	}
	row = judged(e, row, calls)
	rows := []index.Row{keyed(row, e)}
	if e.Failed || e.Status != "" {
		// Only what came before a check is sure to have run.
		calls = calls[:max(slices.IndexFunc(calls, toolchain.IsCheck), 0)]
	}
	for _, path := range touched(e, c, calls) {
		edit := index.Row{
			Kind: index.Edit, Path: path, Text: path + "\n" + index.ChangedByCommand,
			Time: row.Time, Client: row.Client, Session: row.Session, Agent: row.Agent, Worktree: row.Worktree, Branch: row.Branch,
		}
		if rows[0].ID != "" {
			edit.ID = index.Key(rows[0].ID, path)
		}
		rows = append(rows, edit)
	}
	return rows
}

// judged gives a command's row its output, and its kind by how it really ended.
func judged(e Event, row index.Row, calls []shell.Call) index.Row {
	output, hasEnd := outputOf(e)
	output = e.Secrets.Hide(strings.TrimSpace(plain.Text(output)))
	row.ExitCode, row.DurationMS = e.ExitCode, e.Duration.Milliseconds()
	outcome := toolchain.Unknown
	switch {
	case e.ExitCode != nil:
		outcome = toolchain.Judge(calls, *e.ExitCode, output)
	case e.Failed, slices.ContainsFunc(calls, toolchain.IsCheck) && excerpt.ShowsFailure(output):
		outcome = toolchain.Failed
	}
	if outcome == toolchain.Passed && !hasEnd && toolchain.HidesExitCode(calls) {
		outcome = toolchain.Unknown
	}
	if slices.ContainsFunc(calls, printsHistory) || strings.Contains(row.Command, "$(backtrail ") {
		output = ""
	}
	row.Text = row.Command + "\n" + output
	switch {
	case e.Status != "":
	case outcome == toolchain.Interrupted:
		row.Status = index.Interrupted
	case outcome == toolchain.Unknown:
		row.ExitCode = nil
	case outcome == toolchain.Failed:
		row.Kind = index.Failure
		row = row.Clean()
		if signature := excerpt.Signature(row.Output()); signature != "" {
			row.Digest = index.Key(signature)
		}
	}
	return row
}

func isBacktrail(call shell.Call) bool { return call.Program() == "backtrail" }

func printsHistory(call shell.Call) bool {
	return isBacktrail(call) && (slices.Index(call.Operands(), "note") != 0 || slices.Contains(call.Args, "--list"))
}

// isEcho reports whether a command line only uses backtrail, or wraps a proxy run that records itself.
func isEcho(calls []shell.Call) bool {
	steps := toolchain.Steps(calls)
	return len(steps) > 0 && !slices.ContainsFunc(steps, func(call shell.Call) bool { return !isBacktrail(call) }) ||
		slices.ContainsFunc(calls, func(call shell.Call) bool { return isBacktrail(call) && slices.Index(call.Operands(), "proxy") == 0 })
}

// touched returns the files inside the worktree that a command line changed.
func touched(e Event, c ancestry.Checkout, calls []shell.Call) (files []string) {
	add := func(dir, file string) {
		path := c.Relative(absolute(dir, file))
		if filepath.IsLocal(path) && !paths.IsInGitFolder(path) && !slices.Contains(files, path) && len(files) < maxTouched {
			files = append(files, path)
		}
	}
	dir := e.Dir
	for _, call := range calls {
		if call.Program() == "cd" {
			target := strings.Join(call.Operands(), "")
			if target == "" || strings.ContainsAny(target, "$~`") {
				return files
			}
			// The event's folder is the one after the command, which may have made this very move.
			if !strings.HasSuffix(dir, "/"+paths.Clean(target)) {
				dir = absolute(dir, target)
			}
		}
		for _, file := range toolchain.Written(call) {
			add(dir, file)
		}
	}
	for _, file := range e.Touched {
		add(e.Dir, file)
	}
	return files
}
