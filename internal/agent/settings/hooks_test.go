package settings

import (
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/agent"
)

var own = owner{"renamed", OnEach("Stop")}

func TestOnlyOurOwnHookLinesAreOurs(t *testing.T) {
	for hook, want := range map[Hook]bool{
		{Command: "backtrail hook"}: true,
		{Command: "'/my tools/backtrail' --db /x session resume --if-snapshot"}: true,
		{Command: "/bin/renamed hook --client codex" + neverFails}:              true,
		{"Stop", "", "backtrail session resume --budget 900"}:                   true,
		{"Other", "", "backtrail session resume --budget 900"}:                  false,
		{"Stop", "", "backtrail hook && notify"}:                                false,
		{"Stop", "", "backtrail sync"}:                                          false,
		{"Stop", "", "echo backtrail hook"}:                                     false,
		{"Stop", "", "other-backtrail hook"}:                                    false,
		{"Stop", "", "backtrail"}:                                               false,
	} {
		if got := own.has(hook); got != want {
			t.Errorf("%v: got %v", hook, got)
		}
	}
}

func TestAHookLineKeepsWhatTheUserAdded(t *testing.T) {
	for current, want := range map[string]string{
		"/old/backtrail --db /x session resume":                       "/new/backtrail session resume",
		"TZ=UTC /old/backtrail session resume --budget $N 2>>$HOME/e": "TZ=UTC /new/backtrail session resume --budget $N 2>>$HOME/e",
		`"/new/backtrail" session resume --budget 900`:                `"/new/backtrail" session resume --budget 900`,
		`"/old/backtrail" session resume --budget 900`:                "/new/backtrail session resume --budget 900",
	} {
		if got := own.updated(current, "/new/backtrail session resume"); got != want {
			t.Errorf("%s: got %s", current, got)
		}
	}
}

func TestAServersCommandKeepsWhatTheUserAdded(t *testing.T) {
	for current, want := range map[string]string{
		"":                            "/new/backtrail mcp",
		"/old/backtrail --db /x mcp":  "/new/backtrail mcp",
		"/old/bt mcp --allow-private": "/new/backtrail mcp --allow-private",
		"nice -n 5 backtrail mcp --allow-private": "nice -n 5 /new/backtrail mcp --allow-private",
	} {
		got := ServerCommand(strings.Fields(current), agent.Request{Program: []string{"/new/backtrail"}})
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s", current, got)
		}
	}
}
