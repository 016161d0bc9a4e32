package picker

import "testing"

func TestKeys(t *testing.T) {
	for input, want := range map[string]state{
		"tax\r":                      {words: "tax", outcome: chosen},
		"\x1b[B\x1bOB\x0e\x1b[A":     {place: 2},
		"\x1b[A":                     {},
		"\x1b[Ba":                    {words: "a"},
		"cafe\u0301\x7f":             {words: "caf"},
		"缓存\x7f\x7f\x7f":             {},
		"one two \x17":               {words: "one "},
		"one two\x15":                {},
		"\x1b":                       {outcome: cancelled},
		"\x03":                       {outcome: cancelled},
		"\x1b[1;5C\x1bb\x1b[":        {},
		"a\xe7\xbc":                  {words: "a"},
		"\x1b[200~a\r\x03b\x1b[201~": {words: "a b"},
	} {
		var got state
		for rest := input; nextKey(rest) != ""; rest = rest[len(nextKey(rest)):] {
			got.press(nextKey(rest))
		}
		if got != want {
			t.Errorf("%q: got %+v, want %+v", input, got, want)
		}
	}
}
