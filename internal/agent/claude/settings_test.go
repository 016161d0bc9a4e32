package claude

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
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
		file := settings.HookFile{Path: filepath.Join(t.TempDir(), "settings.json"), Hooks: hookSpecs}
		target := filepath.Join(t.TempDir(), "real.json")
		check(t, os.WriteFile(target, []byte(original), 0o640))
		check(t, os.Symlink(target, file.Path))
		apply := func(request agent.Request, wantChange bool) {
			t.Helper()
			change, err := file.Apply(t.Context(), request)
			check(t, err)
			installed, err := file.Installed(request.Target)
			check(t, err)
			if change.IsNeeded != wantChange || !slices.Equal(sorted(installed), sorted(file.Wanted(request))) {
				t.Fatalf("changed: %v\n%s", change.IsNeeded, read(t, target))
			}
		}
		moved := agent.Request{Program: []string{"/it's my/bin/backtrail", "--db", "/a b"}}
		apply(agent.Request{Program: []string{"/old/backtrail"}, Briefing: true}, true)
		apply(moved, true)
		apply(moved, false)
		if programs := file.Inspect(agent.Target{}).Programs; programs[0] != moved.Program[0] {
			t.Errorf("the hooks run %q", programs)
		}
		apply(agent.Request{Uninstall: true}, true)
		info, err := os.Stat(target)
		check(t, err)
		if got := string(read(t, target)); got != original || info.Mode().Perm() != 0o640 {
			t.Errorf("mode %v, and\n%q, want\n%q", info.Mode(), got, original)
		}
	}
}

func TestBadSettingsAreRefusedUntouched(t *testing.T) {
	for _, original := range []string{`{"a":1,}`, "// note\n{}", `[]`, `{"hooks":[]}`, `{"hooks":{"Stop":{}}}`} {
		file := settings.HookFile{Path: filepath.Join(t.TempDir(), "settings.json"), Hooks: hookSpecs}
		check(t, os.WriteFile(file.Path, []byte(original), 0o600))
		if _, err := file.Apply(t.Context(), usual); err == nil || string(read(t, file.Path)) != original {
			t.Errorf("%s: %v", original, err)
		}
	}
}

var usual = agent.Request{Program: []string{"backtrail"}, Briefing: true}

func TestThePluginMatchesInit(t *testing.T) {
	file := settings.HookFile{Path: "../../../plugin/hooks/hooks.json", Hooks: hookSpecs}
	installed, err := file.Installed(agent.Target{})
	check(t, err)
	if got, want := sorted(installed), sorted(file.Wanted(usual)); !slices.Equal(got, want) {
		t.Errorf("the plugin has %v, and init writes %v", got, want)
	}
	var list serverList
	check(t, json.Unmarshal(read(t, "../../../plugin/.mcp.json"), &list))
	if got := agent.Decode[server](list.Servers[settings.Name]); !reflect.DeepEqual(got, newServer(usual.Command("mcp"))) {
		t.Errorf("the plugin's server is %+v", got)
	}
}
