package excerpt

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Results are what a run's output says of the tests in it, by name.
// A suite is what a tool reports on as a whole: a Go package, or a file of tests.
type Results struct{ FailedTests, PassedTests, FailedSuites, PassedSuites []string }

// verdictLines each capture one name. A line is tried only if it holds the keyword.
var verdictLines = sync.OnceValue(func() []verdictLine {
	line := func(keyword, pattern string, isSuite, isPass bool) verdictLine {
		return verdictLine{keyword, regexp.MustCompile(pattern), isSuite, isPass}
	}
	const test, suite, pass, fail = false, true, true, false
	return []verdictLine{
		// go
		line("--- FAIL", `^--- FAIL: (\S+)`, test, fail),
		line("--- PASS", `^--- PASS: (\S+)`, test, pass),
		line("# ", `^# ([\w.-]+/\S+|\w+$)`, suite, fail),
		line("ok", `^ok\s+(\S+)\s+(?:[\d.]+s|\(cached\))(?:\s+coverage.*)?$`, suite, pass),
		// go, jest and vitest
		line("FAIL", `^FAIL\s+(\S+)`, suite, fail),
		line("PASS", `^PASS\s+(\S+)`, suite, pass),
		// vitest and gotestsum
		line("✓", `^✓\s+(\S*[./]\S+)(?:\s+\(.*)?$`, suite, pass),
		// pytest
		line(".py", `^(?:FAILED|ERROR) (\S+\.py)`, suite, fail),
		line("::", `^(?:FAILED|ERROR) (\S+::\S+)`, test, fail),
		line("PASSED", `^(\S+::\S+) PASSED`, test, pass),
		line("%]", `^(\S+\.py) [.sx]+ +\[ *\d+%\]`, suite, pass),
		// cargo and unittest
		line("... FAILED", `^test (\S+) \.\.\. FAILED`, test, fail),
		line(": test", `^(?:FAIL|ERROR): (test\S* \(\S+\))`, test, fail),
		line("... ok", `^(?:test )?(\S+(?: \(\S+\))?) \.\.\. ok$`, test, pass),
	}
})

type verdictLine struct {
	keyword         string
	pattern         *regexp.Regexp
	isSuite, isPass bool
}

// ReadResults reads a run's output.
func ReadResults(output string) (r Results) {
	for raw := range strings.Lines(output) {
		text := withoutTaskLabel(strings.TrimSpace(raw))
		for _, v := range verdictLines() {
			if !strings.Contains(text, v.keyword) {
				continue
			}
			if found := v.pattern.FindStringSubmatch(text); found != nil {
				r.add(v, found[1])
			}
		}
	}
	return r
}

func (r *Results) add(v verdictLine, name string) {
	list := &r.FailedTests
	switch {
	case v.isSuite && v.isPass:
		list = &r.PassedSuites
	case v.isSuite:
		list = &r.FailedSuites
		// Go heads a build error with "# PACKAGE". It may name the package x_test, which no later run will report as passing.
		if v.keyword == "# " && strings.HasSuffix(name, "_test") {
			return
		}
	case v.isPass:
		list = &r.PassedTests
	}
	if !slices.Contains(*list, name) {
		*list = append(*list, name)
	}
}

// IsCut reports whether output bears the mark of a cut, from [Clip] or from a client.
func IsCut(output string) bool {
	return strings.Contains(output, "[…") || strings.Contains(output, "truncated]")
}
