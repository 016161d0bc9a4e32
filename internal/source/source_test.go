package source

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
		if name := Name(Heading(texts, number-1)); name != c.name {
			t.Errorf("%q is named %q, want %q", c.code, name, c.name)
		}
	}
}

func TestACommentRunsFromEndToEnd(t *testing.T) {
	lines := strings.Split("// distant\n\n// first\n// last\nx = 1\ny = 2", "\n")
	for at, want := range map[int]string{2: "// first// last", 3: "// first// last", 4: "// first// last", 5: ""} {
		if got := strings.Join(Comment(lines, at), ""); got != want {
			t.Errorf("line %d has the comment %q, want %q", at, got, want)
		}
	}
}

func TestSimilarityGoesByLetters(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want float64
	}{
		{"timeout = retryDelay * 2", "Timeout := retryDelay * 2", 1},
		{"if abcd > efgh", "abcd + efgh", 0.8},
		{"return retryDelay", "yield retryDelay", 0},
	} {
		if got := WordsOf(c.a).Similarity(WordsOf(c.b)); got != c.want {
			t.Errorf("%q and %q: got %v, want %v", c.a, c.b, got, c.want)
		}
	}
}
