package offtime

import (
	"slices"
	"testing"
	"time"
)

func at(seconds int64) time.Time { return time.Unix(seconds, 0) }

func TestOverlaps(t *testing.T) {
	closed, open := Period{at(10), at(20)}, Period{From: at(10)}
	for _, c := range []struct {
		period      Period
		first, last int64
		want        bool
	}{
		{closed, 5, 9, false}, {closed, 5, 10, true}, {closed, 19, 30, true}, {closed, 20, 30, false}, {closed, 5, 30, true},
		{open, 5, 9, false}, {open, 99, 99, true},
	} {
		if got := c.period.Overlaps(at(c.first), at(c.last)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestRepeatedStopsAndResumesMakeOnePeriod(t *testing.T) {
	f := Folder(t.TempDir())
	for i, step := range []func(string, time.Time) error{f.Resume, f.Stop, f.Stop, f.Resume, f.Resume, f.Stop} {
		if err := step("s", at(int64(i))); err != nil {
			t.Fatal(err)
		}
	}
	got, err := f.Session("s")
	if want := []Period{{at(1), at(3)}, {From: at(5)}}; !slices.Equal(got.Periods, want) || !got.IsOpen() || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	if other, err := f.Session("other"); other.WasOff || err != nil {
		t.Errorf("another session has %+v, %v", other, err)
	}
}

func TestAPromptIsKnownWithinAMinute(t *testing.T) {
	f := Folder(t.TempDir())
	if err := f.AddPrompt("fix  the bug", at(100)); err != nil {
		t.Fatal(err)
	}
	for seconds, want := range map[int64]bool{40: false, 41: true, 159: true, 160: false} {
		if got := f.HasPrompt("fix the bug\n", at(seconds)); got != want {
			t.Errorf("at %d: got %v", seconds, got)
		}
	}
}
