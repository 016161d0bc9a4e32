//go:build unix

package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// bothWays plays a session with hooks and without, and expects the same rows before and after an import.
func bothWays(t *testing.T, want string, play func(*talk)) {
	for _, isLive := range []bool{true, false} {
		c := newUser(t).talk(isLive)
		play(c)
		if isLive {
			c.wantStored(want)
		}
		c.run("", "import")
		c.wantStored(want)
		has(t, c.log(), "!:")
	}
}

func TestWhatHooksDoNotCarry(t *testing.T) {
	bothWays(t, "prompt: Tidy up; message: The cause is a lock.; answer: Declined Bash: keep the ledger; prompt: Use tabs; reply: Done.", func(c *talk) {
		c.ask("Tidy up")
		c.say("The cause is a lock.")
		c.queue("enqueue", "Taken back")
		c.queue("popAll", "Taken back")
		c.queue("enqueue", "Use tabs")
		c.call("Bash", `{"command":"rm ledger"}`, "The user doesn't want to proceed. To tell you how to proceed, the user said:\nkeep the ledger", true)
		c.queue("remove", "")
		c.message("attachment", `""`, `,"attachment":{"type":"queued_command","prompt":"Use tabs"}`)
		c.finish("Done.")
	})
}

func TestTheSamePromptTwice(t *testing.T) {
	bothWays(t, "prompt: again; reply: Done.; prompt: again; reply: Done.", func(c *talk) {
		for range 2 {
			c.ask("again")
			c.finish("Done.")
		}
	})
}

func TestWhatTheUserDidNotSay(t *testing.T) {
	bothWays(t, "command: make db no <table>; prompt: Watch it; reply: Waiting.; reply: Noted.", func(c *talk) {
		c.message("user", `"<bash-input>make db</bash-input>"`, "")
		c.message("user", `"<bash-stdout></bash-stdout><bash-stderr>no &lt;table&gt;</bash-stderr>"`, "")
		c.ask("Watch it")
		c.call("ScheduleWakeup", `{"prompt":"Look again"}`, "", false)
		c.finish("Waiting.")
		c.message("user", `"Look again"`, "")
		c.ask("<teammate-message>idle</teammate-message>")
		c.finish("Noted.")
	})
}

func TestAPastedGuideIsNotStored(t *testing.T) {
	c := newUser(t).talk(true)
	c.ask("Count the narwhals")
	c.ask("Why this?\n" + c.guide())
	has(t, c.stored(), "Why this?", "!Session Guide")
}

func TestAForkContinuesItsParent(t *testing.T) {
	bothWays(t, "prompt: Add refunds; reply: Half done.; prompt: Try a queue; reply: Queued.; prompt: Try a cache; reply: Cached.", func(c *talk) {
		c.ask("Add refunds")
		c.finish("Half done.")
		f := c.fork()
		f.ask("Try a queue")
		f.finish("Queued.")
		c.ask("Try a cache")
		c.finish("Cached.")
		if !c.isLive {
			c.run("", "import")
		}
		own, _, _ := strings.Cut(f.guide(), "## Related")
		has(t, own, "Add refunds", "Try a queue", "!Try a cache")
		has(t, c.run("", "session", "list", "--json"), `"parent":"`+c.id)
	})
}

func TestRewoundTurnsLeaveTheGuide(t *testing.T) {
	c := newUser(t).talk(true)
	c.ask("Add a cache")
	c.finish("Which store?")
	point := c.parent
	c.ask("Use Redis")
	c.finish("Redis is in.")
	c.parent = point
	c.ask("Use a map")
	has(t, c.guide(), "Add a cache", "Use a map", "!Redis")
	has(t, c.run("", "search", "--json", "redis"), `"rewound":true`)
}

