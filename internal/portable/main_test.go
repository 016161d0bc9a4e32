package portable

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
	"github.com/backtrail-dev/backtrail/internal/system"
)

var binary = os.Getenv("BACKTRAIL_BINARY")

func TestMain(m *testing.M) {
	if binary != "" {
		os.Exit(m.Run())
	}
	dir, err := os.MkdirTemp("", "backtrail")
	if err == nil {
		binary, err = sandbox.Build(dir)
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	os.RemoveAll(dir)
	os.Exit(code)
}

// A user has a throwaway home, and works in a folder.
type user struct {
	sandbox.Home
	t   *testing.T
	dir string
}

func newUser(t *testing.T) user {
	home, err := sandbox.NewHome(filepath.Join(tempDir(t), "A User"))
	check(t, err)
	work := string(home)
	// The home cannot be on that disk, which has no links.
	if disk := os.Getenv("CASELESS_DISK"); disk != "" {
		work, err = os.MkdirTemp(disk, "")
		check(t, err)
	}
	return user{home, t, ""}.in(filepath.Join(work, "Clients", "Shop"))
}

// tempDir is a t.TempDir that can be removed under wine too.
func tempDir(t *testing.T) string {
	dir := t.TempDir()
	t.Cleanup(func() { check(t, system.RemoveAll(dir)) })
	return dir
}

func (u user) in(dir string) user {
	check(u.t, os.MkdirAll(dir, 0o700))
	u.dir = dir
	return u
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// has takes texts that must be there, and with "!" before them, texts that must not.
func has(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, text := range wanted {
		if unwanted, isUnwanted := strings.CutPrefix(text, "!"); strings.Contains(got, unwanted) == isUnwanted {
			t.Errorf("want %q in:\n%s", text, got)
		}
	}
}

func (u user) run(args ...string) string {
	u.t.Helper()
	out, err := u.Run(u.dir, "", binary, args...)
	check(u.t, err)
	return out
}

func (u user) git(args ...string) {
	u.t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		u.t.Skip("git is not installed")
	}
	_, err := u.Run(u.dir, "", "git", args...)
	check(u.t, err)
}

// send runs a hook of the session "s", unless the payload names another.
func (u user) send(payload sandbox.Payload, args ...string) string {
	if payload.Dir == "" {
		payload.Dir = u.dir
	}
	if payload.Session == "" {
		payload.Session = "s"
	}
	if args == nil {
		args = []string{"hook"}
	}
	out, err := u.Run(u.dir, payload.String(), binary, args...)
	if err != nil {
		u.t.Error(err)
	}
	return out
}

func (u user) ask(prompt string) { u.send(sandbox.Payload{Event: "UserPromptSubmit", Prompt: prompt}) }

func (u user) reply(text string) { u.send(sandbox.Payload{Event: "Stop", Reply: text}) }

func (u user) put(name, content string) string {
	path := filepath.Join(u.dir, name)
	check(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(u.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// write makes a file of a few lines, which the agent calls by a name that may be spelled otherwise.
func (u user) write(name, calledAs string) {
	content := ""
	for i := range 4 {
		content += fmt.Sprintf("price_%d = compute(%[1]d)\r\n", i)
	}
	u.put(name, content)
	u.send(sandbox.Payload{Event: "PostToolUse", Tool: "Write", Input: &sandbox.ToolInput{FilePath: filepath.Join(u.dir, calledAs), Content: content}})
}
