package render

import "testing"

func TestALongTextIsCutWhereItPauses(t *testing.T) {
	for text, want := range map[string]string{
		"It fits, or nearly does.":                    "It fits, or nearly does.",
		"The first line is here\nand the second one":  "The first line is here …",
		"One sentence ends. Another goes on and on":   "One sentence ends. …",
		"no end of any sentence anywhere within this": "no end of any sentence …",
	} {
		if got := shorten(text, 21); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
