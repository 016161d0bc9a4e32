package sessionid

import (
	"path/filepath"
	"testing"

	"github.com/backtrail-dev/backtrail/index"
)

func TestAShortIDNamesOneSession(t *testing.T) {
	const lone, twin, other = "aaaaaaaa-0000-0000-0000", "bbbbbbbb-1100-0000-0000", "bbbbbbbb-1200-0000-0000"
	ix, err := index.Open(t.Context(), filepath.Join(t.TempDir(), "store"), index.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer ix.Close()
	for _, id := range []string{lone, twin, other} {
		if _, err := ix.Write(t.Context(), index.NewBatch(index.Row{Project: "p", Session: id, Text: "said"})); err != nil {
			t.Fatal(err)
		}
	}
	for id, want := range map[string]string{lone: "aaaaaaaa", twin: "bbbbbbbb-11"} {
		short := Short(t.Context(), ix, id)
		if found, err := Find(t.Context(), ix, short); short != want || found != id {
			t.Errorf("%s is shortened to %s, which finds %s: %v", id, short, found, err)
		}
	}
	for _, prefix := range []string{"bbbbbbbb-1", "cccccccc"} {
		if found, err := Find(t.Context(), ix, prefix); err == nil {
			t.Errorf("%s finds %s", prefix, found)
		}
	}
}
