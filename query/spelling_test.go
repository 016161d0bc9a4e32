package query

import (
	"slices"
	"testing"
)

func TestWhereAMisspelledWordIsLookedFor(t *testing.T) {
	for typed, isFound := range map[string]bool{
		"webhoko": true, "wobhook": true, "wbhook": true, "wbehook": true, "wxebhook": true, "ewbhook": true, "ebhook": true,
		"xwebhook": true, "woxhook": false,
	} {
		holds := func(r [2]string) bool { return r[0] <= "webhook" && "webhook" <= r[1] }
		if slices.ContainsFunc(rangesNear(typed), holds) != isFound {
			t.Errorf("%s: want %v", typed, isFound)
		}
	}
}
