package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/agent"
)

var own = owner{agent.Target{Binary: "renamed"}, OnEach("Stop")}

func TestOnlyOurOwnHookLinesAreOurs(t *testing.T) {
	for hook, want := range map[Hook]bool{
		{Command: "backtrail hook"}: true,
		{Command: "'/my tools/backtrail' --db /x session resume --if-snapshot"}: true,
		{Command: "/bin/renamed hook --client codex" + neverFails}:              true,
		{Event: "Stop", Command: "backtrail session resume --budget 900"}:       true,
		{Event: "Other", Command: "backtrail session resume --budget 900"}:      false,
		{Event: "Stop", Command: "backtrail hook && notify"}:                    true,
		{Event: "Other", Command: "backtrail hook && notify"}:                   false,
		{Event: "Stop", Command: "backtrail sync"}:                              false,
		{Event: "Stop", Command: "echo backtrail hook"}:                         false,
		{Event: "Stop", Command: "other-backtrail hook"}:                        false,
		{Event: "Stop", Command: "backtrail"}:                                   false,
	} {
		if got := own.has(hook); got != want {
			t.Errorf("%v: got %v", hook, got)
		}
	}
}

func TestAHookLineKeepsWhatTheUserAdded(t *testing.T) {
	t.Setenv("HOME", "/new")
	for current, want := range map[string]string{
		"/old/backtrail --db /x session resume":                          "/new/backtrail session resume",
		"TZ=UTC /old/backtrail session resume --budget $N 2>>$HOME/e":    "TZ=UTC /new/backtrail session resume --budget $N 2>>$HOME/e",
		"[ -x /old/backtrail ] && /old/backtrail session resume || true": "[ -x /new/backtrail ] && /new/backtrail session resume || true",
		"$HOME/backtrail session resume":                                 "$HOME/backtrail session resume",
		`"/new/backtrail" session resume --budget 900`:                   `"/new/backtrail" session resume --budget 900`,
		`"/old/backtrail" session resume --budget 900`:                   "/new/backtrail session resume --budget 900",
	} {
		if got := own.updated(Hook{Command: current}, Hook{Command: "/new/backtrail session resume"}).Command; got != want {
			t.Errorf("%s: got %s", current, got)
		}
	}
}

func TestAServersCommandKeepsWhatTheUserAdded(t *testing.T) {
	for current, want := range map[string]string{
		"":                            "/new/backtrail mcp",
		"/old/backtrail --db /x mcp":  "/new/backtrail mcp",
		"/home/my-wrapper.sh":         "/home/my-wrapper.sh",
		"/old/bt mcp --allow-private": "/new/backtrail mcp --allow-private",
		"nice -n 5 backtrail mcp --allow-private": "nice -n 5 /new/backtrail mcp --allow-private",
	} {
		got := ServerCommand(strings.Fields(current), agent.Request{Program: []string{"/new/backtrail"}})
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s", current, got)
		}
	}
}

func TestEachClientOnWindowsGetsALineThatItsShellRuns(t *testing.T) {
	for _, c := range []struct {
		file          HookFile
		program, want string
	}{
		{HookFile{TakesArgs: true}, "C:/Users/A B/backtrail.exe", `"command":"C:/Users/AB/backtrail.exe","args":["hook","--client","x"]`},
		{HookFile{TakesArgs: true}, "backtrail", `"command":"backtrailhook--clientx"}`},
		{HookFile{NeverFails: true}, "C:/bin/backtrail.exe", `"command":"C:/bin/backtrail.exehook--clientx"}`},
		{HookFile{}, "C:/Users/O'Hara/backtrail.exe", `"command":"&'C:/Users/O''Hara/backtrail.exe'hook--clientx"}`},
	} {
		c.file.Path, c.file.Client, c.file.Hooks = filepath.Join(t.TempDir(), "hooks.json"), "x", OnEach("Stop")
		// The program was started as "backtrail". The first line is from before it moved.
		request := agent.Request{Target: agent.Target{Binary: "backtrail", IsWindows: true}, Briefing: true}
		for i, program := range []string{"C:/old place/Backtrail.EXE", c.program, c.program} {
			request.Program = []string{program}
			if i == 0 && c.program == Name {
				continue
			}
			if change, err := c.file.Apply(t.Context(), request); err != nil || change.IsNeeded != (i < 2) {
				t.Fatalf("%s, run %d: got %+v, %v", program, i, change, err)
			}
		}
		data, _ := os.ReadFile(c.file.Path)
		if got := strings.Join(strings.Fields(string(data)), ""); !strings.Contains(got, c.want) || strings.Count(got, `"type"`) != 1 {
			t.Errorf("got %s", data)
		}
		if programs := c.file.Inspect(request.Target).Programs; !slices.Equal(programs, []string{c.program}) {
			t.Errorf("it runs %q", programs)
		}
	}
}
