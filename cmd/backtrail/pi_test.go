//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestPiHistoryIsATree(t *testing.T) {
	lines := func(u user) []string { return slices.Collect(strings.Lines(u.recorded("pi/branched-session.jsonl"))) }
	const returns = `{"type":"message","id":"back","parentId":"ffac99f5","timestamp":"2026-12-29T21:38:00Z",` +
		`"message":{"role":"user","content":"The first way after all.","timestamp":1798580280000}}` + "\n"
	// Hooks read a file in pieces, and import reads it whole.
	for _, step := range []int{1000, 3} {
		u := newUser(t)
		all := lines(u)
		for end := step; end < len(all)+step; end += step {
			u.put(strings.Join(all[:min(end, len(all))], ""), ".pi", "agent", "sessions", "--shop--", "a_b.jsonl")
			u.run("", "import")
		}
		has(t, u.rewound(), "[Carry on. Carrying on. Another way. Done.]")
		u.hasOnce("pi failure 1 python3 test_cart.py", "pi edit a.txt", "pi failure 6 echo inner; exit 6", "pi failure 2 echo by hand; exit 2",
			"pi failure echo slow; sleep 5", "pi message Reading first.", "pi reply Totals are rounded.", "pi summary Totals were rounded.")
		has(t, u.run("", "session", "list"), "Rounding")
		u.put(strings.Join(all, "")+returns, ".pi", "agent", "sessions", "--shop--", "a_b.jsonl")
		u.run("", "import")
		has(t, u.rewound(), "[Another way. Done. A third way. Done.]")
	}
}

func TestAPiForkCountsOnce(t *testing.T) {
	u := newUser(t)
	files, err := os.ReadDir("../../testdata/pi/session")
	check(t, err)
	for _, file := range files {
		u.put(u.recorded("pi/session/"+file.Name()), ".pi", "agent", "sessions", "--shop--", file.Name())
	}
	has(t, u.run("", "import"), "from 2 sessions")
	u.hasOnce("pi prompt Add a greeting script. Never use bashisms.", "pi prompt Carry on.")
	has(t, u.run("", "session", "list", "--json"), `"parent":"01a2c3ca-b05d`)
	has(t, u.run("", "usage", "--json", "--by", "session"), `"input":1000,`)
}

func TestPisOldestFilesAndItsOtherMessages(t *testing.T) {
	u := newUser(t)
	file := fmt.Sprintf(`{"type":"session","id":"old","timestamp":"2025-11-20T10:00:00Z","cwd":%q}`+"\n", u.repo)
	for i, message := range []string{
		`"role":"user","content":"<skill name=\"tidy\" location=\"/s\">\nLong instructions.\n</skill>\n\nthe cart"`,
		`"role":"bashExecution","command":"cat diary.txt","output":"dear diary","exitCode":0,"excludeFromContext":true`,
		`"role":"assistant","content":[{"type":"text","text":"I will delete"}],"stopReason":"aborted"`,
		`"role":"user","content":"Delete nothing."`,
		`"role":"novelty"`,
	} {
		file += fmt.Sprintf(`{"type":"message","timestamp":"2025-11-20T10:0%d:00Z","message":{%s}}`+"\n", i+1, message)
	}
	said, _ := u.try("", "import", u.put(file, "old.jsonl"))
	has(t, said, "novelty")
	u.hasOnce("pi prompt /skill:tidy the cart", "pi message I will delete")
	has(t, u.story(), "!diary", "!rewound")
	has(t, u.run("", "corrections"), "Delete nothing.")
}

func TestAPathIsTakenAsTheClientTakesIt(t *testing.T) {
	u := newUser(t)
	u.shell("git init -q ../private && cd ../private && backtrail disable")
	for i, path := range []string{"~/private/a.txt", "../private/b.txt", "@~/shop/cart.py"} {
		u.run(fmt.Sprintf(`{"ctx":{"sessionId":"s","cwd":%q},"event":{"type":"tool_result","toolName":"write","toolCallId":"%d",`+
			`"input":{"path":%q,"content":"words"}}}`, u.repo, i, path), "hook")
	}
	has(t, u.story(), "pi edit cart.py", "!private", "!.txt")
}
