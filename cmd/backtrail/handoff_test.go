//go:build unix

package main

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// claude sends one of Claude Code's events for the session "first".
func (u user) claude(p sandbox.Payload) {
	p.Session, p.Turn, p.Dir = "first", "t1", u.repo
	u.run(p.String(), "hook")
}

func (u user) codex(event, fields string) string {
	payload := fmt.Sprintf(`{"hook_event_name":%q,"session_id":"second","cwd":%q,"transcript_path":null,"model":"m",%s}`, event, u.repo, fields)
	return u.run(payload, "hook", "--client", "codex")
}

const couponRequest = "Make coupons round half up, and keep prices in cents."

func TestHandoff(t *testing.T) {
	reply := sandbox.Payload{Event: "Stop", Reply: "I have stopped here."}
	failure := sandbox.Payload{Event: "PostToolUseFailure", Tool: "Bash", Call: "c", Input: &sandbox.ToolInput{Command: "go test ./..."}, Error: "Exit code 1\n--- FAIL: TestHalf"}
	aged := func(age time.Duration) func(user) {
		return func(u user) {
			db, err := sql.Open("sqlite3", u.Store())
			check(t, err)
			_, err = db.Exec("UPDATE observations SET time = time - ?", age.Milliseconds())
			check(t, errors.Join(err, db.Close()))
		}
	}
	for name, c := range map[string]struct {
		then       func(user)
		isHandedOn bool
	}{
		"unanswered":           {func(user) {}, true},
		"answered":             {func(u user) { u.claude(reply) }, false},
		"answered but failing": {func(u user) { u.claude(failure); u.claude(reply) }, true},
		"almost six hours ago": {aged(355 * time.Minute), true},
		"over six hours ago":   {aged(365 * time.Minute), false},
		"on another branch": {func(u user) {
			_, err := u.Run(u.repo, "", "git", "switch", "-qc", "other")
			check(t, err)
		}, false},
	} {
		u := newUser(t)
		u.claude(sandbox.Payload{Event: "UserPromptSubmit", Prompt: couponRequest})
		c.then(u)
		briefing := u.codex("SessionStart", `"source":"startup"`)
		if strings.Contains(briefing, "another agent's: Claude Code") != c.isHandedOn || !strings.Contains(briefing, couponRequest) {
			t.Errorf("%s: want a handoff: %v, in %s", name, c.isHandedOn, briefing)
		}
	}
}

func TestNoHandoffWithinOneClient(t *testing.T) {
	u := newUser(t)
	u.claude(sandbox.Payload{Event: "UserPromptSubmit", Prompt: couponRequest})
	start := sandbox.Payload{Event: "SessionStart", Source: "startup", Session: "second", Dir: u.repo}
	has(t, u.run(start.String(), "session", "resume"), "no history yet", "!another agent")
}

func TestNoWordingDecidesAfterAHandoff(t *testing.T) {
	for _, prompt := range []string{"continue", "Pick up where it left off.", "Rename the banner file."} {
		u := newUser(t)
		u.claude(sandbox.Payload{Event: "UserPromptSubmit", Prompt: couponRequest})
		u.codex("SessionStart", `"source":"startup"`)
		u.codex("UserPromptSubmit", `"turn_id":"t2","prompt":"`+prompt+`"`)
		own, earlier, _ := strings.Cut(u.codex("SessionStart", `"source":"compact"`), "## The earlier session")
		has(t, own, prompt, "!"+couponRequest)
		has(t, earlier, couponRequest)
		u.sh(`echo "banner = rounded(price)" > banner.py`)
		patch := `*** Begin Patch\n*** Add File: banner.py\n+banner = rounded(price)\n*** End Patch`
		u.codex("PostToolUse", `"turn_id":"t2","tool_use_id":"c1","tool_name":"apply_patch","tool_input":{"command":"`+patch+`"},"tool_response":"Success. Updated the following files:\nA banner.py\n"`)
		has(t, u.run("", "why", "banner.py:1"), "before "+couponRequest+"  (in the earlier session", "asked  "+prompt)
	}
}

func TestAHandoffEndsAtTheFirstPromptAndSurvivesAnExport(t *testing.T) {
	u := newUser(t)
	u.claude(sandbox.Payload{Event: "UserPromptSubmit", Prompt: couponRequest})
	u.codex("SessionStart", `"source":"startup"`)
	u.codex("UserPromptSubmit", `"turn_id":"1","prompt":"continue"`)
	has(t, u.run("", "session", "show", "second"), couponRequest)
	u.claude(sandbox.Payload{Event: "UserPromptSubmit", Turn: "later", Prompt: "Paint the walrus"})
	u.codex("UserPromptSubmit", `"turn_id":"2","prompt":"Write the changelog"`)
	copied := u.Path("copy.db")
	u.run(u.run("", "export"), "--db", copied, "import", "-")
	for _, store := range []string{u.Store(), copied} {
		has(t, u.run("", "--db", store, "session", "resume", "--session", "second"), "It was last asked: `"+couponRequest, "!walrus")
	}
}
