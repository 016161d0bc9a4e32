package markdown

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"pgregory.net/rapid"

	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

func TestRecordedTextStaysInItsPlace(t *testing.T) {
	sandbox.SeedProperties()
	markup := rapid.SampledFrom([]string{"```", "\n", "\n\n", "# H", "<script>", "<!--", "<b>", "![a](http://x.test)", "`", "\\", "    ", "word ", "\r", "[a]: b", "<", "!"})
	rapid.Check(t, func(t *rapid.T) {
		recorded := strings.Join(rapid.SliceOfN(markup, 1, 10).Draw(t, "parts"), "")
		var html strings.Builder
		if err := goldmark.Convert([]byte("# "+Inline(recorded)+"\n\n"+Quote(recorded)+"\nthe end\n"), &html); err != nil {
			t.Fatal(err)
		}
		if out := html.String(); strings.Contains(out, "raw HTML") || strings.Contains(out, "<img") || !strings.HasSuffix(out, "\n<p>the end</p>\n") {
			t.Fatalf("%q became %s", recorded, out)
		}
	})
}

func TestAQuotationKeepsCodeAndTables(t *testing.T) {
	if got := Quote("| a |\n|---|\n\n```\n<b>\n```"); got != "> | a |\n> |---|\n> \n> ```\n> <b>\n> ```\n" {
		t.Errorf("got %q", got)
	}
}

func TestOutline(t *testing.T) {
	for source, want := range map[string]string{
		"One\nline.\n\nAnother.":                          "One line.\nAnother.",
		"## Cause\n\nThe **lock** is held.":               "Cause: The lock is held.",
		"Ways:\n1. Retry\n   - twice\n2. Queue":           "Ways:\n1. Retry\n  - twice\n2. Queue",
		"Run this:\n```\n# no heading\n```\nIt passes.":   "Run this: [code]\nIt passes.",
		"It is so.\n~~~\ncode\n~~~\nIt passes.":           "It is so.\nIt passes.",
		"- Step\n  ```\n  code\n  ```\n- Next":            "- Step\n- Next",
		"| a | b |\n|---|---|\n| 1 | 2 |":                 "a · b\n1 · 2",
		"Keep __init__.py, 2*3*4, a ** b and src/**/*.go": "Keep __init__.py, 2*3*4, a ** b and src/**/*.go",
		"[staging]: https://example.test":                 "[staging]: https://example.test",
		"> Quoted\r\n> twice\r\n":                         "Quoted twice",
		"```\nonly code\n```":                             "``` only code ```",
	} {
		if got := Outline(source); got != want {
			t.Errorf("Outline(%q) = %q, want %q", source, got, want)
		}
	}
}

func TestOnlyALongListIsSplit(t *testing.T) {
	for length, want := range map[int]int{MaxParagraph/2 - 10: 1, MaxParagraph/2 + 10: 2} {
		item := "- " + strings.Repeat("a", length) + "\n"
		if got := Paragraphs(item + item); len(got) != want {
			t.Errorf("two items of %d bytes are %d paragraphs", length, len(got))
		}
	}
}

func TestParagraphsAreInOrderAndInsideTheSource(t *testing.T) {
	sandbox.SeedProperties()
	markup := rapid.SampledFrom([]string{"```", "\n", "\n\n", "# ", "- ", "1. ", "> ", "\t", "    ", "word", ":", "|", "---", "\r", "<div>", "é"})
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(markup, 1, 20).Draw(t, "parts"), "")
		start := 0
		for _, p := range Paragraphs(source) {
			if p.Start < start || p.End < p.Start || p.End > len(source) || p.Text == "" {
				t.Fatalf("%q has %+v", source, p)
			}
			start = p.Start
		}
	})
}

func TestATablesRowsStayApartOnOneLine(t *testing.T) {
	if got := Prose("| File | Fix |\n|---|---|\n| a.go | a guard |"); got != "File · Fix; a.go · a guard" {
		t.Errorf("got %q", got)
	}
}
