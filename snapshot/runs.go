package snapshot

import (
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/toolchain"
)

// incidentalLife is how many commands may follow a failed git step or a mistyped command before the guide drops it.
const incidentalLife = 8

// A run is a command row with what became of it.
type run struct {
	index.Row
	toolchain.Run
	key string
	// place is its position among the session's runs.
	place int
	// results is nil until they are needed.
	results *excerpt.Results

	// open has the goals of a failed run that no later run of the same command has met.
	// doubtful also leaves out those that a broader run, such as "make test", has probably met.
	open, doubtful toolchain.Run
	// tests and suites are those that it named as failing, and that no later output has shown to pass.
	tests, suites []string
	isShownFixed  bool
	// probablyFixedBy is a later whole run that passed without naming them.
	probablyFixedBy string
	// times counts the failed runs that this one repeats, and repeated is set on those.
	times    int
	repeated bool
	// editedBefore are the files changed between the last check and the first of those runs.
	editedBefore []string
	editsAfter   int
}

func (r *run) failed() bool  { return r.Kind == index.Failure }
func (r *run) isFixed() bool { return r.isShownFixed || r.open.Done() }

func (r *run) commits() []toolchain.Commit { return r.Commits(r.Output(), r.Passed()) }

// reported returns the tests and suites that the output names.
func (r *run) reported() *excerpt.Results {
	if r.results == nil {
		r.results = &excerpt.Results{}
		if r.IsCheck {
			*r.results = excerpt.ReadResults(r.Output())
		}
	}
	return r.results
}

// readRuns returns the commands in rows, oldest first. A proxy run is not the
// session's own, but can show that one of its failures is fixed.
func readRuns(rows, proxied []index.Row) (runs []*run) {
	rows = slices.Concat(rows, lists.Without(proxied, func(r index.Row) bool { return r.Kind == index.Failure }))
	slices.SortStableFunc(rows, func(a, b index.Row) int { return a.Time.Compare(b.Time) })
	var failures []*run
	var edited []string
	for _, row := range rows {
		if row.Kind == index.Edit {
			edited = append(edited, row.Path)
			for _, failure := range failures {
				failure.editsAfter++
			}
		}
		if row.Command == "" {
			continue
		}
		r := &run{Row: row, Run: toolchain.NewRun(row.Command), place: len(runs), times: 1, editedBefore: edited}
		r.key = r.Key()
		for _, failure := range failures {
			failure.follow(r)
		}
		failures = slices.DeleteFunc(failures, (*run).isFixed)
		if r.failed() {
			r.open, r.doubtful = r.Run, r.Run
			r.tests, r.suites = r.reported().FailedTests, r.reported().FailedSuites
			failures = append(failures, r)
		}
		if r.IsCheck {
			edited = nil
		}
		if row.Source != ProxySource {
			runs = append(runs, r)
		}
	}
	return runs
}

// follow updates a failed run with a later one.
func (r *run) follow(later *run) {
	if later.failed() && !r.repeated && (later.Repeats(r.open) || r.failsAgainIn(later)) {
		r.repeated = true
		later.times += r.times
		later.editedBefore = r.editedBefore
	}
	if later.Passed() {
		r.open = r.open.After(later.Run)
	}
	if !r.IsCheck || !later.IsCheck {
		return
	}
	r.clearByOutput(later)
	// A whole list of what passed, without this failure's suite, says that it did not run.
	isLeftOut := len(r.suites) > 0 && len(later.reported().PassedSuites) > 0 && !later.IsFiltered() && !excerpt.IsCut(later.Output())
	if later.Passed() && !isLeftOut && r.probablyFixedBy == "" {
		r.doubtful = r.doubtful.After(later.Run).Without(later.Run)
		if r.doubtful.Done() {
			r.probablyFixedBy = later.Command
		}
	}
}

// failsAgainIn reports whether a later run, however it was called, names all the same tests as failing.
func (r *run) failsAgainIn(later *run) bool {
	return len(r.tests) > 0 && len(without(r.tests, later.reported().FailedTests)) == 0
}

// clearByOutput judges by what a later run says that it ran. That run may have failed elsewhere.
func (r *run) clearByOutput(later *run) {
	if len(r.tests)+len(r.suites) == 0 || later.Lacks(r.Run) {
		return
	}
	said := later.reported()
	hadTests, hadSuites := len(r.tests) > 0, len(r.suites) > 0
	// A suite that failed with no test named did not build, and any pass of it shows that it does now.
	if !later.PicksTests() || len(r.reported().FailedTests) == 0 {
		r.suites = without(r.suites, said.PassedSuites)
	}
	failedSuites := r.reported().FailedSuites
	hasItsSuitePassed := len(without(failedSuites, said.PassedSuites)) < len(failedSuites)
	isItsSuite := len(said.PassedSuites) > 0 && (!hadSuites || hasItsSuitePassed)
	r.tests = lists.Without(r.tests, func(test string) bool {
		parent, _, _ := strings.Cut(test, "/")
		isNamedAsPassing := slices.Contains(said.PassedTests, test) || slices.Contains(said.PassedTests, parent)
		wasRunAlone := later.Passed() && isItsSuite && later.Picks(test)
		return isNamedAsPassing || wasRunAlone
	})
	r.isShownFixed = hadTests && len(r.tests) == 0 || hadSuites && len(r.suites) == 0
}

func without(list, gone []string) []string {
	return lists.Without(list, func(name string) bool { return slices.Contains(gone, name) })
}

// unfixed returns the failures that nothing has fixed or repeated, newest first.
func unfixed(runs []*run) (failing []*run) {
	for i, r := range slices.Backward(runs) {
		if !r.failed() || r.repeated || r.isFixed() {
			continue
		}
		isRecent := len(runs)-1-i < incidentalLife
		isIncidental := r.IsIncidental() || toolchain.IsMistyped(r.Output())
		if isRecent || !isIncidental {
			failing = append(failing, r)
		}
	}
	return failing
}

// stillFailing leaves out those that are probably fixed as well.
func stillFailing(runs []*run) []*run {
	return slices.DeleteFunc(unfixed(runs), func(r *run) bool { return r.probablyFixedBy != "" })
}
