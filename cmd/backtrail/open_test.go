//go:build unix

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// A terminal runs the binary on a pseudo-terminal.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	device *os.File
	// drawn is all that was written to it.
	drawn string
}

func (u user) onTerminal(dir string, args ...string) *terminal {
	cmd := u.Command(dir, binary, args...)
	cmd.Env = append(cmd.Env, "NO_COLOR=1")
	device, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 100})
	check(u.t, err)
	stuck := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	u.t.Cleanup(func() {
		stuck.Stop()
		device.Close()
	})
	return &terminal{t: u.t, cmd: cmd, device: device}
}

// press sends keys, and returns what is drawn from then until some text appears.
func (s *terminal) press(keys, until string) string {
	s.t.Helper()
	start := len(s.drawn)
	_, err := s.device.WriteString(keys)
	check(s.t, err)
	for buffer := make([]byte, 1<<16); !strings.Contains(s.drawn[start:], until); {
		n, err := s.device.Read(buffer)
		if s.drawn += string(buffer[:n]); err != nil {
			s.t.Fatalf("%q never came after %q:\n%s", until, keys, s.drawn[start:])
		}
	}
	return s.drawn[start:]
}

func (s *terminal) exitCode() int {
	_ = s.cmd.Wait() // The code tells.
	return s.cmd.ProcessState.ExitCode()
}

func TestOpenOnATerminal(t *testing.T) {
	u := newUser(t)
	const client = "#!/bin/sh\necho \"started in $PWD with $# arguments: $*\"\nread -r line\necho \"it got $line\"\nexit 7\n"
	for _, name := range []string{"claude", "codex"} {
		check(t, os.WriteFile(u.Path("bin", name), []byte(client), 0o700))
	}
	for _, s := range [][3]string{
		{"aaaa1111", "Why is the invoice off? $(touch ran) \x1b]0;owned\a", "The tax is rounded twice."},
		{"bbbb2222", "Speed up the catalog", "I added an index."},
	} {
		u.run(sandbox.Payload{Event: "UserPromptSubmit", Session: s[0], Dir: u.repo, Prompt: s[1]}.String(), "hook")
		u.run(sandbox.Payload{Event: "Stop", Session: s[0], Dir: u.repo, Reply: s[2]}.String(), "hook")
	}
	const frameEnd, screenEnd = "\x1b[J", "\x1b[?1049l"

	s := u.onTerminal(string(u.Home), "open", "--all-projects")
	has(t, s.press("", frameEnd), "▸ bbbb2222", "  aaaa1111", "Agent: I added an index.")
	has(t, s.press("\x1b[B", frameEnd), "▸ aaaa1111", "Agent: The tax is rounded twice.")
	has(t, s.press("zebra\r", frameEnd), "no session matches")
	has(t, s.press("\x15invo", frameEnd), "▸ aaaa1111", "!bbbb2222")
	has(t, s.press("\r", "arguments: --resume aaaa1111"), screenEnd, "started in "+u.repo+" with 2")
	s.press("hello\r", "it got hello")
	has(t, s.drawn, "!\x1b]0;")
	if code := s.exitCode(); code != 7 {
		t.Errorf("exit code %d, want the client's", code)
	}

	s = u.onTerminal(u.repo, "open", "aaaa11", "--in", "codex")
	has(t, s.press("\r", "it got"), "with 1 arguments: Take over from session aaaa1111", "# Session Guide", "$(touch ran)", "!\x1b")
	s.exitCode()
	if _, err := os.Stat(u.repo + "/ran"); err == nil {
		t.Error("a prompt ran as a command")
	}

	s = u.onTerminal(u.repo, "open", "catalog")
	s.press("", frameEnd)
	s.press("\x03", screenEnd)
	if code := s.exitCode(); code != 1 {
		t.Errorf("exit code %d after Ctrl-C", code)
	}

	s = u.onTerminal(u.repo, "open")
	s.press("", frameEnd)
	check(t, s.cmd.Process.Signal(os.Interrupt))
	s.press("", screenEnd)
	s.exitCode()
}
