package snapshot

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

const (
	maxCommands = 10
	// The newest checks are kept even when other commands came after them.
	keptChecks = 3
	trivial    = 250 * time.Millisecond
)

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

// listed returns the last run of each command that is worth a line, the most needed first.
func listed(runs []*run) []*run {
	// A command that was slow once is listed with its last outcome, however quick.
	unlisted := map[string]bool{}
	for _, r := range runs {
		isUntimed := r.IsCheck && r.DurationMS == 0
		if r.DurationMS >= trivial.Milliseconds() || r.Status == index.Background || isUntimed || !r.failed() && r.Changes() {
			unlisted[r.key] = true
		}
	}
	var checks, others, looks []*run
	for _, r := range slices.Backward(runs) {
		if !unlisted[r.key] || len(r.commits()) > 0 && !r.IsCheck && !r.Changes() {
			continue
		}
		delete(unlisted, r.key)
		switch {
		case r.IsCheck && len(checks) < keptChecks:
			checks = append(checks, r)
		case r.IsReadOnly:
			looks = append(looks, r)
		default:
			others = append(others, r)
		}
	}
	return slices.Concat(checks, others, looks)
}

func commands(listed []*run) section {
	out := section{title: "Commands, newest first", floor: 17, share: 17}
	for i, r := range first(listed, maxCommands) {
		result := outcome(r.Row)
		switch {
		case r.failed() && r.isFixed():
			result = "failed, since fixed"
		case r.failed() && r.probablyFixedBy != "":
			result = "failed, probably fixed since"
		case r.Source == userSource:
			result = "was run by the user"
		}
		it := out.add(-r.place, code(r.Command, 120)+" "+result, code(r.Command, 220)+" "+result)
		if r.IsReadOnly || strings.Contains(r.Command, "<<") {
			// The rest is a pattern, or the content of a file.
			it.forms = it.forms[:1]
		}
		it.spare = !r.IsCheck || i >= keptChecks
	}
	out.omitted = len(listed) - len(out.items)
	return out
}

// userSource marks a command that the user ran inside the session.
const userSource = "user"
