package claude

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

var shop = ancestry.Checkout{Root: "/home/dev/shop"}

func read(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func payloadRows(data []byte) []index.Row {
	hook, _ := hookReader{}.Read(data, time.Now())
	return capture.Rows(hook.Event, shop)
}

func transcriptRows(data []byte) (rows []index.Row) {
	t := transcriptReader{}.Open("", nil)
	add := func(items []agent.Item) {
		for _, item := range items {
			rows = append(rows, capture.Rows(item.Event, shop)...)
		}
	}
	for line := range bytes.Lines(data) {
		result, _ := t.Read(line)
		add(result.Items)
	}
	add(t.End())
	return rows
}

func summarise(rows []index.Row) string {
	var all []string
	for _, row := range rows {
		line, _, _ := strings.Cut(row.Text, "\n")
		all = append(all, strings.TrimSpace(fmt.Sprint(row.Kind, " ", row.Status))+": "+line)
	}
	return strings.Join(all, "; ")
}

func recorded(t testing.TB) []string {
	paths, err := filepath.Glob("../../../testdata/payloads/*.json")
	if err != nil || len(paths) == 0 {
		t.Fatal("no payloads: ", err)
	}
	return paths
}

func TestEveryRecordedPayload(t *testing.T) {
	// A payload that is not listed stores nothing.
	want := map[string]string{
		"PostCompact-auto":                        "summary: Earlier work was summarized.",
		"PostCompact-auto-subagent":               "summary: ",
		"PostCompact-manual":                      "summary: Earlier work was summarized.",
		"PostToolUse-Agent":                       "reply: Only src/cart.py uses discount.",
		"PostToolUse-Agent-background":            "task background: Find total callers",
		"PostToolUse-AskUserQuestion":             "answer: How should discounts round? → Round half up",
		"PostToolUse-Bash-background":             "command background: sleep 2",
		"PostToolUse-Bash-cd":                     "command: cd src",
		"PostToolUse-Bash-cd-outside":             "command: cd /home/dev/tmp",
		"PostToolUse-Bash-exit1-no-match":         "command: grep",
		"PostToolUse-Bash-failure-hidden-by-pipe": "failure: python3 -m unittest",
		"PostToolUse-Bash-git-commit":             "command: git add",
		"PostToolUse-Bash-huge":                   "command: seq",
		"PostToolUse-Bash-in-subagent":            "command: grep",
		"PostToolUse-Bash-ok":                     "command: git log",
		"PostToolUse-Bash-sed-edit":               "command: sed -i 's/zero/0/' NOTES.md; edit: NOTES.md",
		"PostToolUse-Bash-stderr":                 "command: echo out",
		"PostToolUse-Bash-timed-out":              "command background: python3",
		"PostToolUse-Edit":                        "edit: src/cart.py",
		"PostToolUse-ExitPlanMode":                "plan: # Round discounts",
		"PostToolUse-NotebookEdit":                "edit: sales.ipynb",
		"PostToolUse-Read":                        "read: src/cart.py",
		"PostToolUse-Read-notebook":               "read: sales.ipynb",
		"PostToolUse-TaskCreate":                  "task pending: Clamp totals",
		"PostToolUse-TaskUpdate":                  "task in_progress: #1",
		"PostToolUse-TodoWrite":                   "task: Task list:",
		"PostToolUse-Write-create":                "edit: NOTES.md",
		"PostToolUse-Write-plan-file":             "edit: /home/dev/.claude/plans/",
		"PostToolUse-Write-update":                "edit: NOTES.md",
		"PostToolUseFailure-Bash":                 "failure: python3 -m unittest",
		"PostToolUseFailure-Bash-huge":            "failure: seq",
		"PostToolUseFailure-Edit-file-changed":    "failure: Edit",
		"PostToolUseFailure-Read":                 "failure: Read",
		"PostToolUseFailure-WebFetch":             "failure: WebFetch",
		"PostToolUseFailure-mcp":                  "failure: mcp__notes__search",
		"Stop":                                    "reply: Totals are clamped.",
		"Stop-background-running":                 "reply: ",
		"SubagentStop":                            "reply: Only src/cart.py uses discount.",
		"UserPromptSubmit-plain":                  "prompt: Fix the negative totals",
		"UserPromptSubmit-plan-mode":              "prompt: Plan the rounding",
		"UserPromptSubmit-slash-command":          "prompt: /review-cart rounding",
	}
	for _, path := range recorded(t) {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		if got := summarise(payloadRows(read(t, path))); !strings.HasPrefix(got, want[name]) || (got == "") != (want[name] == "") {
			t.Errorf("%s: got %q, want %q", name, got, want[name])
		}
	}
}

func TestBacktrailsOwnOutputIsNotRecorded(t *testing.T) {
	for command, want := range map[string]string{
		"cd x && backtrail search echo | head": "", "backtrail proxy go test": "", "x=$(backtrail show 1); echo $x": "x=$(backtrail show 1); echo $x",
		"backtrail search proxy && make": "backtrail search proxy && make", "backtrail note x && make": "backtrail note x && make\noutput",
	} {
		got := ""
		for _, row := range payloadRows(fmt.Appendf(nil, `{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":%q},"tool_response":{"stdout":"output"}}`, command)) {
			got += row.Clean().Text
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestHooksAndTranscriptsGiveTheSameRows(t *testing.T) {
	ids := func(rows []index.Row) (ids []string) {
		for _, row := range rows {
			ids = append(ids, row.ID+" "+summarise([]index.Row{row}))
		}
		slices.Sort(ids)
		return slices.Compact(ids)
	}
	var live, past []index.Row
	for line := range bytes.Lines(read(t, "../../../testdata/session/hooks.jsonl")) {
		live = append(live, payloadRows(line)...)
	}
	for _, pattern := range []string{"*-*.jsonl", "*/subagents/*.jsonl"} {
		paths, _ := filepath.Glob("../../../testdata/session/" + pattern)
		past = append(past, transcriptRows(read(t, paths[0]))...)
	}
	// No hook carries what the agent says between calls.
	past = slices.DeleteFunc(past, func(row index.Row) bool { return row.Kind == index.Message })
	if !slices.Equal(ids(live), ids(past)) || len(live) < 20 {
		t.Errorf("hooks gave\n%s\nand transcripts\n%s", strings.Join(ids(live), "\n"), strings.Join(ids(past), "\n"))
	}
}

const oldTranscript = `{"type":"summary","summary":"A title"}
{"type":"user","uuid":"u1","isMeta":true,"message":{"content":"Caveat: not typed"}}
{"type":"user","uuid":"u2","message":{"content":"<command-name>/clear</command-name>"}}
{"type":"user","uuid":"u3","timestamp":"2025-09-01T10:00:00Z","message":{"content":[{"type":"text","text":"<ide_selection>x</ide_selection>"},{"type":"text","text":"Fix it<system-reminder># Session Guide</system-reminder>"}]}}
{"type":"attachment","attachment":{"type":"hook_additional_context","content":["# Session Guide"]}}
{"type":"assistant","timestamp":"2025-09-01T10:00:01Z","message":{"content":[{"type":"text","text":"Looking."},{"type":"tool_use","id":"t1","name":"Bash","input":{"command":"make"}},{"type":"tool_use","id":"t2","name":"Bash","input":{"command":"rm x"}}]}}
{"type":"user","version":"1.0.117","timestamp":"2025-09-01T10:00:04Z","toolUseResult":"Error: no rule","message":{"content":[{"type":"tool_result","tool_use_id":"t1","is_error":true,"content":"no rule"}]}}
{"type":"user","timestamp":"2025-09-01T09:00:00Z","message":{"content":[{"type":"tool_result","tool_use_id":"t2","is_error":true,"content":"The user doesn't want to proceed with this tool use."}]}}
{broken
{"type":"attachment","attachment":{"type":"queued_command","prompt":"and add a test"}}
{"type":"attachment","attachment":{"type":"queued_command","prompt":"<task-notification>x</task-notification>"}}
{"type":"user","isSidechain":true,"agentId":"w","message":{"content":"Warmup"}}
{"type":"assistant","isSidechain":true,"agentId":"w","message":{"content":"Ready."}}
{"type":"assistant","message":{"content":[{"type":"text","text":"Fixed."}]}}
{"type":"user","uuid":"u4","message":{"content":"<command-message>review</command-message><command-name>/review</command-name><command-args>all</command-args>"}}
{"type":"assistant","message":{"content":[{"type":"text","text":"Half a thou"}]}}
{"type":"user","uuid":"u5","message":{"content":"[Request interrupted by user]"}}
`

func TestOnlyWhatHappenedComesOutOfAnOldTranscript(t *testing.T) {
	rows := transcriptRows([]byte(oldTranscript))
	if got, want := summarise(rows), "prompt: Fix it; message: Looking.; failure: make; prompt: and add a test; reply: Fixed.; prompt: /review all; message: Half a thou"; got != want {
		t.Fatalf("got %s\nwant %s", got, want)
	}
	if rows[2].DurationMS != 3000 || !slices.IsSortedFunc(rows, func(a, b index.Row) int { return a.Time.Compare(b.Time) }) {
		t.Errorf("got %+v", rows)
	}
}
