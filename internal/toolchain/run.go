package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// A Run is a command line reduced to what it sets out to do, so that two runs
// compare equal whatever their changes of folder, redirections and pipes.
type Run struct {
	// IsCheck is set when it builds, tests or lints. Its goals are then only those steps.
	IsCheck    bool
	IsReadOnly bool
	Calls      []shell.Call

	goals []shell.Call
}

// verbosityFlags change how much a check prints, not what it checks.
var verbosityFlags = []string{"-v", "-vv", "-q", "--verbose", "--quiet", "--silent", "-count=1", "--no-color"}

// NewRun reads a command line.
func NewRun(command string) Run {
	calls := shell.Parse(command)
	run := Run{IsCheck: slices.ContainsFunc(calls, IsCheck), IsReadOnly: IsReadOnly(calls), Calls: calls}
	for _, step := range Steps(calls) {
		if IsCheck(step) {
			step = tool(step)
			step.Args = lists.Without(step.Args, func(arg string) bool { return slices.Contains(verbosityFlags, arg) })
			// "npm run test" is "npm test".
			if len(step.Args) > 2 && step.Args[1] == "run" && lists.IsOneOf(step.Program(), "npm", "pnpm", "yarn", "mise") {
				step.Args = slices.Delete(step.Args, 1, 2)
			}
		} else if run.IsCheck {
			continue
		}
		run.goals = append(run.goals, step)
	}
	// A formatter in front of a check is rarely what failed, and rarely run again with it.
	if checks := lists.Without(run.goals, formats); len(checks) > 0 {
		run.goals = checks
	}
	return run
}

func formats(call shell.Call) bool { return subcommand(call) == "fmt" || subcommand(call) == "format" }

// Done reports whether every goal has been met; see [Run.After].
func (r Run) Done() bool { return len(r.goals) == 0 }

// After returns the run without the goals that a later, passing run has met.
func (r Run) After(passed Run) Run {
	r.goals = lists.Without(r.goals, func(goal shell.Call) bool {
		return slices.ContainsFunc(passed.goals, func(met shell.Call) bool { return covers(met, goal) })
	})
	return r
}

// Repeats reports whether the run tries again all that an earlier one still had to do.
func (r Run) Repeats(earlier Run) bool {
	return !slices.ContainsFunc(earlier.goals, func(goal shell.Call) bool {
		return !slices.ContainsFunc(r.goals, func(tried shell.Call) bool { return slices.Equal(tried.Args, goal.Args) })
	})
}

// IsIncidental reports whether the run only reads, or only calls git or gh. Such a step is
// rarely run again in the same words, so its failure soon says nothing.
func (r Run) IsIncidental() bool {
	return r.IsReadOnly || !slices.ContainsFunc(r.goals, func(goal shell.Call) bool {
		return goal.Program() != "git" && goal.Program() != "gh" && !IsReadOnly([]shell.Call{goal})
	})
}

// suites run everything when they are given no operand beyond these words.
var suites = [][]string{
	{"pytest"}, {"unittest"}, {"jest"}, {"vitest", "run"}, {"cargo", "test"}, {"cargo", "build"},
	{"npm", "test"}, {"pnpm", "test"}, {"yarn", "test"}, {"bun", "test"},
}

// covers reports whether met passing means that goal would pass: it is the same call, or a wider one.
func covers(met, goal shell.Call) bool {
	switch {
	case slices.Equal(met.Args, goal.Args):
		return true
	case met.Program() != goal.Program():
		return false
	case met.Program() == "git":
		// A commit ends a merge that stopped at a conflict.
		return subcommand(met) == subcommand(goal) || subcommand(met) == "commit" && subcommand(goal) == "merge"
	case met.Program() == "go":
		return goCovers(met, goal)
	}
	// A flag such as --features or --ignored may run what the whole suite does not.
	narrows := !slices.ContainsFunc(goal.Args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && !lists.IsOneOf(arg, "-k", "-x", "-t", "--")
	})
	return narrows && slices.ContainsFunc(suites, func(suite []string) bool {
		return slices.Equal(met.Args, suite) && len(goal.Args) > len(suite) && slices.Equal(goal.Args[:len(suite)], suite)
	})
}

func goCovers(met, goal shell.Call) bool {
	wide, narrow := operands(met), operands(goal)
	if len(wide) < 2 || len(narrow) < 2 || !IsCheck(goal) || wide[0] != narrow[0] && (narrow[0] != "build" || !IsCheck(met)) {
		return false
	}
	tags, run := []string{"-tags"}, []string{"-run"}
	if !slices.Equal(flagValues(met, tags), flagValues(goal, tags)) ||
		slices.Contains(goal.Args, "-race") && !slices.Contains(met.Args, "-race") || slices.Contains(met.Args, "-short") ||
		flagValues(met, run) != nil && !slices.Equal(flagValues(met, run), flagValues(goal, run)) {
		return false
	}
	return !slices.ContainsFunc(narrow[1:], func(pkg string) bool {
		return !slices.ContainsFunc(wide[1:], func(pattern string) bool {
			tree, isTree := strings.CutSuffix(path.Clean(pattern), "...")
			return path.Clean(pattern) == path.Clean(pkg) || isTree && strings.HasPrefix(path.Clean(pkg)+"/", tree)
		})
	})
}

// Prepares reports whether the run does something besides checks that an earlier run did not, as in "go mod tidy && go test".
func (r Run) Prepares(earlier Run) bool {
	return slices.ContainsFunc(Steps(r.Calls), func(step shell.Call) bool {
		return !IsCheck(step) && !IsReadOnly([]shell.Call{step}) &&
			!slices.ContainsFunc(earlier.Calls, func(call shell.Call) bool { return slices.Equal(call.Args, step.Args) })
	})
}
