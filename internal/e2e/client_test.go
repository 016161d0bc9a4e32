//go:build e2e

// Package e2e runs the real Claude Code client against a scripted model. The
// client gets an empty environment, a throwaway home folder and only loopback.
package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

var binary string

func TestMain(m *testing.M) {
	if os.Getenv("BACKTRAIL_E2E_CLIENT") == "" {
		log.Fatal("run these tests with `make e2e`, which installs the client")
	}
	if err := sandbox.OnlyLoopback(); err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "backtrail e2e")
	if err == nil {
		binary, err = sandbox.Build(dir)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

// A machine is a new user's home folder, with the client and one repository.
type machine struct {
	*testing.T
	sandbox.Home
	repo string
}

const failingTest = "echo 'cart_test.go:12:3: undefined: roundHalfUp'; exit 1"

func newMachine(t *testing.T) *machine {
	home, err := sandbox.NewHome(t.TempDir())
	m := &machine{t, home, home.Path("shop")}
	m.check(err)
	m.check(home.InstallFromPath("bash"))
	m.check(home.Install("claude", os.Getenv("BACKTRAIL_E2E_CLIENT")))
	for _, dir := range []string{m.repo, home.Path("tmp")} {
		m.check(os.Mkdir(dir, 0o700))
	}
	// The script's text differs from its name, so the error can reach the model only as output.
	m.check(os.WriteFile(m.repo+"/test.sh", []byte("if [ -f round.go ]; then echo ok; else "+failingTest+"; fi\n"), 0o600))
	m.sh("git init -q -b main && git add -A && git commit -qm start")
	return m
}

func (m *machine) check(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) run(program string, args ...string) string {
	m.Helper()
	out, err := m.Home.Run(m.repo, "", program, args...)
	if err != nil {
		m.Fatal(err, out)
	}
	return out
}

func (m *machine) sh(script string) { m.run("sh", "-c", script) }

func (m *machine) has(text string, wanted ...string) {
	m.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			m.Errorf("%q is missing from:\n%s", part, text[max(0, len(text)-6000):])
		}
	}
}

func (m *machine) lacks(text string, unwanted ...string) {
	m.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			m.Errorf("%q should not be in:\n%s", part, text[max(0, len(text)-6000):])
		}
	}
}

// A session is one running client.
type session struct {
	*machine
	model  *model
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Scanner
	stderr bytes.Buffer
	// refusal is the answer whenever the client asks for permission.
	refusal string
}

func (m *machine) start(dir string, flags ...string) *session {
	s := &session{machine: m, model: &model{}}
	server := httptest.NewServer(s.model)
	m.Cleanup(server.Close)
	s.cmd = m.Command(dir, "claude", "-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json",
		"--permission-mode", "default", "--allowedTools", "Bash,Write,EnterWorktree,mcp__backtrail,mcp__plugin_backtrail_backtrail")
	s.cmd.Args = append(s.cmd.Args, flags...)
	s.cmd.Env = append(s.cmd.Env, "SHELL="+m.Path("bin", "bash"), "TMPDIR="+m.Path("tmp"), "CLAUDE_CODE_TMPDIR="+m.Path("tmp"),
		"XDG_RUNTIME_DIR="+m.Path("tmp"), "ANTHROPIC_API_KEY=none", "ANTHROPIC_BASE_URL="+server.URL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1")
	s.cmd.Stderr, s.cmd.WaitDelay = &s.stderr, time.Second
	stdout, err := s.cmd.StdoutPipe()
	m.check(err)
	s.stdin, err = s.cmd.StdinPipe()
	m.check(err)
	s.stdout = bufio.NewScanner(stdout)
	s.stdout.Buffer(nil, 16<<20)
	m.check(s.cmd.Start())
	stuck := time.AfterFunc(3*time.Minute, func() { _ = s.cmd.Process.Kill() })
	m.Cleanup(func() {
		s.end()
		stuck.Stop()
	})
	return s
}

func (s *session) end() {
	if s.cmd.ProcessState == nil {
		s.check(s.stdin.Close())
		_ = s.cmd.Wait() // A client that died has failed the test in ask.
	}
}

func (s *session) send(prompt string) {
	fmt.Fprintf(s.stdin, `{"type":"user","message":{"role":"user","content":%s}}`+"\n", encode(prompt))
}

// ask sends a prompt, plays the replies, and returns the text of the model's last request.
func (s *session) ask(prompt string, replies ...reply) string {
	s.Helper()
	s.model.mu.Lock()
	s.model.script = replies
	s.model.mu.Unlock()
	s.send(prompt)
	for s.stdout.Scan() {
		var event struct {
			Type    string
			IsError bool   `json:"is_error"`
			Request string `json:"request_id"`
		}
		err := json.Unmarshal(s.stdout.Bytes(), &event)
		if event.Type == "control_request" {
			fmt.Fprintf(s.stdin, `{"type":"control_response","response":{"subtype":"success","request_id":%q,"response":{"behavior":"deny","message":%s}}}`+"\n",
				event.Request, encode(s.refusal))
		}
		if err != nil || event.Type != "result" {
			continue
		}
		s.model.mu.Lock()
		defer s.model.mu.Unlock()
		if event.IsError || len(s.model.script) > 0 {
			s.Fatalf("%q ended with %d replies unplayed: %s", prompt, len(s.model.script), s.stdout.Text())
		}
		return s.model.last
	}
	s.Fatalf("the client ended during %q: %s", prompt, &s.stderr)
	return ""
}

// guideIn returns the last Session Guide in a request.
func (m *machine) guideIn(request string) string {
	m.Helper()
	start := strings.LastIndex(request, "# Session Guide")
	if start < 0 {
		m.Fatalf("the model got no guide:\n%s", request[max(0, len(request)-4000):])
	}
	guide, _, _ := strings.Cut(request[start:], "`backtrail show ID`")
	return guide
}
