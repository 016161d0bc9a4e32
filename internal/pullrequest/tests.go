package pullrequest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/shell"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
)

// A testRun is a command, with those of its calls that tested the pull request's code.
type testRun struct {
	index.Row
	turn  *turn
	tests []shell.Call
}

// findLastTest returns a run with no turn if there was none, or if a later one may be among the commands pruned until a time.
func (k *work) findLastTest(r *Report, pruned time.Time) (last testRun) {
	for _, t := range k.turns {
		for _, run := range runsIn(t, cmp.Or(k.branch, t.branch())) {
			if !run.Time.Before(last.Time) {
				last = run
			}
		}
	}
	r.TestsPruned = last.Time.Before(pruned) && len(k.turns) > 0 && k.turns[0].began().Before(pruned)
	if last.turn == nil || r.TestsPruned {
		return testRun{}
	}
	var written, tested lines.Set
	for _, t := range k.turns {
		written = written.With(t.written)
		for _, edit := range t.edits {
			if !edit.Time.After(last.Time) {
				tested = tested.Then(conversation.ChangeOf(edit))
			} else if !slices.Contains(r.EditedAfterTest, edit.Path) {
				r.EditedAfterTest = append(r.EditedAfterTest, edit.Path)
			}
		}
	}
	r.LastTest = &Test{
		Command: last.describe(func(call shell.Call) string { return shell.Join(call.Args...) }), Passed: last.outcome(), Time: last.Time,
		LinesLacking: len(tested.Added().Without(k.changed).Without(k.atTip)),
	}
	for _, c := range k.commits {
		if c.AuthorTime.After(last.Time) && len(c.added) > 0 && c.added.Shared(written) == 0 {
			r.UntracedAfterTest++
		}
	}
	return last
}

// runsIn leaves out the runs on other code: in another folder, on another branch, or while the work was stashed.
func runsIn(t *turn, branch string) (runs []testRun) {
	isStashed, isSwitched := false, false
	for _, row := range t.Rows {
		run, isOutside := testRun{Row: row, turn: t}, false
		for _, call := range shell.Parse(row.Command) {
			words := append(call.Operands(), "", "")
			switch isGit := call.Program() == "git"; {
			case call.Program() == "cd":
				isOutside = paths.IsAbs(words[0]) && !paths.IsWithin(words[0], row.Worktree) || strings.HasPrefix(words[0], "~") ||
					strings.HasPrefix(words[0], "../") && len(words[0]) > len("../")
			case isGit && words[0] == "stash" && !lists.IsOneOf(words[1], "list", "show", "drop"):
				isStashed = !lists.IsOneOf(words[1], "pop", "apply")
			case isGit && lists.IsOneOf(words[0], "switch", "checkout") && !slices.Contains(call.Args, "--") &&
				!strings.Contains(words[1], "."):
				isSwitched = words[1] != branch && (words[1] != "" || !isSwitched)
			case toolchain.IsTest(call) && !isOutside && !isStashed && !isSwitched && (row.Branch == branch || row.Branch == t.branch()):
				run.tests = append(run.tests, call)
			}
		}
		if len(run.tests) > 0 {
			runs = append(runs, run)
		}
	}
	return runs
}

func (run testRun) describe(word func(shell.Call) string) string {
	var calls []string
	for _, call := range run.tests {
		calls = append(calls, word(call))
	}
	return strings.Join(slices.Compact(calls), " && ")
}

func (run testRun) outcome() *bool {
	if run.Status != "" || run.Kind != index.Failure && run.ExitCode == nil {
		return nil
	}
	switch toolchain.JudgeTests(shell.Parse(run.Command), run.Kind == index.Failure, run.Output()) {
	case toolchain.Passed:
		return new(true)
	case toolchain.Failed:
		return new(false)
	}
	return nil
}
