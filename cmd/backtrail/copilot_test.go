//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"
)

const (
	copilotSession = "0e23cb2b-21b1-4d8e-b15b-05883ae68a0b"
	copilotFork    = "690e0c1a-a399-407a-a6a5-3ba28df4ed05"
	// copilotSample is the session of the single payloads.
	copilotSample = "d401da8d-9748-4e75-b0ef-a21b5224298b"
)

func (u user) putCopilot(session, events string) string {
	return u.put(events, ".copilot", "session-state", session, "events.jsonl")
}

func (u user) copilotEvents(session string) string {
	return u.recorded("copilot/session/" + session + "/events.jsonl")
}

func (u user) copilotHook(name string) string {
	return u.run(u.recorded("copilot/"+name+".json"), "hook", "--client", "copilot")
}

func TestCopilotHistoryWithAFork(t *testing.T) {
	u := newUser(t)
	u.putCopilot(copilotSession, u.copilotEvents(copilotSession)+`{"type":"session.novelty","id":"n","data":{}}`+"\n")
	u.putCopilot(copilotFork, u.copilotEvents(copilotFork))
	u.put("name: 'Greeting: it''s done'\nuser_named: true\n", ".copilot", "session-state", copilotSession, "workspace.yaml")
	u.put("name: A first prompt\nuser_named: false\n", ".copilot", "session-state", copilotFork, "workspace.yaml")
	u.put(`{"text":"the agent's own data"}`, ".copilot", "session-state", copilotFork, "files", "data.jsonl")
	said, _ := u.try("", "import")
	has(t, said, "from 2 sessions", "session.novelty")
	u.hasOnce("copilot prompt Add a greeting script. Never use bashisms.", "copilot message Writing the script.",
		"copilot command 1 sh greet.sh | grep -q hello", "copilot reply (subagent) It is plain POSIX sh.", "copilot prompt Carry on.",
		"copilot summary A greeting script was added.")
	has(t, u.story(), "!Review greet.sh", "!own data", "!Session Guide")
	has(t, u.run("", "session", "list", "--json"), `"title":"Greeting: it's done"`, `"parent":"`+copilotSession, "!A first prompt")
	// Nine requests, two compactions, and the fork's one request.
	has(t, u.run("", "usage", "--json"), `"input":210000,`, `"output":240,`)
}

func TestCopilotsTools(t *testing.T) {
	u := newUser(t)
	header, _, _ := strings.Cut(u.copilotEvents(copilotSession), "\n")
	const more = `{"type":"user.message","id":"m1","data":{"content":"Go on by yourself.","isAutopilotContinuation":true}}
{"type":"tool.execution_start","id":"m2","data":{"toolCallId":"rm","toolName":"bash","arguments":{"command":"rm -r data"}}}
{"type":"permission.completed","id":"m3","data":{"toolCallId":"rm","result":{"kind":"denied-interactively-by-user","feedback":"Keep the data."}}}
{"type":"tool.execution_complete","id":"m4","data":{"toolCallId":"rm","error":{"message":"Rejected."}}}
{"type":"abort","id":"m5","data":{"reason":"user_initiated"}}
{"type":"user.message","id":"m6","data":{"content":"Not like that."}}
`
	u.run("", "import", u.putCopilot(copilotSession, header+"\n"+u.recorded("copilot/tool-events.jsonl")+more))
	u.hasOnce("copilot failure 1 python3 test_cart.py", "copilot failure edit "+u.repo+"/cart.py", "copilot failure 2 echo by hand; exit 2",
		"copilot failure 4 echo building; sleep 2; exit 4")
	has(t, u.story(), "!by yourself", "!rm -r data", "!system_notification")
	has(t, u.run("", "search", "--json", "--kind", "failure"), `exit 4\nbuilding"`, `exit 5\nbuilt"`)
	has(t, u.run("", "corrections"), "Keep the data.", "Not like that.")
}

