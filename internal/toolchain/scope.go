package toolchain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/shell"
)

// A purpose is what a check finds out.
type purpose int

const (
	compiling purpose = iota
	runningTests
	linting
)

// runners take the name of a task, and do not say what it runs.
var runners = []string{"make", "just", "task", "mise", "npm", "pnpm", "yarn", "bun", "gradle", "gradlew", "mvn", "tox"}

// Tasks that by their names run every test, and those that run the usual ones.
var (
	everyTest  = []string{"ci", "test:ci", "test-ci", "test:all", "test-all", "verify"}
	usualTests = []string{"test", "tests", "t", "check"}
)

func purposeOf(call shell.Call) purpose {
	name := call.Program() + " " + subcommand(call)
	if slices.Contains(interpreters, call.Program()) || slices.Contains(runners, call.Program()) {
		name = strings.Join(operands(call), " ")
	}
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	switch {
	case has("test", "jest", "mocha", "spec", "phpunit", "playwright"), isTask(call, everyTest), isTask(call, usualTests):
		return runningTests
	case has("lint", "vet", "clippy", "ruff", "mypy", "pyright"):
		return linting
	}
	return compiling
}

func isTask(call shell.Call, names []string) bool {
	return slices.Contains(runners, call.Program()) && slices.ContainsFunc(operands(call), func(task string) bool {
		return slices.Contains(names, task)
	})
}

// selectors pick some of a suite's tests.
var selectors = []string{"-run", "-k", "-t", "-short", "-skip", "--grep", "--testNamePattern", "--lf"}

func hasFlag(call shell.Call, flags ...string) bool {
	return slices.ContainsFunc(call.Args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}

// PicksTests reports whether the run chooses among tests, so that a suite's "ok" does not speak for all of them.
func (r Run) PicksTests() bool {
	return slices.ContainsFunc(r.goals, func(goal shell.Call) bool {
		namesATest := func(arg string) bool { return strings.Contains(arg, "::") || strings.HasPrefix(arg, "TEST=") }
		return hasFlag(goal, selectors...) || slices.ContainsFunc(goal.Args, namesATest)
	})
}

// Picks reports whether the run asks Go for a test by name.
func (r Run) Picks(test string) bool {
	test, _, _ = strings.Cut(test, "/")
	return slices.ContainsFunc(r.goals, func(goal shell.Call) bool {
		return slices.ContainsFunc(flagValues(goal, []string{"-run"}), func(pattern string) bool {
			matches, _ := regexp.MatchString(pattern, test)
			return matches && !strings.Contains(pattern, "/")
		})
	})
}

// variants make a tool build or run what it otherwise would not.
var variants = []string{"-tags", "-race", "--features", "--all-features", "--ignored"}

// Lacks reports whether the run calls a tool without a variant with which an earlier one called it.
func (r Run) Lacks(earlier Run) bool {
	return slices.ContainsFunc(earlier.goals, func(goal shell.Call) bool {
		same := lists.Keep(r.goals, func(call shell.Call) bool { return call.Program() == goal.Program() })
		return len(same) > 0 && slices.ContainsFunc(variants, func(flag string) bool {
			return hasFlag(goal, flag) && !slices.ContainsFunc(same, func(call shell.Call) bool { return hasFlag(call, flag) })
		})
	})
}

// IsFiltered reports whether some of the run's output may have gone elsewhere.
func (r Run) IsFiltered() bool {
	return slices.ContainsFunc(r.Calls, func(call shell.Call) bool {
		return call.Piped && call.Program() != "cat" && call.Program() != "tee"
	})
}

// Without returns the run without the goals that a later, passing one has probably met: a whole
// run for the same purpose, though under another name. Tests that pass were built, too.
func (r Run) Without(passed Run) Run {
	r.goals = lists.Without(r.goals, func(goal shell.Call) bool {
		return IsCheck(goal) && slices.ContainsFunc(passed.goals, func(met shell.Call) bool { return probablyCovers(met, goal) })
	})
	return r
}

// probablyCovers reports whether a check that passed has probably done the work of another.
func probablyCovers(passed, goal shell.Call) bool {
	isRunner := slices.Contains(runners, passed.Program())
	isGoalRunner := slices.Contains(runners, goal.Program())
	wanted := purposeOf(goal)
	if isTask(passed, everyTest) {
		return wanted != linting
	}
	if purposeOf(passed) != runningTests || wanted == linting {
		return purposeOf(passed) == wanted && isWhole(passed) && isRunner != isGoalRunner
	}
	// A special task or flag may run what the usual tests leave out.
	isSpecialTask := wanted == runningTests && isGoalRunner && !isTask(goal, usualTests)
	if isSpecialTask || hasFlag(goal, variants...) {
		return false
	}
	if isRunner {
		return isTask(passed, usualTests) && !slices.Contains(passed.Args, "--")
	}
	return isWhole(passed) && (isGoalRunner || passed.Program() == goal.Program())
}

// isWhole reports whether a check names no package, file or test.
func isWhole(call shell.Call) bool {
	if hasFlag(call, selectors...) {
		return false
	}
	namesNothing := len(operands(call)) <= 1 && !strings.Contains(subcommand(call), "/")
	return namesNothing || slices.Contains(call.Args, "./...")
}

// Key is the same for one command under any pipes, redirections and labels.
func (r Run) Key() string {
	var steps []string
	for _, call := range r.Calls {
		if call.Program() == "cd" && !strings.HasPrefix(strings.Join(call.Operands(), ""), "/") {
			steps = append(steps, call.String())
		}
	}
	for _, step := range Steps(r.Calls) {
		if IsCheck(step) {
			step.Args = lists.Without(step.Args, func(arg string) bool { return slices.Contains(verbosityFlags, arg) })
		}
		steps = append(steps, step.String()+strings.Join(Written(step), " ")+step.Input)
	}
	return strings.Join(steps, "\n")
}
