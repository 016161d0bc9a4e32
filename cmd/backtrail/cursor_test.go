//go:build unix

package main

import (
	"database/sql"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const cursorChat = "0b6f3c52-7d1e-4a90-9c55-2f8e41d7a6b3"

// cursorPayload returns a made-up payload, as it would be in this user's home folder.
func (u user) cursorPayload(name string) string {
	return strings.ReplaceAll(u.recorded("cursor/"+name+".json"), "home-dev-shop", u.cursorProject())
}

func (u user) cursorProject() string { return strings.ReplaceAll(u.repo[1:], "/", "-") }

// cursorHooks sends a payload to both hook lines at once, in the client's own folder. other is the line in Claude Code's settings.
func (u user) cursorHooks(payload string, other ...string) string {
	check(u.t, os.MkdirAll(u.Path(".cursor"), 0o700))
	var said [2]string
	var running sync.WaitGroup
	for i, line := range [][]string{{"hook", "--client", "cursor"}, other} {
		if line != nil {
			running.Go(func() { said[i], _ = u.Run(u.Path(".cursor"), payload, binary, line...) })
		}
	}
	running.Wait()
	return said[0] + said[1]
}

// putCursorTranscript dates the prompt to this minute.
func (u user) putCursorTranscript(more string) string {
	now := time.Now().In(time.FixedZone("", -7*3600)).Format("Monday, Jan 2, 2006, 3:04 PM")
	text := strings.Replace(u.recorded("cursor/transcript.jsonl"), "Tuesday, Dec 29, 2026, 9:15 AM", now, 1)
	return u.put(text+more, ".cursor", "projects", u.cursorProject(), "agent-transcripts", cursorChat, cursorChat+".jsonl")
}

func TestCursorThroughBothHookLines(t *testing.T) {
	u := newUser(t)
	u.run("", "note", "--pin", "Weights are in grams.")
	cart := u.put("def total(prices):\n    return round(sum(prices), 2)\n", "shop", "cart.py")
	said := u.cursorHooks(u.cursorPayload("sessionStart-with-bom"), "session", "resume")
	for _, name := range []string{"beforeSubmitPrompt", "postToolUse-Read", "postToolUseFailure-Shell", "afterFileEdit"} {
		said += u.cursorHooks(u.cursorPayload(name), "hook")
	}
	has(t, strings.Count(said, `"additional_context":"# Session Guide`), "1")
	restated := strings.NewReplacer(`"Read"`, `"Write"`, "0003", "0004", `cart.py"`, `cart.py","content":"the whole file"`)
	u.cursorHooks(restated.Replace(u.cursorPayload("postToolUse-Read")), "hook")
	u.cursorHooks(u.cursorPayload("preCompact"), "session", "snapshot")
	said = u.cursorHooks(u.cursorPayload("postToolUse-Shell"), "hook")
	has(t, strings.Count(said, "# Session Guide"), "1")
	has(t, said, "Round the cart's total.")
	u.cursorHooks(u.cursorPayload("afterAgentResponse"))
	u.putCursorTranscript("")
	u.cursorHooks(u.cursorPayload("stop"), "hook")
	has(t, u.run("", "import"), "Imported 0 rows")
	const want = ` note Weights are in grams.
cursor prompt Round the cart's total.
cursor message Reading first.
cursor read cart.py
cursor failure 1 python3 test_cart.py
cursor edit cart.py
cursor command 0 python3 test_cart.py
cursor reply Totals are rounded.
cursor snapshot # Session Guide
`
	if got := u.story(); got != want {
		t.Errorf("got:\n%s", got)
	}
	has(t, u.run("", "export", "--all-projects"), "!dev@example.com", "!.cursor\"")
	has(t, u.run("", "usage", "--json"), `"input":5000,"cache_write":0,"cache_read":4000,"output":40`)

	// The same words again are another prompt, and a change to the file is another edit.
	has(t, u.cursorHooks(u.cursorPayload("beforeSubmitPrompt"), "hook"), "!Guide")
	u.git("add", "-A")
	u.git("commit", "-qm", "Round")
	has(t, u.run("", "why", "cart.py:2"), "Round the cart's total.")
	check(t, os.WriteFile(cart, []byte("the whole file"), 0o600))
	u.cursorHooks(restated.Replace(u.cursorPayload("postToolUse-Read")), "hook")
	has(t, fmt.Sprint(strings.Count(u.story(), "cursor prompt"), strings.Count(u.story(), "cursor edit")), "2 2")

	u.run("", "forget", "--yes", "--session", cursorChat)
	u.run("", "import", u.putCursorTranscript("\n"))
	has(t, u.story(), "!cursor")
}

func TestCursorsTranscriptAlone(t *testing.T) {
	u := newUser(t)
	const more = `{"role":"user","message":{"content":[{"type":"text","text":"<system_reminder>Be brief.</system_reminder>"}]}}
{"role":"user","message":{"content":[{"type":"text","text":"<user_query>\nRound the cart's total.\n</user_query>"}]}}
{"type":"turn_ended","status":"aborted"}
{"role":"user","message":{"content":[{"type":"text","text":"<user_query>\nNot again.\n</user_query>"}]}}
{"type":"novelty"}
`
	u.putCursorTranscript(more)
	u.put(`{"role":"user","message":{"content":[{"type":"text","text":"Review it."}]}}
{"role":"assistant","message":{"content":[{"type":"text","text":"It looks right."}]}}
`, ".cursor", "projects", u.cursorProject(), "agent-transcripts", cursorChat, "subagents", "helper.jsonl")
	said, _ := u.try("", "import")
	has(t, said, "from 1 session", "Projects: shop-", "novelty")
	u.hasOnce("cursor edit cart.py", "cursor edit NOTES.md", "cursor reply Totals are rounded.", "cursor reply (subagent) It looks right.")
	has(t, strings.Count(u.story(), "cursor prompt Round"), "2")
	has(t, u.story(), "cursor command python3 test_cart.py", "!REDACTED", "!Be brief", "!Review it")
	has(t, u.run("", "corrections"), "Not again.")
}

func TestCursorsTranscriptBringsNothingOfATimeWhenRecordingWasOff(t *testing.T) {
	u := newUser(t)
	u.cursorHooks(u.cursorPayload("beforeSubmitPrompt"))
	u.run("", "disable")
	u.cursorHooks(u.cursorPayload("afterAgentResponse"))
	u.run("", "enable")
	u.run("", "import", u.putCursorTranscript(""))
	has(t, u.story(), "cursor prompt", "!Totals are rounded", "!cart.py")
}

func TestCursorsDatabase(t *testing.T) {
	u := newUser(t)
	folder := []string{".config", "Cursor", "User"}
	if runtime.GOOS == "darwin" {
		folder = []string{"Library", "Application Support", "Cursor", "User"}
	}
	fill := func(path, table string, pairs ...string) {
		db, err := sql.Open("sqlite3", u.put("", append(folder, path, "state.vscdb")...))
		check(t, err)
		defer db.Close()
		_, err = db.Exec("CREATE TABLE " + table + " (key TEXT UNIQUE, value BLOB)")
		check(t, err)
		for pair := range slices.Chunk(pairs, 2) {
			_, err = db.Exec("INSERT INTO "+table+" VALUES (?, nullif(?, ''))", pair[0], pair[1])
			check(t, err)
		}
	}
	bubble := "bubbleId:" + cursorChat + ":"
	shell := `{"type":2,"toolFormerData":{"name":"run_terminal_command_v2","status":"completed","params":"{\"command\":\"%s\"}","result":%q}}`
	fill("globalStorage", "cursorDiskKV", "composerData:empty", "", "composerData:"+cursorChat,
		fmt.Sprintf(`{"name":"Rounding","createdAt":%d,"fullConversationHeadersOnly":[%s]}`, time.Now().UnixMilli(),
			`{"bubbleId":"u"},{"bubbleId":"t"},{"bubbleId":"no"},{"bubbleId":"e"},{"bubbleId":"gone"},{"bubbleId":"r"}`),
		bubble+"u", `{"type":1,"text":"Round the cart's total."}`,
		bubble+"t", fmt.Sprintf(shell, "python3 test_cart.py", `{"output":"AssertionError","exitCode":1}`),
		bubble+"no", fmt.Sprintf(shell, "rm -r data", `{"rejected":true}`),
		bubble+"e", `{"type":2,"toolFormerData":{"name":"edit_file_v2","status":"completed","params":{"relativeWorkspacePath":"cart.py"},`+
			`"result":{"beforeContentId":"composer.content.a","afterContentId":"composer.content.b"}}}`,
		"composer.content.a", "import math\n", "composer.content.b", "import math\nPLACES = 2\n",
		bubble+"gone", "", bubble+"r", `{"type":2,"text":"Totals are rounded."}`)
	fill("workspaceStorage/abc", "ItemTable", "composer.composerData", `{"allComposers":[{"composerId":"`+cursorChat+`"}]}`)
	u.put(`{"folder":"file://`+u.repo+`"}`, append(folder, "workspaceStorage", "abc", "workspace.json")...)
	u.putCursorTranscript("")
	said, _ := u.try("", "import")
	has(t, said, "from 1 session", "Projects: shop-", "missing")
	u.hasOnce("cursor prompt Round the cart's total.", "cursor failure 1 python3 test_cart.py", "cursor edit cart.py", "cursor reply Totals are rounded.")
	has(t, u.run("", "export"), `cart.py\nPLACES = 2"`, "Rounding", "!rm -r", "!import math")
	has(t, u.run("", "import"), "Imported 0 rows")
}

func TestCursorsTurnsWithNoExactTimeStayOutIfRecordingWasOff(t *testing.T) {
	u := newUser(t)
	u.run("", "disable")
	u.run("", "enable")
	u.run("", "import", u.putCursorTranscript(""))
	has(t, u.story(), "!cursor")
	u.run("", "import", "--include-off")
	has(t, u.story(), "cursor prompt")
}

func TestTheWordsOfACursorReplyStayForgotten(t *testing.T) {
	u := newUser(t)
	u.cursorHooks(u.cursorPayload("beforeSubmitPrompt"))
	u.cursorHooks(strings.Replace(u.cursorPayload("afterAgentResponse"), "Totals are", "Reading first. Totals are", 1))
	u.run("", "forget", "--yes", "--matching", "reading")
	u.run("", "import", u.putCursorTranscript(""))
	has(t, u.story(), "cursor prompt", "!Reading", "!Totals")
}

func TestACursorSubagentJoinsItsSession(t *testing.T) {
	u := newUser(t)
	u.cursorHooks(u.cursorPayload("beforeSubmitPrompt"))
	u.cursorHooks(strings.ReplaceAll(u.cursorPayload("postToolUseFailure-Shell"), cursorChat, "helper"))
	u.cursorHooks(fmt.Sprintf(`{"hook_event_name":"subagentStop","conversation_id":%q,"workspace_roots":[%q],"summary":"It fails.",`+
		`"agent_transcript_path":"/a/subagents/helper.jsonl"}`, cursorChat, u.repo))
	u.hasOnce("cursor failure (subagent) 1 python3 test_cart.py")
	has(t, u.run("", "session", "list"), "!helper")
}

func TestAnImportInTheMiddleOfACursorTurn(t *testing.T) {
	u := newUser(t)
	u.run("", "import", u.putCursorTranscript(""))
	u.cursorHooks(u.cursorPayload("postToolUseFailure-Shell"))
	u.cursorHooks(u.cursorPayload("afterAgentResponse"))
	u.hasOnce("cursor command python3 test_cart.py", "cursor failure 1 python3 test_cart.py", "cursor reply Totals are rounded.")
}
