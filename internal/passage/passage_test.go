package passage

import (
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/internal/markdown"
)

func passageOf(text string, terms ...string) Passage[string] {
	return Passage[string]{markdown.Paragraph{Text: text}, terms}
}

func TestShares(t *testing.T) {
	full := strings.Repeat("x", markdown.MaxParagraph)
	caption := passageOf("prose", "a")
	caption.IsCaption = true
	for name, c := range map[string]struct {
		passage Passage[string]
		want    float64
	}{
		"all terms":          {passageOf("prose", "a"), 1},
		"no term":            {passageOf("prose"), 0},
		"the usual length":   {passageOf(full, "a"), 1},
		"four times as long": {passageOf(strings.Repeat(full, 4), "a"), 0.5},
		"one name in prose":  {passageOf("it is read before `a` is written", "a"), 1},
		"only a name":        {passageOf("`name`", "a"), 0},
		"a caption":          {caption, 0},
	} {
		if got := Shares([]Passage[string]{c.passage}); got[0] != c.want {
			t.Errorf("%s: got %v, want %v", name, got[0], c.want)
		}
	}
}

func TestARareTermCountsForMore(t *testing.T) {
	got := Shares([]Passage[string]{passageOf("prose", "rare"), passageOf("prose", "common"), passageOf("prose", "common")})
	if got[0] <= got[1] || got[0]+got[1] < 0.999 {
		t.Errorf("got %v", got)
	}
}
