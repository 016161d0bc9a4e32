package snapshot

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/backtrail-dev/backtrail/internal/text/guidetext"
	"github.com/backtrail-dev/backtrail/internal/text/plain"
)

// Recorded text enters a guide only through code and fence, where markdown
// gives no character a meaning, so nothing has to be escaped.

// code returns text as a code span of one line and at most limit units.
func code(recorded string, limit int) string {
	return span(plain.Cut(plain.Line(recorded), limit))
}

func span(line string) string {
	ticks := delimiter(line, 1)
	if line == "" || line[0] == '`' || line[len(line)-1] == '`' {
		line = " " + line + " "
	}
	return ticks + line + ticks
}

// fence returns a fenced block that belongs to the list item before it.
func fence(recorded string, limit int) string {
	return "\n  " + strings.ReplaceAll(block(recorded, limit), "\n", "\n  ")
}

// block returns a fenced block at the margin, which keeps text word for word.
func block(recorded string, limit int) string {
	body := plain.Cut(strings.Trim(plain.Text(recorded), "\n"), limit)
	ticks := delimiter(body, 3)
	return ticks + "\n" + body + "\n" + ticks
}

// delimiter returns a run of backticks longer than any in text.
func delimiter(text string, least int) string {
	longest, run := least-1, 0
	for _, c := range []byte(text) {
		run++
		if c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}

// isSound parses the page and checks that its outline is exactly the intended
// one: its own headings, nothing but text, lists and code, and the closing line last.
func (p page) isSound() bool {
	source := []byte(p.text)
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	var headings []string
	sound := true
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.Heading:
			if entering {
				headings = append(headings, strings.Repeat("#", node.Level)+" "+string(node.Lines().Value(source)))
			}
		case *ast.Document, *ast.Paragraph, *ast.TextBlock, *ast.Text, *ast.List, *ast.ListItem, *ast.CodeSpan, *ast.FencedCodeBlock:
		default:
			sound = false
		}
		return ast.WalkContinue, nil
	})
	last, isParagraph := document.LastChild().(*ast.Paragraph)
	return sound && isParagraph && string(last.Lines().Value(source)) == guidetext.Closing &&
		slices.Equal(headings, append([]string{guidetext.Title}, p.titles...))
}

// withoutUnsound drops each item that would break a guide on its own.
func withoutUnsound(sections []section) []section {
	sections = slices.Clone(sections)
	for i, s := range sections {
		sound := slices.DeleteFunc(slices.Clone(s.items), func(it item) bool {
			return slices.ContainsFunc(it.forms, func(form string) bool {
				alone := section{title: s.title, items: []item{{forms: []string{form}, group: it.group, bare: it.bare}}}
				return !render("", []section{alone}, [][]int{{1}}).isSound()
			})
		})
		sections[i].items, sections[i].omitted = sound, s.omitted+len(s.items)-len(sound)
	}
	return sections
}
