package fate

import "testing"

func TestFateLabel(t *testing.T) {
	for _, c := range []struct {
		remaining, removed int
		want               string
	}{
		{10, 10, InHead}, {9, 11, ""}, {5, 15, ""}, {4, 16, Replaced}, {0, 10, Replaced}, {0, 9, ""}, {9, 0, ""}, {10, 0, InHead},
	} {
		if got := fateLabel(20, c.remaining, c.removed); got != c.want {
			t.Errorf("of 20 lines %d remain and %d were removed: got %q, want %q", c.remaining, c.removed, got, c.want)
		}
	}
}
