package mask

import (
	"regexp"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/index"
)

func TestWhatIsMasked(t *testing.T) {
	t.Setenv("HOME", "/home/dev")
	m := New(nil)
	m.HideBranches([]string{"fix/login", "docs"})
	for text, want := range map[string]string{
		"in /home/dev/shop and -I/home/dev.":  "in ~/shop and -I~.",
		"/home/developer and /mnt/home/dev/x": "/home/developer and /mnt/home/dev/x",
		"origin/fix/login, main..fix/login":   "[branch], [branch]",
		"projects/-home-dev-shop/a /home-dev": "projects/~-shop/a /~",
		"a-home-dev /-home-developer":         "a-home-dev /-home-developer",
		`?p=%2Fhome%2Fdev%2Fa "\/home\/dev"`:  `?p=~%2Fa "~"`,
		"fix/login-page has the docs":         "fix/login-page has the docs",
	} {
		if got := m.WithoutBranches(m.Clean(index.Row{Kind: index.Prompt, Text: text}).Text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAHomeWithCapitalsOrWithoutASCII(t *testing.T) {
	for _, home := range []string{"/Users/Dev", "/家/名"} {
		t.Setenv("HOME", home)
		if got := New(nil).Clean(index.Row{Kind: index.Prompt, Text: "in " + home + "/shop"}).Text; got != "in ~/shop" {
			t.Errorf("with %s: %q", home, got)
		}
	}
}

func TestMarkdownsEscapesHideNothing(t *testing.T) {
	t.Setenv("HOME", "/home/the_dev")
	token := strings.Repeat("a1B2c3", 6)
	for text, want := range map[string]string{
		`in /home/the\_dev/a`: "in ~/a", `ghp\_` + token: "[redacted]", "&#103;hp_" + token: "[redacted]", `a\_b &lt;`: `a\_b &lt;`,
	} {
		if got := New(nil).Clean(index.Row{Kind: index.Reply, Text: text}).Text; got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAWindowsHomeIsFoundInEachSpelling(t *testing.T) {
	home := regexp.MustCompile("^" + spellingsOf("C:/Users/dev") + "$")
	for _, path := range []string{`C:\Users\dev`, `c:\\users\\dev`, "C:/Users/dev", "/c/Users/dev", "/mnt/c/Users/dev", "/C:/Users/dev"} {
		if !home.MatchString(path) {
			t.Errorf("%s is not found", path)
		}
	}
	if home.MatchString("D:/Users/dev") {
		t.Error("another drive is taken for it")
	}
}
