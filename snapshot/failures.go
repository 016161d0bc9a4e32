package snapshot

import (
	"fmt"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/excerpt"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

const maxFailures = 5

// failures lists what still fails. undone are the files whose edits are no longer there.
func failures(runs []*run, undone []string) section {
	out := section{title: "Failures", floor: 12, share: 24}
	failing := stillFailing(runs)
	for i, r := range first(failing, maxFailures) {
		facts := []string{outcome(r.Row)}
		if r.times > 1 {
			facts = append(facts, fmt.Sprintf("%d times", r.times))
		}
		if len(r.editedBefore) > 0 && len(without(r.editedBefore, undone)) == 0 {
			facts = append(facts, "after edits that are no longer there")
		} else if r.editsAfter > 0 {
			facts = append(facts, "not run again after "+plain.Count(r.editsAfter, "edit"))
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
