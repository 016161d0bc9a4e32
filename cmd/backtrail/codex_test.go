//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A rollout is a Codex thread's file that a test writes.
type rollout struct {
	user
	id    string
	lines []string
}

// rolloutClock counts seconds, which also go into the ids.
var rolloutClock = time.Now().Add(-time.Hour)

func timedID() string {
	rolloutClock = rolloutClock.Add(time.Second)
	millis := fmt.Sprintf("%012x", rolloutClock.UnixMilli())
	return millis[:8] + "-" + millis[8:] + "-7000-8000-000000000000"
}

// newRollout takes further fields of the header, each with a comma before it.
func (u user) newRollout(fields string) *rollout {
	r := &rollout{user: u, id: timedID()}
	return r.add("session_meta", fmt.Sprintf(`"id":%q,"cwd":%q,"cli_version":"0.125.0"%s`, r.id, u.repo, fields))
}

func (r *rollout) add(kind, payload string) *rollout {
	timedID()
	r.lines = append(r.lines, fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":{%s}}`, rolloutClock.Format(time.RFC3339Nano), kind, payload))
	r.put(strings.Join(r.lines, "\n")+"\n", ".codex", "sessions", "2026", "01", "01", "rollout-x-"+r.id+".jsonl")
	return r
}

func (r *rollout) event(kind, fields string) *rollout {
	return r.add("event_msg", `"type":"`+kind+`",`+fields)
}

func (r *rollout) ask(text string) *rollout {
	return r.event("task_started", `"turn_id":"`+timedID()+`"`).event("user_message", `"message":`+strconv.Quote(text))
}

func (r *rollout) say(text string) *rollout {
	return r.event("agent_message", `"message":`+strconv.Quote(text)).event("task_complete", `"turn_id":""`)
}

func (r *rollout) call(tool, arguments, output string) *rollout {
	id := "call_" + timedID()
	r.add("response_item", fmt.Sprintf(`"type":"function_call","name":%q,"call_id":%q,"arguments":%q`, tool, id, arguments))
	return r.add("response_item", fmt.Sprintf(`"type":"function_call_output","call_id":%q,"output":%q`, id, output))
}

func spawnedBy(parent *rollout) string {
	return `,"source":{"subagent":{"thread_spawn":{"parent_thread_id":"` + parent.id + `"}}}`
}

func TestCodexSubagentsArePartOfTheirSession(t *testing.T) {
	u := newUser(t)
	parent := u.newRollout("").ask("Find the dead code").say("Two modules.")
	child := u.newRollout(spawnedBy(parent)).ask("TASK one").say("Billing has none.")
	u.newRollout(spawnedBy(child)).ask("TASK two").say("Nor has tax.")
	heir := u.newRollout(spawnedBy(parent) + `,"session_id":"` + parent.id + `","forked_from_id":"` + parent.id + `"`)
	heir.lines = append(heir.lines, parent.lines...)
	heir.ask("TASK three").say("Mail has two.")
	u.newRollout(`,"source":{"subagent":"review"}`).ask("TASK review").say("No findings.")
	u.newRollout(`,"source":{"internal":"guardian"}`).ask("TASK judge").say("TASK judged")
	has(t, u.run("", "import"), "from 1 session", `1 record of Codex 0.125.0: thread for "review"`)
	u.hasOnce("Two modules.", "reply (subagent) Billing has none.", "reply (subagent) Nor has tax.", "reply (subagent) Mail has two.")
	has(t, u.story(), "!TASK")
}

func TestACodexReviewAnswersNoPrompt(t *testing.T) {
	u := newUser(t)
	r := u.newRollout("").ask("Add the rates").say("They are in.")
	r.event("entered_review_mode", `"target":{"type":"uncommittedChanges"}`).event("user_message", `"message":"Review the current code changes"`)
	r.event("exited_review_mode", `"review_output":null`).say("One finding.").ask("Fix that").say("Fixed.")
	u.run("", "import")
	u.hasOnce("reply They are in.", "reply (subagent) One finding.", "prompt Fix that", "codex reply Fixed.")
	has(t, u.story(), "!Review the current")
}

func TestACodexCommandThatEndsLater(t *testing.T) {
	const running, exited = "Wall time: 10 seconds\nProcess running with session ID %d\nOutput:\n%s\n", "Process exited with code %d\nOutput:\n%s\n"
	u := newUser(t)
	r := u.newRollout("").ask("Run both").call("exec_command", `{"cmd":"make test"}`, fmt.Sprintf(running, 1, "building"))
	r.call("exec_command", `{"cmd":"make serve"}`, fmt.Sprintf(running, 2, "listening"))
	u.run("", "import")
	u.hasOnce("command make test (background)")
	r.call("write_stdin", `{"session_id":1}`, fmt.Sprintf(running, 1, "linking")).call("write_stdin", `{"session_id":1}`, fmt.Sprintf(exited, 2, "10 != 11"))
	r.say("One failed.")
	u.run("", "import")
	u.hasOnce("failure 2 make test", "command make serve (background)")
	has(t, u.texts(), "building\nlinking\n10 != 11")
	r.ask("And the other?").call("write_stdin", `{"session_id":2}`, fmt.Sprintf(exited, 7, "port in use")).say("It died.")
	u.run("", "import")
	u.hasOnce("make test", "make serve", "failure 7 make serve")
	has(t, u.texts(), "listening\nport in use")

	r.ask("Look").call("exec_command", `{"cmd":"bash"}`, fmt.Sprintf(running, 3, "ready"))
	r.call("write_stdin", `{"session_id":3,"chars":"cat .env\n"}`, fmt.Sprintf(exited, 0, "URL=plainwords"))
	r.call("exec_command", `{"cmd":"apply_patch <<E\n*** Begin Patch\n*** Add File: .env\n+URL=plainwords\n*** End Patch\nE"}`, "apply_patch verification failed")
	u.run("", "import")
	has(t, u.texts(), "bash\nready", "!plainwords")
}

func TestACodexFileThatTheClientConverted(t *testing.T) {
	u := newUser(t)
	for _, command := range []string{"make one", "make two"} {
		r := u.newRollout(`,"history_mode":"paginated"`).event("task_started", `"turn_id":"rollout-1"`)
		r.event("item_completed", `"item":{"type":"UserMessage","content":[{"text":"Build `+command+`"}]}`)
		r.call("shell_command", `{"command":"`+command+`"}`, "Exit code: 0\nOutput:\nbuilt")
	}
	u.run("", "import")
	u.hasOnce("prompt Build make one", "prompt Build make two", "command 0 make one", "command 0 make two")
}

func TestACodexThreadHasTheNameThatItsUserGaveIt(t *testing.T) {
	u := newUser(t)
	r := u.newRollout("").ask("Add the rates").say("They are in.")
	u.newRollout("").ask("Add the taxes").event("thread_name_updated", `"thread_name":"Tax work"`)
	names := ""
	for _, name := range []string{"Shipping", "Postage"} {
		names += fmt.Sprintf(`{"id":%q,"thread_name":%q}`+"\n", r.id, name)
		u.put(names+`{"id":"other","thread_name":"After `+r.id+`"}`+"\n", ".codex", "session_index.jsonl")
		u.run("", "import")
		has(t, u.run("", "session", "list"), name, "Tax work", "!After")
	}
	has(t, u.run("", "import"), "2 files unchanged")
}

func TestASessionFromWindowsIsAProjectOfItsOwn(t *testing.T) {
	u := newUser(t)
	r := u.newRollout(`,"cwd":"c:\\Work\\Shop","git":{"branch":"main"}`).ask("Feed the seahorses")
	r.call("apply_patch", `{"input":"*** Begin Patch\n*** Add File: src\\a.py\n+a\n*** Add File: C:\\Work\\Shop\\b.py\n+b\n*** End Patch"}`,
		"Success. Updated the following files:")
	u.newRollout(`,"cwd":"C:\\work\\SHOP"`).ask("And the crabs")
	has(t, u.run("", "import"), "Projects: shop-", "!, shop-")
	u.hasOnce("edit src/a.py", "edit b.py")
	has(t, u.run("", "export"), "!seahorses")
}

// The export is the second release's, of the same files.
func TestFilesThatTheLastReleaseReadAreCorrected(t *testing.T) {
	u, fresh := newUser(t), newUser(t)
	files, export := u.Path("misread"), readFile(t, formatTwo+"misread.jsonl")
	check(t, os.CopyFS(files, os.DirFS(formatTwo+"misread")))
	u.run(export, "import", "-")
	has(t, u.story(), "prompt # Context from my IDE", "prompt Look through billing", "prompt Here is the user's editor", "command make test")
	has(t, u.run("", "import", files), "Corrected")
	fresh.run("", "import", files)
	sorted := func(story string) []string { return slices.Sorted(strings.Lines(story)) }
	if !slices.Equal(sorted(u.story()), sorted(fresh.story())) {
		t.Errorf("got\n%s\nwant\n%s", u.story(), fresh.story())
	}
	has(t, u.story(), "prompt Round the totals", "failure 2 make test", "!IDE", "!Look through", "!editor")

	// What was forgotten under the old reading stays so.
	u = newUser(t)
	u.run(export, "import", "-")
	u.run("", "forget", "--yes", "--session", "019b0000-2")
	u.run("", "import", files)
	has(t, u.story(), "Round the totals", "!Billing")

	// A patch was stored only as part of its command.
	u = newUser(t)
	u.run(export, "import", "-")
	u.run("", "forget", "--yes", "--matching", "apply_patch")
	u.run("", "import", files)
	has(t, u.story(), "Billing has none", "!Billing.md")
}
