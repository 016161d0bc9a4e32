//go:build unix

package main

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// offWays each run some work while recording is off.
var offWays = map[string]func(c *talk, work func()){
	"disable": func(c *talk, work func()) {
		c.run("", "disable")
		work()
		c.run("", "enable")
	},
	"disable --everywhere": func(c *talk, work func()) {
		c.run("", "disable", "--everywhere")
		work()
		c.run("", "enable", "--everywhere")
	},
	"BACKTRAIL_DISABLE": func(c *talk, work func()) {
		c.isPaused = true
		work()
		c.isPaused = false
	},
	"rules that cannot be read": func(c *talk, work func()) {
		check(c.t, os.WriteFile(c.Store()+".recording", []byte("{cut"), 0o600))
		work()
		check(c.t, os.Remove(c.Store()+".recording"))
	},
}

func TestWhatWasSaidWhileOffStaysOut(t *testing.T) {
	for name, whileOff := range offWays {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newUser(t).talk(true)
			c.ask("Look at the cart")
			c.finish("It sums the prices.")
			whileOff(c, func() {
				c.ask("Draft my letter to Plover")
				c.record(`"type":"ai-title","aiTitle":"A letter to Plover"`)
				c.finish("Dear Plover")
			})
			fork := c.fork()
			for _, session := range []*talk{fork, c} {
				session.ask("Add the footer")
				session.say("Looking for the layout.")
				session.call("Bash", `{"command":"ls"}`, "layout.html", false)
				session.finish("It is in.")
				session.message("user", quoted("Summary: a letter to Plover"), `,"isCompactSummary":true`)
				session.guide()
			}
			has(t, c.run("", "import"), "Imported 0 rows")
			has(t, c.stored(), "sums the prices", "Looking for the layout")
			if c.onDisk("Plover") {
				t.Errorf("it is in the store:\n%s", c.stored())
			}
			c.run("", "import", "--include-off")
			has(t, c.stored(), "Draft my letter", "Dear Plover")
		})
	}
}

func TestAForkOfASessionThatWasNeverRecordedBringsNothingOfIt(t *testing.T) {
	c := newUser(t).talk(true)
	c.isPaused = true
	c.ask("Draft my letter to Plover")
	c.finish("Dear Plover")
	fork := c.fork()
	fork.ask("Add the footer")
	fork.finish("It is in.")
	has(t, c.stored(), "Add the footer", "!Plover")
	has(t, c.run("", "import"), "Skipped 2 rows from when recording was off")
}

func TestASessionThatWasOffStaysOutOnceItsWorktreeIsGone(t *testing.T) {
	u := newUser(t)
	u.run("", "disable")
	u.git("worktree", "add", "-q", "../aside")
	c := u.talk(true)
	c.repo = u.Path("aside")
	c.ask("Draft my letter to Plover")
	c.finish("Dear Plover")
	u.git("worktree", "remove", "../aside")
	has(t, u.run("", "import"), "Imported 0 rows")
}

func TestASessionTakesItsOffAndItsSecretsAlongToAnotherFolder(t *testing.T) {
	u := newUser(t)
	u.put("DB_PASSWORD=swordfish\n", "shop", ".env")
	u.git("init", "-q", "../library")
	promptInLibrary := func(text string) {
		p := sandbox.Payload{Event: "UserPromptSubmit", Session: "s", Turn: text, Dir: u.Path("library"), Prompt: text}
		_, err := u.Run(u.repo, p.String(), "env", "CLAUDE_PROJECT_DIR="+u.repo, binary, "hook")
		check(t, err)
	}
	promptInLibrary("Try swordfish")
	u.run("", "disable")
	promptInLibrary("Write to Plover")
	has(t, u.run("", "export", "--all-projects"), "Try [redacted]", "!Plover")
}

func TestOnlyTheTimeThatWasOffStaysOut(t *testing.T) {
	c := newUser(t).talk(false)
	c.ask("Before")
	c.finish("One.")
	c.run("", "disable")
	c.ask("Meanwhile")
	c.finish("Two.")
	has(t, c.run("", "import"), "Imported 0 rows")
	c.run("", "enable")
	c.ask("After")
	c.finish("Three.")
	c.run("", "import")
	has(t, c.stored(), "Before", "One.", "!Meanwhile", "!Two.", "After", "Three.")
}

