package portable

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

func TestASessionFromInitToForget(t *testing.T) {
	u := newUser(t)
	has(t, u.run("init", "--agent", "claude", "--agent", "codex", "--agent", "gemini", "--agent", "opencode"), "Added the hooks", "A User/.claude")
	has(t, u.run("init"), "!Added")

	u.ask("Round the walrus prices")
	u.write("src/price.go", "src/price.go")
	u.send(sandbox.Payload{
		Event: "PostToolUseFailure", Tool: "PowerShell", Input: &sandbox.ToolInput{Command: `go.exe test .\src`}, Error: "Exit code 1\n--- FAIL: TestCent",
	})
	u.send(sandbox.Payload{Event: "PostToolUse", Tool: "PowerShell", Input: &sandbox.ToolInput{Command: `Remove-Item src\old.go`}, Response: &sandbox.Output{}})
	u.reply("One test fails.")
	u.send(sandbox.Payload{Event: "PreCompact"}, "session", "snapshot")
	has(t, u.send(sandbox.Payload{Event: "SessionStart", Source: "compact"}, "session", "resume"),
		"Round the walrus prices", "`src/price.go`", "src/old.go", "## Failures", "TestCent")
	has(t, u.run("search", "--file", filepath.FromSlash("src/price.go")), "Round the walrus prices")

	transcript := fmt.Sprintf(`{"type":"user","sessionId":"past","uuid":"1","cwd":%q,"message":{"content":"Sort the lemur invoices"}}`, u.dir)
	u.in(u.Path(".claude", "projects", "shop")).put("past.jsonl", transcript+"\r\n")
	has(t, u.run("import"), "Imported 1 row")
	has(t, u.run("search", "lemur"), "Sort the lemur invoices")
	has(t, u.run("fetch", filepath.Dir(u.put("docs/tax.md", "# Tax\n\nThe otter pays none.\n"))), "docs/tax.md")

	// The second one finds the journal of the first empty.
	has(t, u.run("forget", "--yes", "--matching", "walrus")+u.run("forget", "--yes", "--matching", "lemur"), "Removed")
	store, err := os.ReadFile(u.Store())
	check(t, err)
	for word, want := range map[string]bool{"walrus": false, "lemur": false, "otter": true} {
		if strings.Contains(string(store), word) != want {
			t.Errorf("%s in the store: want %v", word, want)
		}
	}
	has(t, u.run("init", "--uninstall"), "Removed the hooks")
}

func TestParallelWritersLoseNothing(t *testing.T) {
	const writers, each = 4, 5
	u := newUser(t)
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			for i := range each {
				u.send(sandbox.Payload{Event: "UserPromptSubmit", Session: fmt.Sprint("s", writer), Prompt: fmt.Sprint("Request ", writer, i)})
			}
		})
	}
	all.Wait()
	if got := strings.Count(u.run("export"), `"kind":"prompt"`); got != writers*each {
		t.Errorf("%d prompts are stored", got)
	}
	report, _ := u.Run(u.dir, "", binary, "doctor")
	has(t, report, "intact")
}

func TestARuleCoversTheFoldersBelowIt(t *testing.T) {
	u := newUser(t)
	typed := spellingsOf(u.dir)[min(2, len(spellingsOf(u.dir))-1)]
	u.in(filepath.Dir(filepath.Clean(typed))).run("disable")
	for _, dir := range spellingsOf(u.dir) {
		u.send(sandbox.Payload{Event: "UserPromptSubmit", Dir: dir, Prompt: "Keep the walrus out"})
	}
	u.in(filepath.Dir(u.dir) + "2").send(sandbox.Payload{Event: "UserPromptSubmit", Session: "other", Prompt: "Let the lemur in"})
	has(t, u.run("export", "--all-projects"), "lemur", "!walrus")
}

func TestEverySpellingOfAFolderIsOneProject(t *testing.T) {
	u := newUser(t)
	spellings := spellingsOf(u.dir)
	for i, dir := range spellings {
		u.send(sandbox.Payload{Event: "UserPromptSubmit", Dir: dir, Prompt: fmt.Sprint("Request ", i)})
	}
	if export := u.run("export"); strings.Count(export, `"worktree":"`+filepath.ToSlash(u.dir)+`"`) != len(spellings) {
		t.Errorf("got %s", export)
	}
}

// spellingsOf returns those by which this system and this disk know a folder.
func spellingsOf(dir string) []string {
	all := []string{dir, dir + string(filepath.Separator)}
	lower := strings.Replace(dir, filepath.FromSlash("Clients/Shop"), filepath.FromSlash("clients/shop"), 1)
	if _, err := os.Stat(lower); err == nil {
		all = append(all, lower)
	}
	if runtime.GOOS == "windows" {
		slashed := filepath.ToSlash(dir)
		all = append(all, slashed, strings.ToLower(dir), "/"+strings.ToLower(dir[:1])+slashed[2:])
	}
	return all
}

func TestProxyPassesOnOutputAndExitCode(t *testing.T) {
	u := newUser(t)
	has(t, u.run("proxy", binary, "--version"), "backtrail")
	cmd := u.Command(u.dir, binary, "proxy", binary, "show", "nothing")
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), "error") {
		t.Errorf("got %s, %v", out, cmd.ProcessState)
	}
}
