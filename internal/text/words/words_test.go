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
