package snapshot

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/text/excerpt"
	"github.com/backtrail-dev/backtrail/internal/text/plain"
	"github.com/backtrail-dev/backtrail/internal/text/toolchain"
)

const (
	maxFailures = 5
	maxCommands = 10
	// The newest checks are kept even when other commands came after them.
	keptChecks = 3
	trivial    = 250 * time.Millisecond
	// A failed errand or a mistyped command is dropped once this many commands have followed it.
	errandLife = 8
)

// A run is a command row with what became of it.
type run struct {
	index.Row
	toolchain.Run
	// open is what a failed run has yet to achieve.
	open toolchain.Run
	// times counts the failed runs that this one repeats, and repeated is set on those.
	times    int
	repeated bool
	// editsAfter counts the edits that followed, and passedAfter is the last check that passed since.
	editsAfter  int
	passedAfter string
}

func (r *run) failed() bool { return r.Kind == index.Failure }

// readRuns returns the commands in rows, oldest first. A proxy run is not the
// session's own, but can show that one of its failures is fixed.
func readRuns(rows, proxied []index.Row) (runs []*run) {
	rows = slices.Concat(rows, slices.DeleteFunc(slices.Clone(proxied), func(r index.Row) bool { return r.Kind == index.Failure }))
	slices.SortStableFunc(rows, func(a, b index.Row) int { return a.Time.Compare(b.Time) })
	var failures []*run
	for _, row := range rows {
		if row.Kind == index.Edit {
			for _, failure := range failures {
				failure.editsAfter++
			}
		}
		if row.Command == "" {
			continue
		}
		r := &run{Row: row, Run: toolchain.NewRun(row.Command), times: 1}
		for _, failure := range failures {
			failure.follow(r)
		}
		failures = slices.DeleteFunc(failures, func(f *run) bool { return f.open.Done() })
		if r.failed() {
			r.open, failures = r.Run, append(failures, r)
		}
		if row.Source != ProxySource {
			runs = append(runs, r)
		}
	}
	return runs
}

// follow updates a failed run with a later one.
func (r *run) follow(later *run) {
	switch {
	case later.failed() && !r.repeated && later.Repeats(r.open):
		r.repeated, later.times = true, later.times+r.times
	case !later.failed() && later.Status == "" && later.ExitCode != nil:
		r.open = r.open.After(later.Run)
		if r.IsCheck && later.IsCheck {
			r.passedAfter = later.Command
		}
	}
}

// stillFailing returns the failures that nothing has fixed or repeated, newest first.
func stillFailing(runs []*run) (failing []*run) {
	for i, r := range slices.Backward(runs) {
		if r.failed() && !r.repeated && !r.open.Done() && (len(runs)-1-i < errandLife || !r.IsErrand() && !toolchain.IsMistyped(r.Output())) {
			failing = append(failing, r)
		}
	}
	return failing
}

func (s Signals) failures(runs []*run) section {
	out := section{title: "Failures", floor: 12, cap: 24}
	failing := stillFailing(runs)
	for i, r := range first(failing, maxFailures) {
		facts := []string{outcome(r.Row)}
		if r.times > 1 {
			facts = append(facts, fmt.Sprintf("%d times", r.times))
		}
		if r.editsAfter > 0 {
			facts = append(facts, "not run again after "+plain.Count(r.editsAfter, "edit"))
		}
		if r.passedAfter != "" {
			facts = append(facts, "but "+code(r.passedAfter, 50)+" passed later")
		}
		form := func(command, lines, size int) string {
			text := code(r.Command, command) + " " + strings.Join(facts, ", ") + " (" + span(r.ID) + ")"
			if why := excerpt.Explain(r.Output(), lines); len(why) > 0 {
				text += fence(fit(why, size), size)
			}
			return text
		}
		out.add(i, form(100, 2, 220), form(200, 5, 600))
	}
	out.omitted = len(failing) - len(out.items)
	return out
}

// fit joins lines within size, cutting the long ones so that each is seen.
func fit(lines []string, size int) string {
	for limit := size; ; limit = limit * 9 / 10 {
		cut := make([]string, len(lines))
		for i, line := range lines {
			cut[i] = plain.Cut(line, limit)
		}
		if text := strings.Join(cut, "\n"); plain.Units(text) <= size || limit < 20 {
			return text
		}
	}
}

func outcome(row index.Row) string {
	switch {
	case row.Status == index.Background:
		return "started in the background"
	case row.Status == index.Interrupted:
		return "interrupted"
	case row.Kind == index.Failure && row.ExitCode == nil:
		return "failed"
	case row.Kind == index.Failure && *row.ExitCode == 0:
		return "failed (exit code hidden)"
	case row.Kind == index.Failure:
		return fmt.Sprintf("failed with exit %d", *row.ExitCode)
	case row.ExitCode == nil:
		return "ran"
	case *row.ExitCode != 0:
		return fmt.Sprintf("exit %d", *row.ExitCode)
	}
	return "ok"
}

func (s Signals) commands(runs []*run) section {
	out := section{title: "Commands, newest first", floor: 17, cap: 17}
	var checks, others, looks []item
	// A command that was slow once is listed with its last outcome, however quick.
	unlisted := map[string]bool{}
	for _, r := range runs {
		if r.DurationMS >= trivial.Milliseconds() || r.Status == index.Background || r.IsCheck && r.DurationMS == 0 {
			unlisted[plain.Line(r.Command)] = true
		}
	}
	for i, r := range slices.Backward(runs) {
		line := plain.Line(r.Command)
		if !unlisted[line] {
			continue
		}
		delete(unlisted, line)
		result := outcome(r.Row)
		if r.failed() && r.open.Done() {
			result = "failed, since fixed"
		}
		it := item{place: -i, forms: slices.Compact([]string{code(line, 120) + " " + result, code(line, 220) + " " + result})}
		it.spare = !r.IsCheck || len(checks) >= keptChecks
		switch {
		case !it.spare:
			checks = append(checks, it)
		case r.OnlyLooks:
			looks = append(looks, it)
		default:
			others = append(others, it)
		}
	}
	out.items = first(slices.Concat(checks, others, looks), maxCommands)
	out.omitted = len(checks) + len(others) + len(looks) - len(out.items)
	return out
}
