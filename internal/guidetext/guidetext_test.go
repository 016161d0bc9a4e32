package guidetext

import "testing"

func TestWithout(t *testing.T) {
	const opening = Title + "\n\nThis is a record, " + Disclaimer + "\n"
	const mention = "Rename the " + Title + " heading"
	const late = Title + "\n## Design\nThis is a record, " + Disclaimer
	for text, want := range map[string]string{
		"before " + opening + "## Tasks\n" + Closing + " after": "before  after",
		"before " + opening + "## Tasks, cut sho":               "before ",
		mention: mention,
		late:    late,
	} {
		if got := Without(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
