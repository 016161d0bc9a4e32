package render

import (
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/search"
	"github.com/backtrail-dev/backtrail/query"
)

func TestHitsFitTheTerminal(t *testing.T) {
	hit := search.Hit{Row: rowjson.Row{Row: index.Row{ID: "0123456789ab", Kind: index.Note, Branch: "a/\x1b]0;title\along-branch-name"}},
		Snippet: "the 缓存 " + strings.Repeat("宽字 word ", 40), Highlights: []query.Span{{Start: 4, End: 10}}}
	for _, width := range []int{20, 41, 200} {
		page := Page{Width: width}
		page.Hits([]search.Hit{hit}, false)
		for line := range strings.Lines(page.String()) {
			if uniseg.StringWidth(strings.TrimSuffix(line, "\n")) > width || strings.ContainsAny(line, "\x1b\a") {
				t.Errorf("at %d columns: %q", width, line)
			}
		}
	}
	page := Page{Color: true}
	page.Hits([]search.Hit{hit}, false)
	if !strings.Contains(page.String(), "the \x1b[1;33m缓存\x1b[0m ") {
		t.Errorf("got %q", page.String())
	}
}

func TestJSONHasNoControlCharacters(t *testing.T) {
	var out strings.Builder
	if err := JSON(&out, "<\x1b\u009b\x7f>"); err != nil || out.String() != `"<\u001b\u009b\u007f>"`+"\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