func TestAPlanThatClearsTheContextRewindsNothing(t *testing.T) {
	for prompt, isRewind := range map[string]bool{"Implement the following plan:\n\n# Cache": false, "Plan a queue": true} {
		c := newUser(t).talk(true)
		c.ask("Plan a cache")
		c.finish("Redis would do.")
		c.parent = ""
		c.ask(prompt)
		c.finish("Done.")
		if found := c.run("", "search", "--json", "redis"); strings.Contains(found, `"rewound":true`) != isRewind {
			t.Errorf("after %q: %s", prompt, found)
		}
	}
}

func TestTitles(t *testing.T) {
	c := newUser(t).talk(true)
	list := func() string { return c.run("", "session", "list", "--json") }
	c.pad()
	c.ask("Add refunds")
	has(t, list(), `"title":"Add refunds"`)
	c.record(`"type":"custom-title","customTitle":"Mine"`)
	c.record(`"type":"pr-link","prUrl":"https://example.test/pull/7"`)
	c.finish("Done.")
	c.record(`"type":"ai-title","aiTitle":"Theirs"`)
	c.run("", "import")
	has(t, list(), `"title":"Mine"`, `"pull_request":"https://example.test/pull/7"`)
}

func TestABadTranscriptCostsALineInTheLog(t *testing.T) {
	for name, spoil := range map[string]func(*talk){
		"missing":      func(c *talk) { check(t, os.Remove(c.file())) },
		"broken":       func(c *talk) { c.append("{broken\n") },
		"half-written": func(c *talk) { c.append(`{"type":"assistant","mess`) },
		"binary":       func(c *talk) { check(t, os.WriteFile(c.file(), []byte("\x00\x01"), 0o600)) },
		"a pipe":       func(c *talk) { check(t, errors.Join(os.Remove(c.file()), syscall.Mkfifo(c.file(), 0o600))) },
	} {
		c := newUser(t).talk(true)
		c.ask("Tidy up")
		spoil(c)
		c.hook(sandbox.Payload{Event: "Stop", Reply: "Done."}, "hook")
		c.wantStored("prompt: Tidy up; reply: Done.")
		if log := c.log(); strings.Count(log, "\n") != 1 {
			t.Errorf("%s: the log has %q", name, log)
		}
	}
}

func TestAHalfWrittenLineIsReadOnceItIsWhole(t *testing.T) {
	c := newUser(t).talk(true)
	c.pad()
	c.ask("Tidy up")
	c.say("Whole now.")
	check(t, os.Truncate(c.file(), int64(len(c.lines[0])+len(c.lines[1])+30)))
	c.guide()
	c.append(c.lines[2][30:])
	c.finish("Done.")
	c.wantStored("prompt: Tidy up; message: Whole now.; reply: Done.")
}

func TestALongCatchUpGoesOnInTheNextHook(t *testing.T) {
	c := newUser(t).talk(false)
	const turns = 1500
	for i := range turns {
		c.ask(fmt.Sprint("request ", i))
		c.record(`"type":"progress","padding":"` + strings.Repeat(rand.Text(), 1500) + `"`)
	}
	for hooks := 0; strings.Count(c.stored(), "prompt: ") != turns; hooks++ {
		if hooks == 200 {
			t.Fatal("the catch-up makes no progress: ", c.log())
		}
		c.hook(sandbox.Payload{Event: "Stop"}, "hook")
	}
}

func TestWhatWasNotRecordedIsNotCaughtUp(t *testing.T) {
	c := newUser(t).talk(true)
	c.run("", "disable")
	c.ask("Private")
	c.finish("Hushed.")
	c.run("", "enable")
	c.ask("Public")
	c.finish("Done.")
	c.wantStored("prompt: Public; reply: Done.")
}

func TestAForgottenTurnStaysForgotten(t *testing.T) {
	c := newUser(t).talk(true)
	c.ask("Private")
	c.say("Said between calls.")
	c.say("Hushed.")
	c.run("", "forget", "--yes", "--session", c.id)
	c.run("", "import")
	c.wantStored("")
}

