//go:build unix

package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func readFile(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func TestTheReadmesExamplesRun(t *testing.T) {
	u, readme := newUser(t), readFile(t, "../../README.md")
	check(t, os.WriteFile(u.repo+"/README.md", []byte(readme), 0o600))
	check(t, os.WriteFile(u.repo+"/money.py", []byte("cents = 1\n"), 0o600))
	u.run("", "init")
	_, err := u.Run(u.repo, "", "git", "switch", "-qc", "topic")
	check(t, err)
	all := ""
	for _, example := range regexp.MustCompile(`(?m)^\$ (.*)$`).FindAllStringSubmatch(readme, -1) {
		out, err := u.Run(u.repo, "", "sh", "-c", example[1])
		check(t, err)
		all += out
	}
	has(t, all, "Stored note", "On branch topic", "chunks, indexed", "## Pinned notes", "intact")
}

func TestTheReadmeShowsTheDemosGuide(t *testing.T) {
	demo := exec.Command("sh", "../../docs/demo/run.sh", binary)
	demo.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}
	out, err := demo.Output()
	check(t, err)
	withoutIDs := func(text string) string {
		return regexp.MustCompile("`[0-9a-z]{7}`|`[0-9a-z]{12}`").ReplaceAllString(text, "ID")
	}
	guide, search, _ := strings.Cut(strings.TrimPrefix(string(out), "$ backtrail session resume\n"), "\n$ ")
	has(t, withoutIDs(readFile(t, "../../README.md")), "````markdown\n"+withoutIDs(guide)+"````")
	has(t, search, "asked  Why were the invoices a cent off?", "$ backtrail search", "$ backtrail pr", "1 of 1 line kept")
}

func TestEveryCommandHasAnExampleAndIsInTheManual(t *testing.T) {
	u, manual := newUser(t), readFile(t, "../../docs/commands.md")
	commands := regexp.MustCompile(`(?m)^  ([a-z]+(?: [a-z]+)?)  `).FindAllStringSubmatch(u.run("", "--help"), -1)
	if len(commands) < 20 {
		t.Fatalf("found only %q", commands)
	}
	for _, command := range commands {
		has(t, u.run("", append(strings.Fields(command[1]), "--help")...), "Example")
		has(t, manual, "`"+command[1])
	}
}

func TestCompletion(t *testing.T) {
	u := newUser(t)
	for _, shell := range []string{"bash", "zsh", "fish"} {
		has(t, u.run("", "completion", shell), "complete ")
	}
	cmd := u.Command(u.repo, binary)
	cmd.Env = append(cmd.Env, "COMP_LINE=backtrail search --all-b")
	out, err := cmd.Output()
	check(t, err)
	has(t, string(out), "--all-branches\n", "!--json")
}
