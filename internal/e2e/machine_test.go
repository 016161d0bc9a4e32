//go:build e2e

// Package e2e runs the real clients against a scripted model. Each
// client gets an empty environment, a throwaway home folder and only loopback.
package e2e

import (
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

var binary string

func TestMain(m *testing.M) {
	if os.Getenv("BACKTRAIL_E2E_CLAUDE") == "" {
		log.Fatal("run these tests with `make e2e`, which installs the clients")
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

// A machine is a new user's home folder, with some clients and one repository.
type machine struct {
	*testing.T
	sandbox.Home
	repo string
}

const failingTest = "echo 'cart_test.go:12:3: undefined: roundHalfUp'; exit 1"

func newMachine(t *testing.T, clients ...string) *machine {
	home, err := sandbox.NewHome(t.TempDir())
	m := &machine{t, home, home.Path("shop")}
	m.check(err)
	m.check(home.InstallFromPath("bash"))
	m.check(home.InstallFromPath("node"))
	for _, client := range clients {
		m.check(home.Install(client, os.Getenv("BACKTRAIL_E2E_"+strings.ToUpper(client))))
	}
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

// timeout is how long a client may run before it is taken to be stuck.
const timeout = 4 * time.Minute

// command prepares a client. It is killed, with its children, when the test ends or runs out of timeout.
func (m *machine) command(client string, args ...string) *exec.Cmd {
	cmd := m.Command(m.repo, client, args...)
	cmd.Env = append(cmd.Env, "SHELL="+m.Path("bin", "bash"), "TMPDIR="+m.Path("tmp"))
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	stuck := time.AfterFunc(timeout, func() { kill(cmd) })
	m.Cleanup(func() {
		stuck.Stop()
		kill(cmd)
	})
	return cmd
}

func kill(cmd *exec.Cmd) {
	if cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // It may have ended by itself.
	}
}

// serve starts a model's API, and returns its address.
func (m *machine) serve(api http.HandlerFunc) string {
	server := httptest.NewServer(api)
	m.Cleanup(server.Close)
	return server.URL
}

func (m *machine) write(path, content string) {
	m.check(os.MkdirAll(filepath.Dir(path), 0o700))
	m.check(os.WriteFile(path, []byte(content), 0o600))
}
