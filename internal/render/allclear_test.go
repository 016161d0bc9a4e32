package render

import "testing"

func TestWithoutAllClear(t *testing.T) {
	for report, want := range map[string]string{
		"Done. All 12 tests pass. Refunds work.":          "Refunds work.",
		"All green!\n\n## Summary\n\nRefunds work.":       "Refunds work.",
		"Here's what was done: 1. Refunds":                "1. Refunds",
		"3/5 tests pass. Refunds work.":                   "3/5 tests pass. Refunds work.",
		"Good catch. Summary of changes: Refunds work.":   "Refunds work.",
		"Done. Lint is clean.":                            "Done. Lint is clean.",
		"Done. Not all tests pass. Refunds work.":         "Not all tests pass. Refunds work.",
		"The tests fail. Refunds work.":                   "The tests fail. Refunds work.",
		"tests.build is done for refunds. It takes 2 ms.": "tests.build is done for refunds. It takes 2 ms.",
		"完成。退款可以用了。":                                      "完成。退款可以用了。",
		"":                                                "",
	} {
		if got := WithoutAllClear(report); got != want {
			t.Errorf("WithoutAllClear(%q) = %q, want %q", report, got, want)
		}
	}
}
