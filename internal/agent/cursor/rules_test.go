package cursor

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/internal/paths"
)

func TestTheTimeOfAPrompt(t *testing.T) {
	for text, want := range map[string]string{
		"Sunday, Aug 2, 2026, 3:51 AM (UTC-7)":    "2026-08-02T10:51:00Z",
		"Sunday, Aug 2, 2026, 3:51 PM (UTC+5:30)": "2026-08-02T10:21:00Z",
		"Sunday, Aug 2, 2026, 3:51 PM (UTC-3:30)": "2026-08-02T19:21:00Z",
		"Sunday, Aug 2, 2026, 3:51 PM (UTC)":      "2026-08-02T15:51:00Z",
		"Sonntag, 2. Aug. 2026":                   "0001-01-01T00:00:00Z",
	} {
		if got := timeIn(text).Format(time.RFC3339); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestAProjectsFolderIsFoundOnlyIfItsNameFitsOne(t *testing.T) {
	root := paths.Real(t.TempDir())
	for _, dir := range []string{"my.shop/api", "a-b", "a/b"} {
		if err := os.MkdirAll(paths.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for slug, want := range map[string]string{"my-shop-api": "my.shop/api", "a-b": "", "gone": ""} {
		project := paths.Join(root, "projects", slugOf(root)+"-"+slug)
		if want == "" {
			want = project
		} else {
			want = paths.Join(root, want)
		}
		if got := launchDir("", project); got != want {
			t.Errorf("%s: got %s", slug, got)
		}
	}
}

func TestADrivesLetterLosesItsSlash(t *testing.T) {
	if got := local("/c:/work/shop"); !strings.EqualFold(got, "c:/work/shop") || local("/cc:/a") != "/cc:/a" {
		t.Errorf("got %s", got)
	}
}
