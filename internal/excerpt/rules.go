package excerpt

import (
	"regexp"
	"strings"
	"sync"
)

// A weight says how much a line reveals about a failure.
type weight int

const (
	ordinary weight = iota
	hint            // it holds a word such as "error", which proves nothing
	verdict         // the run failed, but it does not say why
	subject         // which test or file failed
	cause           // what went wrong
)

// A rule recognises one kind of line that a tool prints when it fails.
type rule struct {
	tool   string
	weight weight
	// The pattern is compiled and run only on a line that holds the keyword.
	keyword, pattern string
	// follow is how many of the next lines belong to this one.
	follow int
	// Passing runs also print lines that a loose rule matches.
	loose bool

	once     sync.Once
	compiled *regexp.Regexp
}

// rules are tried in order on each line, without its indentation. To support a
// new tool, add its lines here and a sample to the test.
var rules = []rule{
	{tool: "go", weight: subject, keyword: "--- FAIL", pattern: `^--- FAIL: `},
	{tool: "go", weight: cause, keyword: "panic: ", pattern: `^panic: `},
	{tool: "go", weight: cause, keyword: "fatal error: ", pattern: `^fatal error: `},
	{tool: "go", weight: cause, keyword: "DATA RACE", pattern: `^WARNING: DATA RACE`},
	{tool: "go", weight: cause, keyword: ".go:", pattern: `^(vet: )?\S+\.go:\d+:\d+: `},
	{tool: "go", weight: cause, keyword: "_test.go:", pattern: `^\S+_test\.go:\d+: `, loose: true},
	{tool: "go", weight: verdict, keyword: "FAIL", pattern: `^FAIL(\t|$)`},
	{tool: "go", weight: cause, keyword: "go: ", pattern: `^go: (updates to go.mod needed|cannot |.*: (invalid|unknown|no matching) )`},
	{tool: "pip", weight: cause, keyword: "ERROR: ", pattern: `^ERROR: (Could not|No matching|Failed)`},
	{tool: "golangci-lint", weight: verdict, keyword: " issues:", pattern: `^[1-9]\d* issues:$`},
	{tool: "cargo", weight: verdict, keyword: "error: ", pattern: `^error: (could not compile|test failed|aborting due)`},
	{tool: "cargo", weight: cause, keyword: "error[", pattern: `^error\[E\d+\]`, follow: 1},
	{tool: "cargo", weight: cause, keyword: "panicked at", pattern: `^thread .* panicked at`, follow: 3},
	{tool: "cargo", weight: subject, keyword: "... FAILED", pattern: `^test \S+ \.\.\. FAILED`},
	{tool: "cargo", weight: verdict, keyword: "result: FAILED", pattern: `^test result: FAILED`},
	{tool: "pytest", weight: cause, keyword: "E  ", pattern: `^E {2,}\S`},
	{tool: "pytest", weight: subject, keyword: ".py", pattern: `^(FAILED|ERROR) \S+\.py|^\S+\.py:\d+: \w+(Error|Exception)$`},
	{tool: "pytest", weight: verdict, keyword: " in ", pattern: `^=* ?(\d+ \w+, )*[1-9]\d* (failed|errors?)\b.* in [\d.]+s`},
	{tool: "unittest", weight: subject, keyword: ": test", pattern: `^(FAIL|ERROR): test`},
	{tool: "unittest", weight: verdict, keyword: "FAILED (", pattern: `^FAILED \((failures|errors)=`},
	{tool: "python", weight: verdict, keyword: "Traceback (", pattern: `^Traceback \(most recent`, loose: true},
	{tool: "python", weight: verdict, keyword: `File "`, pattern: `^File ".*", line \d+`, loose: true},
	{tool: "jest", weight: subject, keyword: "● ", pattern: `^● .*( › |failed to run)`, follow: 1},
	{tool: "jest", weight: subject, keyword: "● ", pattern: `^● `, follow: 1, loose: true},
	{tool: "jest", weight: cause, keyword: "Expected", pattern: `^Expected( \w+)*: `, loose: true},
	{tool: "jest", weight: cause, keyword: "Received", pattern: `^Received( \w+)*: `, loose: true},
	{tool: "jest, vitest", weight: subject, keyword: "FAIL ", pattern: `^FAIL +\S+\.\w+`},
	{tool: "jest, vitest", weight: verdict, keyword: " failed", pattern: `^(Tests?|Test Suites|Test Files):? +[1-9]\d* failed`},
	{tool: "vite", weight: cause, keyword: "error during build", pattern: `^error during build`, follow: 1},
	{tool: "bun, node", weight: verdict, keyword: "fail", pattern: `^([1-9]\d* fail|[#ℹ] fail [1-9]\d*)$`},
	{tool: "mocha", weight: verdict, keyword: " failing", pattern: `^[1-9]\d* failing`},
	{tool: "tsc", weight: cause, keyword: "error TS", pattern: `error TS\d+: `},
	{tool: "tsc, mypy, ruff", weight: verdict, keyword: "Found ", pattern: `^Found [1-9]\d* errors?( in |\.$)`},
	{tool: "eslint", weight: cause, keyword: " error ", pattern: `^\d+:\d+ +error +`},
	{tool: "eslint", weight: verdict, keyword: " problem", pattern: `^✖ \d+ problems? \([1-9]`},
	{tool: "gcc", weight: cause, keyword: "error: ", pattern: `^\S+:\d+(:\d+)?: (fatal )?error: `},
	{tool: "gcc", weight: cause, keyword: "undefined reference", pattern: `undefined reference to `},
	{tool: "gcc", weight: verdict, keyword: "ld returned", pattern: `ld returned \d+ exit status`},
	{tool: "make", weight: cause, keyword: "*** ", pattern: `\*\*\* .*Stop\.$`},
	{tool: "make", weight: verdict, keyword: "*** ", pattern: `^g?make(\[\d+\])?: \*\*\* `},
	{tool: "npm", weight: verdict, keyword: "npm ", pattern: `^npm (ERR!|error) `},
	{tool: "pnpm", weight: verdict, keyword: "ELIFECYCLE", pattern: `ELIFECYCLE`},
	{tool: "mise", weight: verdict, keyword: "ERROR task failed", pattern: `ERROR task failed`},
	{tool: "gradle, maven", weight: verdict, keyword: "BUILD FAIL", pattern: `BUILD FAIL(ED|URE)`},
	{tool: "git", weight: cause, keyword: "CONFLICT (", pattern: `^CONFLICT \(`},
	{tool: "any", weight: cause, keyword: "Error", pattern: `^[\w.]*Error( \[\w+\])?:\s+\S`, loose: true},
	{tool: "any", weight: cause, keyword: "Exception", pattern: `^[\w.]*Exception: \S`, loose: true},
	{tool: "any", weight: cause, keyword: "error: ", pattern: `^error: `, loose: true},
	{tool: "any", weight: cause, keyword: "fatal: ", pattern: `^fatal: `, loose: true},
	{tool: "any", weight: cause, keyword: "command not found", pattern: `command not found`},
}

var hints = []string{
	"error", "fail", "fatal", "cannot", "can't", "could not", "unable to", "not found", "no such", "denied",
	"refused", "invalid", "exception", "timed out", "missing", "unknown", "rejected", "segmentation",
}

func match(line string) *rule {
	for i := range rules {
		r := &rules[i]
		if !strings.Contains(line, r.keyword) {
			continue
		}
		r.once.Do(func() { r.compiled = regexp.MustCompile(r.pattern) })
		if r.compiled.MatchString(line) {
			return r
		}
	}
	return nil
}
