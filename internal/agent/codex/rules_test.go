package codex

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/capture"
)

func TestOnlyTheUsersWordsAreAPrompt(t *testing.T) {
	const preamble = "# Context from my IDE setup:\n\n## Active file: a.py\n\n"
	for message, want := range map[string]string{
		preamble + "## My request for Codex:\nRound it\n":                                   "Round it",
		"\n# Files mentioned by the user:\n\n## a.py\n\n## My request:\nRound it":           "Round it",
		preamble + "## My request for Codex:\nselected\n## My request for Codex:\nRound it": "Round it",
		"# Diff comments:\nComment: too slow\n## My request for Codex:\n":                   "# Diff comments:\nComment: too slow",
		preamble + "## My request for Codex:\n":                                             "",
		"<heartbeat>\n  <automation_id>a":                                                   "",
		"# Plan\n\nRound it":                                                                "# Plan\n\nRound it",
		"Why does it add\n## My request for Codex:\nthere?":                                 "Why does it add\n## My request for Codex:\nthere?",
	} {
		e := userEvent(capture.Event{}, message)
		if e.IsDisowned {
			e.Text = ""
		}
		if e.Text != want {
			t.Errorf("%q: got %q", message, e.Text)
		}
	}
}

func describe(r result) string {
	words := []string{strings.TrimSpace(r.output)}
	if r.exitCode != nil {
		words = append(words, fmt.Sprint("exit ", *r.exitCode))
	}
	for word, isSet := range map[string]bool{"running": r.process != 0, "failed": r.hasFailed, "interrupted": r.isInterrupted, "refused": r.isRefused} {
		if isSet {
			words = append(words[1:], word)
		}
	}
	return strings.Join(words, ", ")
}

func TestAResultInEachForm(t *testing.T) {
	for text, want := range map[string]string{
		`{"output":"no","metadata":{"exit_code":2}}`:                       "no, exit 2",
		"Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 5":        "Exit code: 5, exit 0",
		"Process exited with code -1\nOutput:":                             ", exit -1",
		"Process running with session ID 7\nOutput:\nexited with code 1":   "running",
		"failed in sandbox: \nexit code: 0":                                "failed",
		"failed in sandbox X: sandbox denied exec error, exit code: 3, ok": "exit 3, failed",
		"command timed out after 10 milliseconds":                          "failed",
		"Exit code: 0\nOutput:\ncommand timed out after 10 milliseconds":   "command timed out after 10 milliseconds, exit 0",
		"exec command rejected by user":                                    "refused",
		"Wall time: 2 seconds\naborted by user":                            "interrupted",
		"it said exit code: 4":                                             "it said exit code: 4",
	} {
		if got := describe(readResult(text)); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestAPatchInAShellIsAnEdit(t *testing.T) {
	const patch, applied = " <<'E'\n*** Begin Patch\n*** Add File: a.py\n+one\n*** End Patch\nE\n", patchApplied + "\nA a.py"
	long := strings.Replace(patch, "+one\n", strings.Repeat("+one\n", 20_000), 1)
	for _, c := range []struct{ command, output, want string }{
		{"apply_patch" + patch, applied, "[edit /shop/a.py]"},
		{"apply_patch" + long, "Exit code: 0\nOutput:\n" + applied, "[edit /shop/a.py]"},
		{"cd 'my lib' && applypatch" + patch, applied, "[edit /shop/my lib/a.py]"},
		{"apply_patch '*** Begin Patch\n*** Add File: a.py\n+one\n*** End Patch'", applied, "[edit /shop/a.py]"},
		{"apply_patch" + patch + "make", applied, "[edit /shop/a.py command ]"},
		{"apply_patch" + patch + "apply_patch" + strings.Replace(patch, "a.py", "b.py", 1), applied, "[edit /shop/a.py]"},
		{"apply_patch" + patch, "apply_patch verification failed", "[command ]"},
		{"cat" + patch, applied, "[command ]"},
	} {
		var got []string
		for _, e := range withPatches(result{output: c.output}.applyTo(capture.Event{Dir: "/shop", Command: c.command})) {
			got = append(got, string(e.Kind)+" "+e.Path)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%.80q: got %v", c.command, got)
		}
	}
}

func TestAScriptGivesWhatItShows(t *testing.T) {
	const (
		done, first, second = "Script completed\nOutput:\n", `{"exit_code":1,"output":"a"}`, `{"exit_code":0,"output":"b"}`
		one, two            = `text(await tools.exec_command({cmd: "make \"x\"", workdir: "lib"}));`, `text(await tools.exec_command({"cmd": "ls"}))`
	)
	for _, c := range []struct {
		script string
		texts  []string
		want   string
	}{
		{one + two, []string{done, first, second}, `make "x" in /shop/lib: a true; ls in /shop: b false; `},
		{two, []string{done + "a.py"}, "ls in /shop: a.py false; reported"},
		{one + two, []string{done, first}, `make "x" in /shop/lib:  false; ls in /shop:  false; reported`},
		{`tools.exec_command({cmd: "rm " + name})`, []string{done, first}, "reported"},
		{`a = await tools.exec_command({cmd: "a"}); b = await tools.exec_command({cmd: "b"}); text(b); text(a)`, []string{done, first, second},
			"a in /shop:  false; b in /shop:  false; reported"},
		{`if (ready) { await tools.exec_command({cmd: "git push"}) }`, []string{done}, "reported"},
		{"// " + one + "\n" + strings.Replace(two, `"ls"`, `"echo 'if (x)' http://a"`, 1), []string{done, second}, "echo 'if (x)' http://a in /shop: b false; "},
		{two, []string{"Script failed\nOutput:\nSyntaxError"}, "reported"},
	} {
		var r rollout
		verdict := r.readScript(capture.Event{Dir: "/shop"}, c.script, c.texts)
		got := ""
		for _, item := range r.End() {
			got += fmt.Sprintf("%s in %s: %s %v; ", item.Command, item.Dir, item.Text, item.Failed)
		}
		if verdict.Unread != "" {
			got += "reported"
		}
		if got != c.want {
			t.Errorf("%s: got %s", c.script, got)
		}
	}
}
