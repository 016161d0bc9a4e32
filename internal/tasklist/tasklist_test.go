package tasklist

import (
	"slices"
	"testing"
)

func TestAListIsReadBack(t *testing.T) {
	got := Parse(Format([]Item{{"Fix a[0] and\nb", "pending"}, {"Ship", "completed"}}))
	if want := []Item{{"Fix a[0] and b", "pending"}, {"Ship", "completed"}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyAChangeWithASubjectGivesOne(t *testing.T) {
	for _, subject := range []string{"", "Ship", "#2 done"} {
		if got := Subject("1", "done", Change("1", "done", subject, "details")); got != subject {
			t.Errorf("got %q, want %q", got, subject)
		}
	}
}
