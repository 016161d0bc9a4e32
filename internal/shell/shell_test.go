package shell

import (
	"slices"
	"strings"
	"testing"
)

// describe writes "|" before a call that is piped, and "?" after one whose exit code is masked.
func describe(calls []Call) string {
	var all []string
	for _, call := range calls {
		text := strings.Join(call.Args, ",")
		if call.Piped {
			text = "|" + text
		}
		if call.Masked {
			text += "?"
		}
		for _, file := range call.Writes {
			text += ">" + file
		}
		all = append(all, text)
	}
	return strings.Join(all, " ")
}

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"a && b":                       "a b",
		"a || b":                       "a? b",
		"a; b":                         "a? b",
		"a | b":                        "a? |b",
		"(a; b) && c":                  "a? b c",
		"if a; then b; fi":             "a? b?",
		"X=1 timeout 5 env Y=2 a -v":   "a,-v",
		"env":                          "env",
		`a "b c" 'd$e' f\ g "\n"`:      `a,b c,d$e,f g,\n`,
		"bash -c 'a | b'":              "a? |b",
		"bash -c 'a' || b":             "a? b",
		"bash script.sh -c":            "bash,script.sh,-c",
		"a > out 2>&1 < in":            "a>out",
		"a 'unclosed quote\nnext line": "a,'unclosed,quote",
	} {
		if got := describe(Parse(line)); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestJoinIsReadBack(t *testing.T) {
	args := []string{"/opt/my tools/run", "", "it's", "$HOME", "a;b", "--plain=a/b.c"}
	line := Join(args...)
	if calls := Parse(line); len(calls) != 1 || !slices.Equal(calls[0].Args, args) || !strings.HasSuffix(line, " --plain=a/b.c") {
		t.Errorf("%s is read as %v", line, calls)
	}
}