func TestCopilotThroughBothHookLines(t *testing.T) {
	u := newUser(t)
	u.run("", "note", "--pin", "Weights are in grams.")
	u.put("def total(prices):\n    return round(sum(prices), 2)\n", "shop", "cart.py")
	other := func(name string, line ...string) string {
		return u.run(u.recorded("copilot/pascal/"+name+".json"), line...)
	}
	said := other("SessionStart", "session", "resume") + other("SessionStart", "session", "resume", "--if-snapshot") +
		u.copilotHook("sessionStart-new") + other("UserPromptSubmit", "hook") + u.copilotHook("userPromptSubmitted")
	has(t, strings.Count(said, `{"additionalContext":"# Session Guide`), "1")
	// Two calls at once.
	other("PostToolUse-Bash-failed", "hook")
	other("PostToolUse-Edit", "hook")
	for _, name := range []string{"postToolUse-bash-failed", "postToolUse-edit", "userPromptSubmitted-subagent", "subagentStop"} {
		u.copilotHook(name)
	}
	other("SubagentStop", "hook")
	other("PreCompact", "session", "snapshot")
	u.copilotHook("preCompact-manual")
	has(t, u.copilotHook("userPromptSubmitted-subagent"), "!Guide")
	has(t, u.copilotHook("userPromptSubmitted-notification"), "Session Guide", "AssertionError")
	has(t, other("PostToolUse-Write", "hook")+u.copilotHook("postToolUse-create"), "!Guide")
	u.hasOnce("copilot prompt Round the cart's total.", "copilot failure 1 python3 test_cart.py", "copilot edit cart.py", "copilot edit NOTES.md",
		"copilot reply (subagent) It looks right.", "copilot snapshot # Session Guide")
	has(t, u.story(), "!claude", "!gemini", "!Review cart.py", "!system_notification")
	u.git("add", "-A")
	u.git("commit", "-qm", "Round")
	has(t, u.run("", "why", "cart.py:2"), "Round the cart's total.")
}

func TestCopilotGetsTheGuideAgainIfAnOverflowDroppedIt(t *testing.T) {
	for overflow, want := range map[string]string{`{"type":"session.truncation"}` + "\n": "Session Guide", "": "!Guide"} {
		u := newUser(t)
		events := `{"type":"session.start","id":"a","data":{"sessionId":"` + copilotSample + `"}}` + "\n" + `{"type":"session.compaction_start"}` + "\n"
		u.putCopilot(copilotSample, events)
		u.copilotHook("userPromptSubmitted")
		u.copilotHook("preCompact-manual")
		has(t, u.copilotHook("postToolUse-create"), "Session Guide")
		u.putCopilot(copilotSample, events+overflow)
		has(t, u.copilotHook("postToolUse-create"), "!Guide")
		u.putCopilot(copilotSample, events+overflow+`{"type":"session.compaction_complete"}`+"\n")
		has(t, u.copilotHook("postToolUse-create"), want)
		has(t, u.copilotHook("postToolUse-create"), "!Guide")
	}
}

func TestWhatCopilotsHooksStoredStaysForgotten(t *testing.T) {
	u := newUser(t)
	for payload := range strings.Lines(u.recorded("copilot/session/hooks.jsonl")) {
		if strings.Contains(payload, copilotSession) && strings.Contains(payload, `"toolName"`) {
			u.run(payload, "hook", "--client", "copilot")
		}
	}
	u.run("", "forget", "--yes", "--matching", "grep")
	u.run("", "import", u.putCopilot(copilotSession, u.copilotEvents(copilotSession)))
	has(t, u.story(), "!grep", "Have it reviewed")
}

func TestAFileThatWasCutAndHasGrownIsReadAgain(t *testing.T) {
	u := newUser(t)
	turn := func(n int, text string) string {
		return fmt.Sprintf(`{"type":"user.message","id":"%d","timestamp":"2026-12-29T22:0%[1]d:00Z","data":{"content":%q}}`+"\n", n, text)
	}
	header, _, _ := strings.Cut(u.copilotEvents(copilotSession), "\n")
	kept := header + "\n" + turn(1, strings.Repeat("One. ", 300))
	u.run("", "import", u.putCopilot(copilotSession, kept+turn(2, "Two.")))
	u.run("", "import", u.putCopilot(copilotSession, kept+turn(3, "Three, which is longer.")))
	u.hasOnce("copilot prompt Two. (rewound)", "copilot prompt Three, which is longer.")
}
