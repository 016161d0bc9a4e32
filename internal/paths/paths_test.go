package paths

import (
	"os"
	"strings"
	"testing"
)

func TestAWindowsPathGetsOneForm(t *testing.T) {
	for path, want := range map[string]string{
		`c:\Work\Shop`: "/C:/Work/Shop", "C:/Work": "/C:/Work", `\\?\C:\Work`: "/C:/Work", `\\host\share`: "/UNC:/host/share",
		`\\?\UNC\host\share`: "/UNC:/host/share", `src\a.py`: "src/a.py", "/home/c:": "/home/c:", "c:d": "c:d",
	} {
		isAbsolute := strings.HasPrefix(want, "/C:") || strings.HasPrefix(want, "/UNC:")
		if got := FromWindows(path); got != want || IsFromWindows(got) != isAbsolute {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func TestEverySpellingOnWindowsIsOne(t *testing.T) {
	for _, path := range []string{`C:\Work\Shop`, `c:\Work/Shop`, "/c/Work/Shop", "/C:/Work/Shop", "/cygdrive/c/Work/Shop", `\\?\C:\Work\Shop`} {
		if got := onWindows(path); got != "C:/Work/Shop" {
			t.Errorf("%s: got %s", path, got)
		}
	}
	for _, path := range []string{"/cd/Work", "c/Work", "//host/share", "/1/Work"} {
		if got := onWindows(path); got != path {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

const composed, decomposed = "caf\u00e9", "cafe\u0301"

func TestANameStandsForItsEntry(t *testing.T) {
	for _, c := range []struct {
		name, listed string
		ignoresCase  bool
		want         string
	}{
		{"clients", "Clients", true, "Clients"}, {"clients", "Clients", false, "clients"}, {"clients", "Clients clients", true, "clients"},
		{composed, decomposed, false, decomposed}, {"CAF\u00c9", decomposed, true, decomposed}, {"cafe", decomposed, true, "cafe"},
	} {
		if got := listedAs(c.name, strings.Fields(c.listed), c.ignoresCase); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAPathTakesTheDisksSpelling(t *testing.T) {
	dir := Real(t.TempDir())
	if err := os.Mkdir(dir+"/"+composed, 0o700); err != nil {
		t.Fatal(err)
	}
	if got := SpelledIn(dir, decomposed+"/New.go"); got != composed+"/New.go" {
		t.Errorf("got %q", got)
	}
}
