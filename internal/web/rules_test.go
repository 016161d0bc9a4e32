package web

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/internal/history"
)

func TestTheFinder(t *testing.T) {
	for typed, want := range map[string]string{
		"./a/b.go": "a/b.go a/b.golden", "*.md": "README.md a/c/d.md", "b.go:12": "a/b.go a/b.golden :12", "a/*.go": "a/b.go", "a/**/*.md": "a/c/d.md",
		"readme": "README.md", `a\c`: "a/c/d.md", "b.go#L3-L9": "a/b.go a/b.golden :3", "*.g": "",
	} {
		words, line := readFind(typed)
		var found []string
		for _, path := range []string{"README.md", "a/b.go", "a/b.golden", "a/c/d.md"} {
			if isFoundBy(words[0], path, path) {
				found = append(found, path)
			}
		}
		if got := strings.TrimSuffix(strings.Join(found, " ")+" :"+line, " :"); got != want {
			t.Errorf("%s: got %q", typed, got)
		}
	}
}

func TestOnlyWordsAreMarked(t *testing.T) {
	const markup = `<a href="amp">Amp &amp; a&lt;b</a>`
	for words, want := range map[string]string{
		"amp": `<a href="amp"><mark>Amp</mark> &amp; a&lt;b</a>`, "a<b": `<a href="amp">Amp &amp; <mark>a&lt;b</mark></a>`,
		"href lt <a": markup, "": markup, "\xff(": markup,
	} {
		if got := markWords(markup, strings.Fields(words)); got != want {
			t.Errorf("%s: got %s", words, got)
		}
	}
}

func TestNoMarkHidesAnother(t *testing.T) {
	span := func(from, to int) (s history.Span) {
		day := time.Date(2026, 2, 2, 1, 0, 0, 0, time.Local)
		s.Branch, s.First, s.Last = "main", day.Add(time.Duration(from)*time.Minute), day.Add(time.Duration(to)*time.Minute)
		return s
	}
	lanes := draw([]history.Span{span(900, 1000), span(501, 502), span(100, 100), span(0, 500)}, "empty").Lanes
	var rows []int
	for _, m := range lanes[1].Marks {
		rows = append(rows, m.Y/rowHeight)
	}
	if lanes[0].Branch != "empty" || !slices.Equal(rows, []int{0, 1, 1, 0}) {
		t.Errorf("got the rows %v below %s", rows, lanes[0].Branch)
	}
}
