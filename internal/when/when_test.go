package when

import (
	"strings"
	"testing"
	"time"
)

func TestSpellingsOfOneTime(t *testing.T) {
	want := time.Date(2026, 3, 25, 14, 30, 0, 0, time.UTC)
	for _, text := range []string{
		"2026-03-25T14:30:00Z", "2026-03-25t16:30:00.000+0200", "2026-03-25 14:30", "2026/3/25 2:30 pm", "2026-03-25 14:30:00 UTC",
		"Wed, 25 Mar 2026 14:30:00 GMT", "March 25, 2026 14:30", "25.03.2026 14:30", "3/25/2026 14:30", "1774449000", "1774449000000",
		"Wed Mar 25 15:30:00 2026 +0100", "2026-03-25 15:30:00.000 +0100 CET", "25-Mar-2026 14:30", "2026-03-25 16:30:00+02",
	} {
		if got, err := Time(text, time.UTC); !got.Equal(want) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{"01/02/2026": "ambiguous", "soon": "not a time", "45000": "not a time"} {
		if _, err := Time(text, time.UTC); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestSpan(t *testing.T) {
	now := time.Date(2026, 3, 25, 14, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{"3d": "22 14,22 14", "2w": "11 14,11 14", "90m": "25 12,25 12", "yesterday": "24 00,25 00", "2026-03-01": "01 00,02 00"} {
		if start, end, err := Span(text, now); start.Format("02 15,")+end.Format("02 15") != want {
			t.Errorf("%s: got %v to %v, %v", text, start, end, err)
		}
	}
}
