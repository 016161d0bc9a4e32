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
