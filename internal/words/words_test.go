package words

import "testing"

func TestAnOptionThatIsTurnedDownIsNotChosen(t *testing.T) {
	const offer = "Which?\n1. Lock it\n2. Retry it\n3. Queue it"
	for prompt, want := range map[string]string{
		"2":                         "2. Retry it",
		"let's try 2=":              "2. Retry it",
		"skip 1, 2 and do the rest": "",
		"don't do 2":                "",
		"skip 2 and do 3":           "3. Queue it",
		"1 but not 3":               "1. Lock it",
	} {
		if got := Chosen(offer, prompt); got != want {
			t.Errorf("%q: got %q", prompt, got)
		}
	}
}

func TestOnlyAnnounces(t *testing.T) {
	for message, want := range map[string]bool{
		"Now the tests:":                            true,
		"That failed. Now let me try the shell.":    true,
		"Removed the cache. I'll leave the tests.":  false,
		"Got it! I'll fix the test.":                true,
		"Now I can fix it. The hash is empty.":      true,
		"It is merged. Let me know if more is due.": false,
		"The lock is held until the write ends.":    false,
	} {
		if OnlyAnnounces(message) != want {
			t.Errorf("%q: want %v", message, want)
		}
	}
}

func TestWithoutRole(t *testing.T) {
	for prompt, want := range map[string]string{
		"You are a careful reviewer.\n\nReview the plan.":      "Review the plan.",
		"You are a careful reviewer. Review the plan.\nThanks": "You are a careful reviewer. Review the plan.\nThanks",
		"You are a careful reviewer.":                          "You are a careful reviewer.",
		"You are wrong about the cache.\nTake it out.":         "You are wrong about the cache.\nTake it out.",
	} {
		if got := WithoutRole(prompt); got != want {
			t.Errorf("WithoutRole(%q) = %q, want %q", prompt, got, want)
		}
	}
}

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
