package settings

import "testing"

func TestOnlyOurOwnHookLinesAreOurs(t *testing.T) {
	for command, want := range map[string]bool{
		"backtrail hook": true,
		"'/my tools/backtrail' --db /x session resume --if-snapshot": true,
		"/bin/renamed hook --client codex" + neverFails:              true,
		"backtrail hook && notify":                                   false,
		"backtrail sync":                                             false,
		"backtrail session resume --budget 900":                      false,
		"other-backtrail hook":                                       false,
		"backtrail":                                                  false,
	} {
		if got := isOurs(command, "renamed"); got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}
