package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// countSeenBefore sends each session's failures to the hook, with only the sessions that began earlier in the store.
func countSeenBefore() {
	all, s := transcripts(), newStore("seen")
	began := func(t transcript) string {
		return t.entries[slices.IndexFunc(t.entries, func(e entry) bool { return e.Time != "" })].Time
	}
	slices.SortFunc(all, func(a, b transcript) int { return cmp.Compare(began(a), began(b)) })
	var hints strings.Builder
	failures, fired := 0, 0
	for _, t := range all {
		for _, c := range calls(t.entries) {
			if !c.ranAndFailed() {
				continue
			}
			failures++
			hint := s.run(sandbox.Payload{
				Event: "PostToolUseFailure", Session: "live-" + c.entry.Session, Dir: c.entry.Dir, Tool: "Bash", Call: "live-" + c.ID,
				Input: &sandbox.ToolInput{Command: c.Input.Command}, Error: c.result.Content.text(),
			}.String(), "hook")
			if hint != "" {
				fired++
				fmt.Fprintf(&hints, "%s %s\n$ %s\n%s\n%s\n", c.entry.Session, c.ID, c.Input.Command, c.result.Content.text(), hint)
			}
		}
		s.run("", "import", t.path)
	}
	check(os.WriteFile(filepath.Join(work, "hints.txt"), []byte(hints.String()), 0o600))
	fmt.Printf("Seen before fired on %d of %d failed commands in %d sessions.\n", fired, failures, len(all))
}
