package web

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/internal/chunk"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// tables adds markdown's tables. goldmark has its own, in a package whose start-up would cost every hook a millisecond.
type tables struct{}

// An element is a table or a part of one.
type element struct {
	ast.BaseBlock
	tag string
}

var kindElement = ast.NewNodeKind("Element")

func (*element) Kind() ast.NodeKind { return kindElement }

func (e *element) Dump(source []byte, level int) { ast.DumpHelper(e, source, level, nil, nil) }

// Transform makes a table of a paragraph's lines, from the one above a rule on.
func (tables) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	source, lines := reader.Source(), paragraph.Lines().Sliced(0, paragraph.Lines().Len())
	rule := slices.IndexFunc(lines, func(line text.Segment) bool { return chunk.IsTableRule(string(line.Value(source))) })
	if rule < 1 {
		return
	}
	table := &element{tag: "table"}
	table.AppendChild(table, tableRow("th", lines[rule-1], source))
	for _, line := range lines[rule+1:] {
		table.AppendChild(table, tableRow("td", line, source))
	}
	parent := paragraph.Parent()
	parent.InsertAfter(parent, paragraph, table)
	if rule == 1 {
		parent.RemoveChild(parent, paragraph)
	} else {
		paragraph.Lines().SetSliced(0, rule-1)
	}
}

func tableRow(cellTag string, line text.Segment, source []byte) ast.Node {
	row := &element{tag: "tr"}
	line = trim(line, source)
	start := line.Start
	for at := start; at <= line.Stop; at++ {
		isBar := at < line.Stop && source[at] == '|' && (at == line.Start || source[at-1] != '\\')
		// The bars at both ends are optional.
		if isBar && at > line.Start || at == line.Stop && start < at {
			cell := &element{tag: cellTag}
			cell.Lines().Append(trim(text.NewSegment(start, at), source))
			row.AppendChild(row, cell)
		}
		if isBar {
			start = at + 1
		}
	}
	return row
}

func trim(s text.Segment, source []byte) text.Segment {
	s = s.TrimLeftSpace(source)
	return s.TrimRightSpace(source)
}

// barsInCode drops the backslash that keeps a bar in a cell's code from ending the cell.
type barsInCode struct{}

func (barsInCode) Transform(document *ast.Document, reader text.Reader, _ parser.Context) {
	_ = ast.Walk(document, func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
		code, isText := node.(*ast.Text)
		if !isEntering || !isText || code.Parent().Kind() != ast.KindCodeSpan || !isInTable(code) {
			return ast.WalkContinue, nil
		}
		for {
			at := bytes.Index(code.Segment.Value(reader.Source()), []byte(`\|`))
			if at < 0 {
				return ast.WalkContinue, nil
			}
			code.Parent().InsertBefore(code.Parent(), code, ast.NewRawTextSegment(code.Segment.WithStop(code.Segment.Start+at)))
			code.Segment = code.Segment.WithStart(code.Segment.Start + at + 1)
		}
	})
}

func isInTable(node ast.Node) bool {
	return node != nil && (node.Kind() == kindElement || isInTable(node.Parent()))
}

// RegisterFuncs implements [renderer.NodeRenderer].
func (tables) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(kindElement, func(out util.BufWriter, _ []byte, node ast.Node, isEntering bool) (ast.WalkStatus, error) {
		format := "</%s>"
		if isEntering && node.(*element).tag == "table" {
			// A wide one scrolls, which a keyboard can do only if it has the focus.
			format = `<%s tabindex="0">`
		} else if isEntering {
			format = "<%s>"
		}
		_, err := fmt.Fprintf(out, format, node.(*element).tag)
		return ast.WalkContinue, err
	})
}
