//go:build unix

package main

import "testing"

func TestCompletion(t *testing.T) {
	u := newUser(t)
	for _, shell := range []string{"bash", "zsh", "fish"} {
		has(t, u.run("", "completion", shell), "complete ")
	}
	u.shell("git branch tax; git branch 'ta$(x)'")
	for line, want := range map[string]string{
		"search --all-b": "--all-branches", "search --kind prompt,fa": "prompt,failure", "sync --share p": "pushed",
		"open --in cu": "cursor", "init --agent ge": "gemini", "log --branch ta": "tax", "pr ta": "tax", "usage --by mo": "model",
	} {
		cmd := u.Command(u.repo, binary)
		cmd.Env = append(cmd.Env, "COMP_LINE=backtrail "+line)
		if out, err := cmd.Output(); err != nil || string(out) != want+"\n" {
			t.Errorf("%s: got %q, %v", line, out, err)
		}
	}
}
