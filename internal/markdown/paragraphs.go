package markdown

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/backtrail-dev/backtrail/internal/plain"
)

// A Paragraph is a piece of prose that can be read by itself.
type Paragraph struct {
	// Start and End are its byte offsets in the source.
	Start, End int
	// Text has no heading marks or bold marks. Each item of a list and each row of a table has a line.
	Text string
	// IsCaption is set if it only leads into a block of code.
	IsCaption bool
}

// MaxParagraph is the length in bytes past which a list or a table is split into its items.
const MaxParagraph = 400

// blockParser reads no inline markup, so stars and underscores in names stay as they are.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
})

// Paragraphs returns the prose of some markdown, without its code blocks.
// A heading, or a line that ends in a colon, is joined to what follows it.
func Paragraphs(source string) []Paragraph {
	var paragraphs []Paragraph
	leadsOn := false
	for block := blockParser().Parse(text.NewReader([]byte(source))).FirstChild(); block != nil; block = block.NextSibling() {
		if leadsOn && isCode(block) {
			paragraphs[len(paragraphs)-1].IsCaption = true
			leadsOn = false
		}
		for _, part := range partsOf(source, block) {
			if leadsOn {
				paragraphs[len(paragraphs)-1].extend(part.separator, part.Paragraph)
			} else {
				paragraphs = append(paragraphs, part.Paragraph)
			}
			leadsOn = strings.HasSuffix(part.Text, ":")
		}
	}
	return paragraphs
}

func isCode(block ast.Node) bool {
	return block.Kind() == ast.KindFencedCodeBlock || block.Kind() == ast.KindCodeBlock
}

func (p *Paragraph) extend(separator string, next Paragraph) {
	p.End = next.End
	p.Text += separator + next.Text
}

// A part is one or more lines of a top-level block, with the separator that goes before it.
type part struct {
	Paragraph
	separator string
}

const (
	sameLine   = " "
	nextItem   = "\n"
	nestedItem = "\n  "
)

// partsOf returns a top-level block whole if it is short, and otherwise item by item.
func partsOf(source string, block ast.Node) (parts []part) {
	lines := linesOf(source, block)
	isShort := len(lines) > 0 && lines[len(lines)-1].End-lines[0].Start <= MaxParagraph
	for i, line := range lines {
		if i == 0 {
			parts = append(parts, line)
			continue
		}
		last := &parts[len(parts)-1]
		fitsItsItem := line.separator == nestedItem && line.End-last.Start <= MaxParagraph
		if isShort || fitsItsItem || line.separator == sameLine {
			last.extend(line.separator, line.Paragraph)
		} else {
			parts = append(parts, line)
		}
	}
	return parts
}

// linesOf returns the lines of prose in a block and in the blocks inside it.
func linesOf(source string, block ast.Node) (lines []part) {
	if block.Type() != ast.TypeBlock || isCode(block) {
		return nil
	}
	for child := block.FirstChild(); child != nil; child = child.NextSibling() {
		lines = append(lines, linesOf(source, child)...)
	}
	for i := range block.Lines().Len() {
		segment := block.Lines().At(i)
		line := part{Paragraph{Start: segment.Start, End: segment.Stop}, sameLine}
		if i == 0 && block.PreviousSibling() == nil && block.Parent().Kind() == ast.KindListItem {
			// The item's number or bullet is before its segment.
			line.Start = strings.LastIndexByte(source[:line.Start], '\n') + 1
			line.separator = nextItem
			if block.Parent().Parent().Parent().Kind() == ast.KindListItem {
				line.separator = nestedItem
			}
		}
		line.Text = withoutBold(plain.Line(source[line.Start:line.End]))
		if block.Kind() == ast.KindHeading && line.Text != "" {
			line.Text = strings.TrimRight(line.Text, ":") + ":"
		}
		if strings.HasPrefix(line.Text, "|") {
			line.Text, line.separator = tableRow(line.Text), nextItem
		}
		if line.Text != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

const cellSeparator = " · "

// tableRow returns "" for the row of dashes under a table's head.
func tableRow(line string) string {
	if strings.Trim(line, "|-: ") == "" {
		return ""
	}
	return strings.ReplaceAll(strings.Trim(line, "| "), " | ", cellSeparator)
}

// bold does not match the stars of code, as in a ** b or src/**/*.go.
var bold = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[\s(])\*\*([^\s*/][^*\n]*)\*\*`) })

func withoutBold(line string) string {
	if !strings.Contains(line, "**") {
		return line
	}
	return bold().ReplaceAllString(line, "$1$2")
}

// Outline returns all [Paragraphs], each on a line of its own. If there is only code, it returns that.
func Outline(source string) string {
	var lines []string
	for _, paragraph := range Paragraphs(source) {
		if paragraph.IsCaption {
			// Otherwise it would seem to lead into the next paragraph.
			paragraph.Text += " [code]"
		}
		lines = append(lines, paragraph.Text)
	}
	if len(lines) == 0 {
		return plain.Line(source)
	}
	return strings.Join(lines, "\n")
}

// Prose returns the [Outline] as one line.
func Prose(source string) string {
	lines := strings.Split(Outline(source), "\n")
	for i, line := range lines[:len(lines)-1] {
		// A table's rows would run together.
		if strings.Contains(line, cellSeparator) {
			lines[i] += ";"
		}
	}
	return plain.Line(strings.Join(lines, "\n"))
}
