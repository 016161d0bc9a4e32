package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// A clone is the real repository with only main, and a store into which its sessions were imported.
type clone struct {
	store
	dir string
}

func (c clone) run(args ...string) string { return must(c.Run(c.dir, "", *binary, args...)) }

func (c clone) git(args ...string) string { return must(c.Run(c.dir, "", "git", args...)) }

var realClone = sync.OnceValue(func() clone {
	c := clone{store: newStore("clone")}
	c.dir = c.Path("cli")
	must(c.Run(string(c.Home), "", "git", "clone", "-q", must(filepath.Abs(filepath.Join(work, "history", "repo.bundle"))), "cli"))
	check(os.Mkdir(c.Path("transcripts"), 0o700))
	for _, path := range must(filepath.Glob(filepath.Join(work, "history", "transcripts", "*.jsonl"))) {
		moved := bytes.ReplaceAll(must(os.ReadFile(path)), []byte("/home/dev/cli"), []byte(c.dir))
		check(os.WriteFile(c.Path("transcripts", filepath.Base(path)), moved, 0o600))
	}
	c.run("import", c.Path("transcripts"))
	return c
})

// scoreLinking takes a session for visible if main sees at least half of its prompts.
// scoreStatuses compares each session's status with what the repository's own commit trailers say.
func scoreStatuses(hasMerged map[string]*bool) {
	type entry struct {
		Session string `json:"session_id"`
		Status  string `json:"status"`
	}
	statusOf := map[string]string{}
	for _, e := range decode[[]entry]([]byte(realClone().run("session", "list", "--json"))) {
		statusOf[e.Session] = e.Status
	}
	counts := map[bool]map[string]int{true: {}, false: {}}
	for session, truth := range hasMerged {
		if truth != nil {
			counts[*truth][statusOf[session]]++
		}
	}
	fmt.Print("\n| By the trailers | merged | partly merged | not merged | no status |\n|---|---|---|---|---|\n")
	for i, name := range []string{"merged", "did not"} {
		c := counts[i == 0]
		fmt.Printf("| %s | %d | %d | %d | %d |\n", name, c["merged"], c["partly_merged"], c["not_merged"], c[""])
	}
}

func scoreLinking() {
	truth := decode[map[string]*bool](must(os.ReadFile(filepath.Join(work, "history", "merged.json"))))
	defer scoreStatuses(truth)
	prompts := func(flags ...string) map[string]int {
		counts := map[string]int{}
		for _, r := range decode[[]row]([]byte(realClone().run(append([]string{"search", "--json", "--kind", "prompt",
			"--limit", "100000"}, flags...)...))) {
			counts[r.Session]++
		}
		return counts
	}
	seen, all := prompts(), prompts("--all-branches")
	var kept, hidden mean
	for session, hasMerged := range truth {
		switch isVisible := 2*seen[session] >= all[session]; {
		case hasMerged == nil:
		case *hasMerged:
			kept.addIf(isVisible)
		default:
			hidden.addIf(!isVisible)
		}
	}
	fmt.Printf("Main sees %.0f of the %.0f sessions that merged, and hides %.0f of the %.0f that did not.\n", kept.sum,
		kept.count, hidden.sum, hidden.count)
}