func TestOutputIsReadFromTheClientsFileAlone(t *testing.T) {
	for folder, want := range map[string]string{"tool-results": "failure: ", "elsewhere": "!10 != 11"} {
		u := newUser(t)
		check(t, os.Mkdir(u.Path(folder), 0o700))
		check(t, os.WriteFile(u.Path(folder, "a.txt"), []byte(strings.Repeat("ok\n", 300_000)+"--- FAIL: TestCents\n10 != 11\nFAIL\n"), 0o600))
		u.run(fmt.Sprintf(`{"hook_event_name":"PostToolUse","session_id":"s","cwd":%q,"tool_name":"PowerShell","tool_input":{"command":"go test | cat"},
			"tool_response":{"stdout":"ok","persistedOutputPath":%q}}`, u.repo, u.Path(folder, "a.txt")), "hook")
		has(t, u.stored(), "go test", want)
	}
}

func TestTwoSessionsMayUseOneCallID(t *testing.T) {
	u := newUser(t)
	for _, session := range []string{"a", "b", "b"} {
		u.run(sandbox.Payload{Event: "PostToolUse", Session: session, Dir: u.repo, Tool: "Bash", Call: "toolu_the_same_in_both_sessions",
			Input: &sandbox.ToolInput{Command: "make " + session}}.String(), "hook")
	}
	u.wantStored("command: make a; command: make b")
}

func TestLocalScopeInALinkedWorktree(t *testing.T) {
	u := newUser(t)
	u.run("", "init", "--scope", "local")
	state := fmt.Sprintf(`{"projects":{%q:{"mcpServers":{"backtrail":{"command":%q}}}}}`, u.repo, binary)
	check(t, os.WriteFile(u.Path(".claude.json"), []byte(state), 0o600))
	_, err := u.Run(u.repo, "", "git", "worktree", "add", "../topic")
	check(t, err)
	u.repo = u.Path("topic")
	has(t, u.run("", "doctor"), "registered in the local scope", "shop/.claude/settings.local.json")
	has(t, u.run("", "init", "--scope", "local", "--uninstall"), "Removed the hooks", "mcp remove")
}

func TestAFailureOutlastsThousandsOfRows(t *testing.T) {
	u := newUser(t)
	rows := `{"kind":"failure","command":"make cart","text":"make cart\nno wheel","session_id":"s"}
{"kind":"failure","command":"make mail","text":"make mail\nno stamp","session_id":"s"}
{"kind":"command","command":"make mail","text":"make mail","exit_code":0,"session_id":"s"}
`
	for i := range 2100 {
		rows += fmt.Sprintf(`{"kind":"read","text":"f%d","session_id":"s","time":"2100-01-01"}`+"\n", i)
	}
	u.run(rows, "import", "-")
	has(t, u.run("", "session", "resume", "--session", "s"), "no wheel", "!no stamp")
}

func TestACompactionGetsAGuideWithNoSnapshot(t *testing.T) {
	u := newUser(t)
	has(t, u.run("", "init"), "SessionStart compact         "+u.Path("bin", "backtrail")+" session resume\n")
}

func TestWhyTellsWhatTheUserSaidWithARefusal(t *testing.T) {
	const refusal = "The user doesn't want to proceed. To tell you how to proceed, the user said:\n"
	c := newUser(t).talk(false)
	c.ask("Add the tax")
	c.call("Bash", `{"command":"make tax"}`, refusal+"round it half up", true)
	// Records are timed to the millisecond.
	time.Sleep(2 * time.Millisecond)
	c.write("tax.py", "tax = round_half_up(price)\n")
	c.call("Bash", `{"command":"git push"}`, refusal+"do not push", true)
	c.finish("Done.")
	c.sh(`echo "tax = round_half_up(price)" > tax.py`)
	c.run("", "import")
	has(t, c.run("", "why", "tax.py:1"), "told   Declined Bash: round it half up")
	has(t, c.run("", "why", "--json", "tax.py:1"), `"title":"Add the tax"`)
}
