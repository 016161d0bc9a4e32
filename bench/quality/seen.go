package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// countSeenBefore sends each session's failures to the hook twice: with only the
// sessions that began earlier in the store, and again once its own is there too.
// The second is how it would go if every error came back.
func countSeenBefore() {
	all, s := inOrder(), newStore("seen")
	var hints strings.Builder
	failures, fired := 0, map[string]int{}
	for _, t := range all {
		failed := slices.DeleteFunc(calls(t.entries), func(c call) bool { return !c.ranAndFailed() })
		failures += len(failed)
		for _, pass := range []string{"first", "again"} {
			for _, c := range failed {
				hint := s.run(sandbox.Payload{
					Event: "PostToolUseFailure", Session: pass + c.entry.Session, Dir: c.entry.Dir, Tool: "Bash", Call: pass + c.ID,
					Input: &sandbox.ToolInput{Command: c.Input.Command}, Error: c.result.Content.text(),
				}.String(), "hook")
				if hint != "" {
					fired[pass]++
					fmt.Fprintf(&hints, "=== %s\n$ %s\n%s\n%s", pass, c.Input.Command, c.result.Content.text(), hint)
				}
			}
			s.run("", "import", t.path)
		}
	}
	check(os.WriteFile(filepath.Join(work, "hints.txt"), []byte(hints.String()), 0o600))
	fmt.Printf("Of %d failed commands in %d sessions, seen before fired on %d, and would fire on %d if each came back.\n",
		failures, len(all), fired["first"], fired["again"])
}
