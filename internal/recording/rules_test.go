package recording

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTheNearestRuleApplies(t *testing.T) {
	for _, c := range []struct {
		changes, folders string
		isOff            bool
	}{
		{"", "/a", false},
		{"-/a", "/a/b", true},
		{"-/a", "/ab", false},
		{"-/a +/a/b", "/a/b/c", false},
		{"-/a +/a/b", "/a/c", true},
		{"-/a +/a/b -/a", "/a/b", false},
		{"-/ +/a/b -/a", "/a/b", true},
		{"-/a +/a", "/a", false},
		{"-/ +/a -/b", "/a /b", true},
		{"-/ +/ab -/b", "/ab /b", false},
	} {
		rules := Rules{}
		for change := range strings.FieldsSeq(c.changes) {
			rules.Set(change[1:], change[0] == '+')
		}
		if got := rules.IsOff(strings.Fields(c.folders)...); got != c.isOff {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAnUnreadableFileRecordsNothing(t *testing.T) {
	store := filepath.Join(t.TempDir(), "history.db")
	if RulesOf(store).IsOff("/a") {
		t.Error("recording is off with no file")
	}
	if err := os.WriteFile(rulesPath(store), []byte("{torn"), 0o600); err != nil {
		t.Fatal(err)
	}
	if !RulesOf(store).IsOff("/a") {
		t.Error("recording is on with a torn file")
	}
}

func TestPastRulesApplyUntilTheirTime(t *testing.T) {
	past := PastRules{{Until: time.Unix(10, 0)}, {Until: time.Unix(20, 0), Rules: Rules{"/a": false}, Projects: []string{"off"}}}
	for _, c := range []struct {
		at              int64
		project, folder string
		want            bool
	}{{9, "off", "/a", false}, {10, "p", "/a", true}, {19, "off", "/b", true}, {19, "p", "/b", false}, {20, "off", "/a", false}} {
		if got := past.WereOff(time.Unix(c.at, 0), c.project, c.folder); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestIsPaused(t *testing.T) {
	for value, want := range map[string]bool{"": false, "0": false, "false": false, "1": true, "yes": true} {
		t.Setenv("BACKTRAIL_DISABLE", value)
		if IsPaused() != want {
			t.Errorf("%q: want %v", value, want)
		}
	}
}
