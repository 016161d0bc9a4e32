package words

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"parseHeader":   "parse Header",
		"HTTPServer":    "HTTP Server",
		"userIDs":       "user IDs",
		"snake_case":    "snake_case",
		"删除缓存":          "删 除 缓 存",
		"C++ and i++":   "C\uE000++ and i++",
		"F# and issue#": "F\uE001# and issue#",
	} {
		if got := Split(text); got != want {
			t.Errorf("Split(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestTerms(t *testing.T) {
	for text, want := range map[string][]string{
		"the retries of Café": {"retri", "cafe"},
		"openAll(x)":          {"openall", "open"},
	} {
		if got := slices.Collect(NewTerms().Of(text)); !slices.Equal(got, want) {
			t.Errorf("%q has the terms %q, want %q", text, got, want)
		}
	}
}
