//go:build unix

package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

const (
	codexRollout  = "rollout-2026-12-25T16-47-40-01a2ae19-ddcc-7ad1-9044-789178b4c121.jsonl"
	codexSession  = "01a2ae19-ddcc-7ad1-9044-789178b4c121"
	geminiChat    = "session-2026-12-25T17-05-34b33838.jsonl"
	geminiSession = "34b33838-814b-4016-a52d-7c335df75741"
)

// recorded returns a file that a real client wrote, as if it had been this user's.
func (u user) recorded(name string) string {
	data, err := os.ReadFile("../../testdata/" + name)
	check(u.t, err)
	return strings.ReplaceAll(string(data), "/home/dev", string(u.Home))
}

func (u user) put(content string, path ...string) string {
	name := u.Path(path...)
	check(u.t, os.MkdirAll(filepath.Dir(name), 0o700))
	check(u.t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

// story returns a line for each row: its client, kind, exit code and first line.
func (u user) story() string {
	var story strings.Builder
	for line := range strings.Lines(u.run("", "export", "--all-projects")) {
		var row index.Row
		check(u.t, json.Unmarshal([]byte(line), &row))
		first, _, _ := strings.Cut(row.Text, "\n")
		if row.ExitCode != nil {
			first = fmt.Sprint(*row.ExitCode, " ", first)
		}
		if row.Agent != "" {
			first = "(subagent) " + first
		}
		if row.Status != "" && row.Command != "" {
			first += " (" + row.Status + ")"
		}
		if row.Rewound {
			first += " (rewound)"
		}
		fmt.Fprintln(&story, row.Client, row.Kind, first)
	}
	return story.String()
}

func (u user) hasOnce(wanted ...string) {
	u.t.Helper()
	story := u.story()
	for _, line := range wanted {
		if n := strings.Count(story, line+"\n"); n != 1 {
			u.t.Errorf("%q stands %d times in:\n%s", line, n, story)
		}
	}
}

func TestCodexHistoryInEachFormat(t *testing.T) {
	for _, version := range []string{"0.29.0", "0.50.0", "0.100.0", "0.130.0", "0.145.0"} {
		u := newUser(t)
		u.put(u.recorded("codex/older/"+version+".jsonl"), ".codex", "sessions", "2026", "rollout-old.jsonl")
		u.run("", "import")
		u.hasOnce("codex prompt Round the cart total.", "codex edit src/cart.py", "codex reply Totals are rounded.")
		u.hasOnce("codex failure 3 echo boom; exit 3")
	}
}

func TestCodexArchiveAndItsCopies(t *testing.T) {
	u := newUser(t)
	rollout := u.recorded("codex/session/" + codexRollout)
	packer, err := zstd.NewWriter(nil)
	check(t, err)
	u.put(string(packer.EncodeAll([]byte(rollout), nil)), ".codex", "archived_sessions", codexRollout+".zst")
	u.run("", "import")
	u.hasOnce("codex prompt Add a greeting script. Never use bashisms.", "codex message Writing the script.", "codex failure 1 sh greet.sh | grep -q hello || exit 1")
	has(t, u.story(), "!Session Guide", "!environment_context")

	u.put(rollout, ".codex", "sessions", codexRollout)
	old := u.recorded("codex/older/0.145.0.jsonl")
	turns := regexp.MustCompile(`"turn_id":"[^"]*"`)
	u.put(turns.ReplaceAllString(old, `"turn_id":"external-import-turn-1"`), ".codex", "sessions", "rollout-from-claude.jsonl")
	has(t, u.run("", "import"), "Imported 0 rows")

	u.put(old, ".codex", "sessions", "rollout-parent.jsonl")
	u.run("", "import")
	parent := regexp.MustCompile(`"id":"([^"]*)"`).FindStringSubmatch(old)[1]
	u.put(strings.ReplaceAll(old, parent, "01a2ae13-0000-7000-8000-00000000f04c"), ".codex", "sessions", "rollout-fork.jsonl")
	has(t, u.run("", "import"), "Imported 0 rows")
}

func TestCodexThroughHookLinesCopiedFromClaudeCode(t *testing.T) {
	u := newUser(t)
	u.run(u.recorded("codex/PostToolUse-Bash-exit3.json"), "hook")
	has(t, u.run("", "export"), `"client":"codex"`, `!"exit_code"`)

	u.put(u.recorded("codex/session/"+codexRollout), ".codex", "sessions", "2026", "12", "25", codexRollout)
	guides := 0
	for payload := range strings.Lines(u.recorded("codex/session/hooks.jsonl")) {
		line := []string{"hook"}
		if strings.Contains(payload, `"SessionStart"`) {
			line = []string{"session", "resume"}
		}
		if strings.Contains(payload, codexSession) && strings.Contains(u.run(payload, line...), "## Last request") {
			guides++
		}
	}
	u.hasOnce("codex failure 1 sh greet.sh | grep -q hello || exit 1", "codex reply Fixed the typo in greet.sh.")
	// Both compactions were in the rollout by the first announcement.
	if guides != 1 {
		t.Errorf("%d guides were given, want 1", guides)
	}
}

func TestAGuideFitsCodexInAnyScript(t *testing.T) {
	u := newUser(t)
	payload := func(event, fields string) string {
		return fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s","cwd":%q,"transcript_path":null,"model":"m",%s}`, event, u.repo, fields)
	}
	u.run(payload("UserPromptSubmit", `"turn_id":"t","prompt":"`+strings.Repeat("価格を丸める。", 700)+`"`), "hook", "--client", "codex")
	var out struct {
		HookSpecificOutput struct{ AdditionalContext string }
	}
	check(t, json.Unmarshal([]byte(u.run(payload("SessionStart", `"source":"compact"`), "hook", "--client", "codex")), &out))
	guide := out.HookSpecificOutput.AdditionalContext
	if len(guide) > 10_000 || len(guide) < 5000 || !strings.Contains(guide, "`backtrail show ID`") {
		t.Errorf("the guide has %d bytes, and ends %q", len(guide), plain.Ending(guide, 60))
	}
}

func TestAPayloadOfNoKnownClientIsLogged(t *testing.T) {
	u := newUser(t)
	has(t, u.run(`{"hook_event_name":"OnPrompt","conversation_id":"c","prompt":"hello"}`, "hook"), "!{")
	report, _ := u.try("", "doctor")
	has(t, report, "no known client")
	has(t, u.story(), "!hello")
}

func TestGeminiHistoryInEachFormat(t *testing.T) {
	u := newUser(t)
	u.put(u.repo, ".gemini", "tmp", "shop", ".project_root")
	for from, to := range map[string]string{
		"session/" + geminiChat: geminiChat, "rewind.jsonl": "session-r.jsonl", "older/0.61.0.jsonl": "session-61.jsonl", "older/0.37.2.json": "session-37.json",
	} {
		u.put(u.recorded("gemini/"+from), ".gemini", "tmp", "shop", "chats", to)
	}
	has(t, u.run("", "import"), "from 4 sessions", "Projects: shop-")
	u.hasOnce("gemini prompt Run it.", "gemini prompt Have it reviewed.", "gemini command 1 sh greet.sh | grep -q hello", "gemini summary SUM2",
		"gemini prompt Undo me. (rewound)", "gemini prompt After rewind.", "gemini prompt Third.")
	has(t, u.story(), "!hook_context", "!session_context", "!Got it.")
	has(t, u.run("", "import", u.put(u.recorded("gemini/older/0.37.2.json"), "full.jsonl")), "Imported 0 rows from 1 session")
}

func TestGeminiFindsItsFolderByAPathInTheTranscript(t *testing.T) {
	u := newUser(t)
	path, err := filepath.Abs("../../testdata/gemini/session/" + geminiChat)
	check(t, err)
	has(t, u.run("", "import", path), "Projects: shop-")
	has(t, u.run("", "export", "--all-projects"), `"worktree":"/home/dev/shop"`)
}

func TestGeminiGetsOneGuideForEachCompression(t *testing.T) {
	u := newUser(t)
	u.put(u.repo, ".gemini", "tmp", "shop", ".project_root")
	chat := u.recorded("gemini/session/" + geminiChat)
	path := u.Path(".gemini", "tmp", "shop", "chats", geminiChat)
	upTo := func(text string) {
		end := strings.Index(chat, text)
		u.put(chat[:end+strings.Index(chat[end:], "\n")+1], ".gemini", "tmp", "shop", "chats", geminiChat)
	}
	hook := func(event, fields string) string {
		payload := fmt.Sprintf(`{"hook_event_name":%q,"session_id":%q,"cwd":%q,"transcript_path":%q,"timestamp":"2026-12-25T17:05:25Z",%s}`, event, geminiSession, u.repo, path, fields)
		return u.run(payload, "hook", "--client", "gemini")
	}
	read := func(file string) string {
		return hook("AfterTool", `"tool_name":"read_file","tool_input":{"file_path":"`+file+`"},"tool_response":{"llmContent":"x"}`)
	}
	upTo("It prints hello.")
	has(t, hook("BeforeAgent", `"prompt":"<hook_context>old</hook_context>Tidy up."`)+read("a"), "!Session Guide")
	// The agent has started a subagent, whose calls look like its own.
	upTo(`"name":"invoke_agent"`)
	has(t, read("b"), "!Session Guide")
	upTo("The review found nothing.")
	request := `"llm_request":{"messages":[{"role":"user","content":"summary"},{"role":"model","content":"Got it. Thanks for the additional context!"}]}`
	has(t, hook("BeforeModel", request), `summary\n\n# Session Guide`)
	has(t, hook("AfterTool", `"tool_name":"read_file","tool_response":{"error":{"message":"no such file"}}`), "!Session Guide")
	has(t, read("c"), "additionalContext", "Never use bashisms.")
	has(t, read("d")+hook("BeforeModel", request), "!Session Guide")
	has(t, u.story(), "gemini prompt Tidy up.", "gemini snapshot")
}

// openCodeDatabase builds the client's store from its recorded rows, with a fork of each session. Its copies have new ids.
func (u user) openCodeDatabase() string {
	path := u.put("", "data", "opencode", "opencode.db")
	db, err := sql.Open("sqlite3", path+"?_journal_mode=WAL")
	check(u.t, err)
	u.t.Cleanup(func() { check(u.t, db.Close()) })
	rows := u.recorded("opencode/rows.jsonl")
	for row := range strings.Lines(rows) {
		if !strings.Contains(row, `"parent_id":"ses_`) {
			rows += strings.NewReplacer("ses_", "ses_f", "msg_", "msg_f", "prt_", "prt_f").Replace(row)
		}
	}
	list := "[" + strings.ReplaceAll(strings.TrimSpace(rows), "\n", ",") + "]"
	for table, columns := range map[string]string{
		"session": "id parent_id directory title version time_created", "message": "id session_id time_created time_updated data",
		"part": "id message_id session_id time_updated data",
	} {
		selected := regexp.MustCompile(`\w+`).ReplaceAllString(strings.ReplaceAll(columns, " ", ", "), "value ->> '$0' AS $0")
		_, err := db.Exec("CREATE TABLE "+table+" AS SELECT "+selected+" FROM json_each(?) WHERE value ->> 'table' = ?", list, table)
		check(u.t, err)
	}
	return path
}

func TestOpenCodeHistory(t *testing.T) {
	u := newUser(t)
	path := u.openCodeDatabase()
	before, err := os.ReadFile(path + "-wal")
	check(t, err)
	has(t, u.run("", "import"), "1 record of OpenCode: session whose messages are there")
	u.hasOnce("opencode prompt Add a greeting script. Never use bashisms.", "opencode message Writing the script.", "opencode command 0 sh greet.sh",
		"opencode summary A greeting script was added.", "opencode reply The review found nothing.", "opencode reply (subagent) It is plain POSIX sh.")
	has(t, u.story(), "!prompt Review greet.sh.", "!Continue")
	has(t, u.run("", "import"), "Imported 0 rows", "1 file unchanged", "!stored already")
	if after, err := os.ReadFile(path + "-wal"); err != nil || !bytes.Equal(before, after) {
		t.Error("the client's database was changed", err)
	}
}
