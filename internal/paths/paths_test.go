package paths

import (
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