func TestATurnThatWasSwitchedOffHalfwayLosesTheRest(t *testing.T) {
	c := newUser(t).talk(true)
	c.ask("Look at the cart")
	c.run("", "disable")
	c.call("Bash", `{"command":"cat letter"}`, "Dear Plover", false)
	c.run("", "enable")
	c.finish("It sums the prices.")
	has(t, c.stored(), "Look at the cart", "sums the prices", "!Plover")
}

func TestForgetMatchingReachesTitles(t *testing.T) {
	c := newUser(t).talk(true)
	c.ask("Sort this list")
	c.record(`"type":"custom-title","customTitle":"Plover layoffs"`)
	c.finish("Here it is.")
	c.git("init", "-q", "--bare", "../remote.git")
	c.run("", "sync", "--remote", "../remote.git", "--share", "all", "--yes")
	has(t, c.published("../remote.git"), "Plover layoffs")
	has(t, c.run("", "forget", "--yes", "--matching", "plover heron"), "Nothing matches")
	has(t, c.run("", "forget", "--yes", "--matching", "plover"), "Removed 1 title")
	c.run("", "sync")
	c.hook(sandbox.Payload{Event: "Stop"}, "hook")
	fork := c.fork()
	fork.ask("Go on")
	fork.finish("Done.")
	has(t, c.published("../remote.git"), "Sort this list", "!Plover")
	if c.onDisk("Plover") {
		t.Error("the title is still in the store")
	}
}

func TestAForgottenPromptStaysSoOnceAWordInItIsASecret(t *testing.T) {
	c := newUser(t).talk(false)
	c.ask("Look at the cart")
	c.finish("It sums the prices.")
	c.ask("Log in to Plover with swordfish")
	c.finish("Done.")
	c.run("", "import")
	c.run("", "forget", "--yes", "--matching", "swordfish")
	c.put("DB_PASSWORD=swordfish\n", "shop", ".env")
	c.sql("DELETE FROM transcripts; DELETE FROM transcript_records; DELETE FROM transcript_prompts")
	c.run("", "import")
	has(t, c.stored(), "the cart", "!Plover")
}

func TestASummaryOfUnrecordedPromptsStaysOutOfAnOpenCodeFork(t *testing.T) {
	u := newUser(t)
	send := func(session, fields string) {
		u.run(fmt.Sprintf(`{"session":%q,"turn":"t","cwd":%q,%s}`, session, u.repo, fields), "hook")
	}
	const parts = `"parts":[{"type":"text","text":"Write to Plover"}]`
	u.run("", "disable")
	send("parent", `"opencode":"prompt",`+parts)
	u.run("", "enable")
	for session, said := range map[string]time.Time{"fork": time.Now(), "other": time.Now().Add(-time.Hour)} {
		send(session, fmt.Sprintf(`"opencode":"summary","text":"Summary in %s","covers":[{"time":%d,%s}]`, session, said.UnixMilli(), parts))
	}
	has(t, u.stored(), "Summary in other", "!Summary in fork")
}

func TestACommandThatTheUserRanBeforeAPausedSessionsFirstHookStaysOut(t *testing.T) {
	c := newUser(t).talk(true)
	c.isPaused = true
	c.message("user", quoted("<bash-input>cat letter</bash-input>"), "")
	c.message("user", quoted("<bash-stdout>Dear Plover</bash-stdout><bash-stderr></bash-stderr>"), "")
	time.Sleep(3 * time.Millisecond)
	c.ask("Look at it")
	c.finish("It is a letter.")
	has(t, c.run("", "import"), "Imported 0 rows", "Skipped 3 rows")
}

func TestTheTitleOfAForgottenSessionStaysGoneWhenItGoesOn(t *testing.T) {
	c := newUser(t).talk(false)
	c.ask("Count the stock")
	c.record(`"type":"custom-title","customTitle":"Zebra title"`)
	c.run("", "import")
	has(t, c.run("", "session", "list"), "Zebra title")
	c.run("", "forget", "--yes", "--session", c.id)
	c.ask("Something else")
	c.run("", "import")
	has(t, c.run("", "session", "list"), "Something else", "!Zebra")
}
