package claude

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/agent/settings"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sorted(hooks []settings.Hook) []settings.Hook {
	return slices.SortedFunc(slices.Values(hooks), func(a, b settings.Hook) int { return cmp.Compare(a.Event+a.Matcher, b.Event+b.Matcher) })
}

func TestSettingsComeBackAsTheyWere(t *testing.T) {
	const theirs = `{
    "zeta": 12345678901234567890,
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "echo backtrail hook <done>"}]}],
        "PreToolUse": []
    },
    "alpha": ["é", "\u00e9"]
}
`
	for _, original := range []string{theirs, "\uFEFF" + strings.ReplaceAll(theirs, "\n", "\r\n"), `{"a":1}`, "{}\n"} {
		s := Setup{configDir: t.TempDir(), Site: agent.Site{Binary: "backtrail"}}
		target := filepath.Join(t.TempDir(), "real.json")
		check(t, os.WriteFile(target, []byte(original), 0o640))
		check(t, os.Symlink(target, s.SettingsPath(agent.User)))
		set := func(hooks []settings.Hook, wantChange bool) {
			t.Helper()
			changed, err := s.SetHooks(agent.User, hooks, false)
			check(t, err)
			settings, err := s.Read(agent.User)
			check(t, err)
			if changed != wantChange || !slices.Equal(sorted(settings.Hooks), sorted(hooks)) {
				t.Fatalf("changed: %v\n%s", changed, read(t, target))
			}
		}
		moved := Hooks([]string{"/it's my/bin/backtrail", "--db", "/a b"}, false)
		set(Hooks([]string{"/old/backtrail"}, true), true)
		set(moved, true)
		set(moved, false)
		set(nil, true)
		info, err := os.Stat(target)
		check(t, err)
		if got := string(read(t, target)); got != original || info.Mode().Perm() != 0o640 || moved[0].Program() != "/it's my/bin/backtrail" {
			t.Errorf("mode %v, and\n%q, want\n%q", info.Mode(), got, original)
		}
	}
}

func TestBadSettingsAreRefusedUntouched(t *testing.T) {
	for _, original := range []string{`{"a":1,}`, "// note\n{}", `[]`, `{"hooks":[]}`, `{"hooks":{"Stop":{}}}`} {
		s := Setup{configDir: t.TempDir()}
		check(t, os.WriteFile(s.SettingsPath(agent.User), []byte(original), 0o600))
		if _, err := s.SetHooks(agent.User, Hooks([]string{"backtrail"}, true), false); err == nil || string(read(t, s.SettingsPath(agent.User))) != original {
			t.Errorf("%s: %v", original, err)
		}
	}
}

func TestThePluginMatchesInit(t *testing.T) {
	f, err := settings.Read("../../../plugin/hooks/hooks.json", settings.Strict)
	check(t, err)
	if got, want := sorted(Setup{}.settingsIn(f).Hooks), sorted(Hooks([]string{"backtrail"}, true)); !slices.Equal(got, want) {
		t.Errorf("the plugin has %v, and init writes %v", got, want)
	}
	var list serverList
	check(t, json.Unmarshal(read(t, "../../../plugin/.mcp.json"), &list))
	if !list.Servers[serverName].equal(NewServer([]string{"backtrail"})) {
		t.Errorf("the plugin's server is %+v", list.Servers[serverName])
	}
}
