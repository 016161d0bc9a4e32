//go:build unix

package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

// binary is built from this package, so that the tests run what users run.
var binary string

func TestMain(m *testing.M) {
	sandbox.SeedProperties()
	// Each check runs the binary some hundred times.
	if err := flag.Set("rapid.checks", "5"); err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "backtrail test")
	if err == nil {
		binary, err = sandbox.Build(dir)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

func TestScripts(t *testing.T) {
	recorded, err := filepath.Abs("../../testdata")
	check(t, err)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			home, err := sandbox.NewHome(filepath.Join(env.WorkDir, ".home"))
			if err != nil {
				return err
			}
			env.Vars = append(home.Env(), "WORK="+env.WorkDir, "STORE="+home.Store(), "RECORDED="+recorded, "TZ=UTC")
			return home.Install("backtrail", binary)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"repo": makeRepo, "as": become, "published": published, "send": send, "sql": runSQL},
	})
}

// repo DIR makes a repository with one commit, and enters it.
func makeRepo(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sh", "-c", `git init -q -b main "$0" && cd "$0" && git add -A && git commit -q --allow-empty -m "$PWD"`, args[0]))
	ts.Check(ts.Chdir(args[0]))
}

// send SESSION prompt|reply|edit|write|change|pass|fail|snapshot|compacted|startup [ARG...] runs that event's hook in the current folder.
func send(ts *testscript.TestScript, _ bool, args []string) {
	args = append(args, "", "")
	calls := ts.Getenv("CALLS") + "."
	ts.Setenv("CALLS", calls)
	p, command := sandbox.Payload{Session: args[0], Dir: ts.MkAbs("."), Call: calls, DurationMS: 900}, []string{"hook"}
	switch args[1] {
	case "prompt":
		ts.Setenv("TURN_"+args[0], calls)
		p.Event, p.Prompt = "UserPromptSubmit", args[2]
	case "reply":
		p.Event, p.Reply = "Stop", args[2]
	case "edit":
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(args[3]+"\n"), 0o600))
		p.Event, p.Tool, p.Input = "PostToolUse", "Write", &sandbox.ToolInput{FilePath: ts.MkAbs(args[2]), Content: args[3]}
	case "write":
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(ts.ReadFile(args[3])), 0o600))
		p.Event, p.Tool, p.Input = "PostToolUse", "Write", &sandbox.ToolInput{FilePath: ts.MkAbs(args[2]), Content: ts.ReadFile(args[3])}
	case "change":
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(args[4]), 0o600))
		p.Event, p.Tool, p.Input = "PostToolUse", "Edit", &sandbox.ToolInput{FilePath: ts.MkAbs(args[2]), OldString: ts.ReadFile(args[3]), NewString: args[4]}
	case "pass":
		p.Event, p.Tool, p.Input, p.Response = "PostToolUse", "Bash", &sandbox.ToolInput{Command: args[2]}, &sandbox.Output{Stdout: args[3]}
	case "fail":
		p.Event, p.Tool, p.Input, p.Error = "PostToolUseFailure", "Bash", &sandbox.ToolInput{Command: args[2]}, "Exit code 1\n"+args[3]
	case "snapshot":
		p.Event, command = "PreCompact", []string{"session", "snapshot"}
	case "compacted":
		p.Event, command = "SessionStart", []string{"session", "resume", "--if-snapshot"}
	case "startup":
		p.Event, command = "SessionStart", []string{"session", "resume"}
	default:
		ts.Fatalf("unknown event %s", args[1])
	}
	p.Turn = ts.Getenv("TURN_" + args[0])
	ts.Check(os.WriteFile(ts.Getenv("HOME")+"/payload", []byte(p.String()), 0o600))
	ts.Check(ts.Exec("sh", append([]string{"-c", `exec backtrail "$@" < "$HOME/payload"`, "sh"}, command...)...))
}

// sql DATABASE FILE runs the statements in FILE.
func runSQL(ts *testscript.TestScript, _ bool, args []string) {
	db, err := sql.Open("sqlite3", ts.MkAbs(args[0]))
	ts.Check(err)
	_, err = db.Exec(ts.ReadFile(args[1]))
	ts.Check(err)
	ts.Check(db.Close())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A user has a throwaway home with one repository, for tests that a script cannot express.
type user struct {
	t *testing.T
	sandbox.Home
	repo string
}

func newUser(t *testing.T) user {
	home, err := sandbox.NewHome(t.TempDir())
	check(t, err)
	check(t, home.Install("backtrail", binary))
	_, err = home.Run(string(home), "", "sh", "-c", "git init -q -b main shop && cd shop && git commit -q --allow-empty -m start")
	check(t, err)
	return user{t, home, home.Path("shop")}
}

func (u user) run(stdin string, args ...string) string {
	u.t.Helper()
	out, err := u.Run(u.repo, stdin, binary, args...)
	if err != nil {
		u.t.Fatal(err, out)
	}
	return out
}

// try returns a command's stdout and stderr together, and its exit code.
func (u user) try(stdin string, args ...string) (string, int) {
	cmd := u.Command(u.repo, binary, args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

func (u user) prompt(text string) string {
	return sandbox.Payload{Event: "UserPromptSubmit", Session: "s", Turn: "t", Dir: u.repo, Prompt: text}.String()
}

func (u user) texts() (texts []string) {
	for line := range bytes.Lines([]byte(u.run("", "export"))) {
		var row struct{ Text string }
		check(u.t, json.Unmarshal(line, &row))
		texts = append(texts, row.Text)
	}
	return texts
}

func has[T any](t *testing.T, got T, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if part, absent := strings.CutPrefix(want, "!"); strings.Contains(fmt.Sprint(got), part) == absent {
			t.Errorf("want %q in:\n%.3000v", want, got)
		}
	}
}

// as NAME enters that person's clone of $WORK/remote.git, with a store of their own.
func become(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Chdir(ts.Getenv("WORK")))
	ts.Check(ts.Exec("sh", "-c", `test -d "$0" || { git clone -q remote.git "$0" && git -C "$0" config user.name "$0"; }`, args[0]))
	ts.Setenv("BACKTRAIL_DB", ts.MkAbs(args[0]+".db"))
	ts.Check(ts.Chdir(args[0]))
}

// published [REPOSITORY] prints all that is reachable from sync's refs on the remote, or every object of another repository.
func published(ts *testscript.TestScript, _ bool, args []string) {
	script := `git -C "$WORK/remote.git" log -p --glob='refs/backtrail/*'`
	if len(args) > 0 {
		script = `git -C ` + args[0] + ` cat-file --batch-all-objects --batch`
	}
	ts.Check(ts.Exec("sh", "-c", script))
}
