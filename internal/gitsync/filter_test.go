package gitsync

import (
	"reflect"
	"testing"

	"github.com/backtrail-dev/backtrail/index"
)

func TestASessionIsDescribedOnlyIfAllOfItsWorkIsPushed(t *testing.T) {
	about := index.Session{Title: "Add the footer", PullRequest: "https://forge.test/pull/7"}
	f := &filter{level: Pushed, titled: map[string]bool{"whole": true}, described: map[string]index.Session{"sent before": about}}
	for id, want := range map[string]index.Session{"whole": about, "sent before": about, "in part": {}} {
		if got := f.releaseSession(id, about); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", id, got)
		}
	}
}
