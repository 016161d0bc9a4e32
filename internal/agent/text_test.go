package agent

import "testing"

func TestWithoutTag(t *testing.T) {
	for text, want := range map[string]string{"a<x>1</x>b<x>2</x>": "ab", "a <x> is never closed": "a <x> is never closed"} {
		if got := WithoutTag(text, "x"); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestSplitDiff(t *testing.T) {
	for diff, want := range map[string][2]string{
		"--- a\n+++ b\n@@\n same\n-old\n+new": {"old\n", "new\n"},
		"@@\n+++ counter\n@@\n--- comment":    {"-- comment\n", "++ counter\n"},
	} {
		if before, after := SplitDiff(diff); [2]string{before, after} != want {
			t.Errorf("%q: got %q and %q", diff, before, after)
		}
	}
}
