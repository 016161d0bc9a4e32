// Package markdown puts recorded text into a markdown document, where it stays text.
package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/backtrail-dev/backtrail/internal/plain"
)

// Span returns one line as a code span, in which no character has a meaning.
func Span(line string) string {
	ticks := delimiter(line, 1)
	if line == "" || line[0] == '`' || line[len(line)-1] == '`' {
		line = " " + line + " "
	}
	return ticks + line + ticks
}

// Code is [Span] for any text. It returns "" for none.
func Code(recorded string) string {
	if line := plain.Line(recorded); line != "" {
		return Span(line)
	}
	return ""
}

// Block returns a fenced block, which keeps text word for word.
func Block(recorded string) string {
	body := strings.Trim(plain.Text(recorded), "\n")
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

// Inline returns text as one line with its markup escaped.
func Inline(recorded string) string {
	var out strings.Builder
	for i, r := range plain.Line(recorded) {
		if strings.ContainsRune("\\`*_[]<>#|~&!@", r) || i == 0 && strings.ContainsRune("-+=", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Quote returns markdown as a quotation, so that its code and tables hold and an open fence ends with it.
// HTML and images, which would act or load something, become text.
func Quote(recorded string) string {
	source := []byte("> " + strings.ReplaceAll(strings.Trim(plain.Text(recorded), "\n"), "\n", "\n> ") + "\n")
	// What was inside one may turn out to be another.
	for range 20 {
		active := activeMarkup(source)
		if len(active) == 0 {
			return string(source)
		}
		for _, at := range slices.Backward(active) {
			source = slices.Insert(source, at, '\\')
		}
	}
	return Block(recorded) + "\n"
}

// activeMarkup returns, in order, where a backslash undoes each piece of HTML and each image.
func activeMarkup(source []byte) (places []int) {
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		from, opening := -1, byte('<')
		switch node := node.(type) {
		case *ast.RawHTML:
			from = node.Segments.At(0).Start
		case *ast.HTMLBlock:
			from = node.Lines().At(0).Start
		case *ast.Image:
			from, opening = node.Pos(), '['
		}
		if entering && from >= 0 {
			places = append(places, from+max(bytes.IndexByte(source[from:], opening), 0))
		}
		return ast.WalkContinue, nil
	})
	slices.Sort(places)
	return slices.Compact(places)
}
