package plain

import "testing"

func TestWrap(t *testing.T) {
	for line, want := range map[string]string{
		"one two 33":           "one two 33",
		"one two 333":          "one two\n333",
		"at /a/very/long/path": "at\n/a/very/long/path",
		"run `git push -f` ok": "run\n`git push -f`\nok",
		"  git push --force":   "  git push --force",
	} {
		if got := Wrap(line, 10); got != want {
			t.Errorf("%q: got %q", line, got)
		}
		if got := Wrap(line, 0); got != line {
			t.Errorf("%q with no terminal: got %q", line, got)
		}
	}
}
