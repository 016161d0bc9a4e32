package history

import (
	"slices"
	"strings"
	"testing"
)

func TestALineIsNamedForItsFunction(t *testing.T) {
	// The line that is asked about ends in a question mark.
	for _, c := range []struct{ code, name string }{
		{"func (s *Store) openAll() {\n\tif tryOne(a) {\n\t\treturn nil?\n", "openAll"},
		{"func lastOne() {\n}\n\n// It opens?\n// all.\nfunc openAll() {\n", "openAll"},
		{"func openAll(\n\ta int,\n) error {\n\treturn nil?\n", "openAll"},
		{"class OrderBook:\n    def last_one(self):\n        pass\n    @cached\n    def open_all(self):\n\n        pass?\n", "open_all"},
		{"class OrderBook(Base):\n    def open_all(self):\n        pass?\n", "open_all"},
		{"type OrderBook struct {\n\t// It may move?\n\tBaseCommit string\n}\n", "BaseCommit"},
		{"func open() {\n\treturn tryOne(a)?\n", ""},
		{"// Only a comment?\n", ""},
	} {
		texts := slices.Collect(strings.Lines(c.code))
		number := 1 + slices.IndexFunc(texts, func(text string) bool { return strings.HasSuffix(text, "?\n") })
		if name := nameIn(headingOf(texts, number-1)); name != c.name {
			t.Errorf("%q is named %q, want %q", c.code, name, c.name)
		}
	}
}

func TestACommentCountsFromEndToEnd(t *testing.T) {
	texts := slices.Collect(strings.Lines("// distant\n\n// first\n// a\n// b\n// c\n// d\n// e\n// f\n// g\n// last\nx = 1\n"))
	for _, c := range []struct {
		number int
		term   string
		counts bool
	}{{11, "first", true}, {4, "last", true}, {7, "distant", false}} {
		if counts := subjectOf(texts, c.number, c.number).weights[c.term] > 0; counts != c.counts {
			t.Errorf("for line %d, %q counts: %v", c.number, c.term, counts)
		}
	}
}

func TestWhatAPassageIsWorth(t *testing.T) {
	for _, idle := range []string{
		"Let me also check the alias, since the field must be seen there.",
		"Here is the problem in the parser, because you asked: [code]",
	} {
		if worth(idle, false) != 0 {
			t.Errorf("%q counts", idle)
		}
	}
	if worth("Let me close the file first, because a rename fails while it is open.", false) == 0 {
		t.Error("the reason for a change does not count")
	}
	if worth("Updated `parseHeader`, `parseBody` and `parseFooter`.", false) >= worth("The header is now read before the body by `parse`.", false) {
		t.Error("a list of names counts as much as prose")
	}
}

func TestCodePastACutIsNoPassage(t *testing.T) {
	kept := "This paragraph stands before the cut, and is long enough to be a passage."
	got := passagesIn(kept + "\n\n[… 2187 bytes cut …]\nlet log = rebase_abort(event, working_log, authorship)?;\n```\n")
	if !slices.Equal(got, []string{kept}) {
		t.Errorf("got %q", got)
	}
}
