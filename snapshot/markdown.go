package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/guidetext"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/markdown"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// Recorded text enters a guide only through code and fence, where markdown
// gives no character a meaning, so nothing has to be escaped.

// code returns text as a code span of one line and at most limit units.
func code(recorded string, limit int) string {
	return span(plain.Cut(plain.Line(recorded), limit))
}

// someOf lists the first few of entries, and counts the rest.
func someOf(entries []string, few int) string {
	var shown []string
	for _, entry := range first(entries, few) {
		shown = append(shown, code(entry, 100))
	}
	if len(entries) > few {
		shown = append(shown, fmt.Sprintf("and %d more", len(entries)-few))
	}
	return strings.Join(shown, ", ")
}

// growing returns an item's forms, from a limit of least up to one of most or until nothing is cut.
func growing(least, most int, form func(limit int) string) (forms []string) {
	for limit := least; ; limit = min(most, limit+min(limit/2, 400)) {
		text := form(limit)
		if len(forms) > 0 && text == forms[len(forms)-1] {
			return forms
		}
		forms = append(forms, text)
	}
}

// quotes returns the forms that give a row's text word for word, as shorten cuts it.
func quotes(label string, row index.Row, shorten func(string, int) string, least, most int) []string {
	text := strings.Trim(plain.Text(row.Text), "\n")
	return growing(least, most, func(limit int) string {
		if plain.Units(text) <= limit {
			return label + ":\n" + block(text, limit)
		}
		return label + " (whole text: " + span(row.ID) + "):\n" + block(shorten(text, limit), limit)
	})
}

func span(line string) string { return markdown.Span(line) }

// fence returns a fenced block that belongs to the list item before it.
func fence(recorded string, limit int) string {
	return "\n  " + strings.ReplaceAll(block(recorded, limit), "\n", "\n  ")
}

// block returns a fenced block at the margin, of at most limit units.
func block(recorded string, limit int) string {
	return markdown.Block(plain.Cut(strings.Trim(plain.Text(recorded), "\n"), limit))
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
		sound := lists.Without(s.items, func(it item) bool {
			return slices.ContainsFunc(it.forms, func(form string) bool {
				alone := section{title: s.title, items: []item{{forms: []string{form}, group: it.group, bare: it.bare}}}
				return !render("", []section{alone}, [][]int{{1}}).isSound()
			})
		})
		sections[i].items, sections[i].omitted = sound, s.omitted+len(s.items)-len(sound)
	}
	return sections
}

// by names the author of a row that came from another store.
func by(row index.Row) string {
	if row.Author == "" {
		return ""
	}
	return " by " + code(row.Author, 60)
}
