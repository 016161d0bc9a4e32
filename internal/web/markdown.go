package web

import (
	"bytes"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/backtrail-dev/backtrail/internal/plain"
)

// newParser does not know HTML, so a tag in recorded text is shown like any other text.
func newParser() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), isHTML)...),
		parser.WithInlineParsers(slices.DeleteFunc(parser.DefaultInlineParsers(), isHTML)...),
		parser.WithParagraphTransformers(append(parser.DefaultParagraphTransformers(), util.Prioritized(tables{}, 200))...),
		parser.WithASTTransformers(util.Prioritized(disarm{}, 0), util.Prioritized(barsInCode{}, 1)))
}

// newPageParser reads the text of an HTML page, as [download.HTML] describes it.
func newPageParser() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), isHTML)...),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(literal{}, 200)),
		parser.WithParagraphTransformers(util.Prioritized(tables{}, 200)),
		parser.WithASTTransformers(util.Prioritized(barsInCode{}, 0)))
}

// literal keeps the backslashes and ampersands that markdown would take for escapes.
type literal struct{}

func (literal) Trigger() []byte { return []byte(`\&`) }

func (literal) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	escapable := "`"
	if _, isCell := parent.(*element); isCell {
		escapable += "|"
	} else if before := block.PrecendingCharacter(); before == '\n' || !parent.HasChildren() && before == ' ' {
		escapable += "#>-+*=_~"
	}
	if line[0] == '\\' && len(line) > 1 && strings.IndexByte(escapable, line[1]) >= 0 {
		block.Advance(1)
		line = line[1:]
	}
	block.Advance(1)
	sign := ast.NewString(line[:1])
	sign.SetRaw(true)
	return sign
}

func isHTML(p util.PrioritizedValue) bool {
	return p.Value == parser.NewHTMLBlockParser() || p.Value == parser.NewRawHTMLParser()
}

func newMarkdown(p parser.Parser) func(string) (template.HTML, error) {
	converter := goldmark.New(goldmark.WithParser(p), goldmark.WithRendererOptions(html.WithHardWraps(),
		renderer.WithNodeRenderers(util.Prioritized(tables{}, 0))))
	return func(recorded string) (template.HTML, error) {
		var out strings.Builder
		err := converter.Convert([]byte(plain.Text(recorded)), &out)
		return template.HTML(out.String()), err
	}
}

// disarm turns images into links, and links that are not to the web into their words.
type disarm struct{}

func (disarm) Transform(document *ast.Document, reader text.Reader, _ parser.Context) {
	var nodes []ast.Node
	_ = ast.Walk(document, func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
		if !isEntering {
			nodes = append(nodes, node)
		}
		return ast.WalkContinue, nil
	})
	for _, node := range nodes {
		switch node := node.(type) {
		case *ast.Link:
			relink(node, node.Destination)
		case *ast.Image:
			node.InsertBefore(node, node.FirstChild(), ast.NewString([]byte("image: ")))
			relink(node, node.Destination)
		case *ast.AutoLink:
			if !isWeb(node.URL(reader.Source())) {
				words := ast.NewString(fmt.Appendf(nil, "<%s>", node.Label(reader.Source())))
				node.Parent().ReplaceChild(node.Parent(), node, words)
			}
		}
	}
}

func isWeb(address []byte) bool {
	return bytes.HasPrefix(address, []byte("https://")) || bytes.HasPrefix(address, []byte("http://"))
}

// relink puts a node's children in its place, inside a link if the address is safe.
func relink(node ast.Node, address []byte) {
	parent, place := node.Parent(), node
	if isWeb(address) {
		link := ast.NewLink()
		link.Destination = address
		link.SetAttributeString("rel", []byte("noreferrer"))
		parent.InsertBefore(parent, node, link)
		parent, place = link, nil
	} else if len(address) > 0 && !bytes.HasPrefix(address, []byte("#")) {
		// It may be a file's path, which is worth reading.
		node.AppendChild(node, ast.NewString(fmt.Appendf(nil, " (%s)", plain.Cut(string(address), 200))))
	}
	for child := node.FirstChild(); child != nil; child = node.FirstChild() {
		if place == nil {
			parent.AppendChild(parent, child)
		} else {
			parent.InsertBefore(parent, place, child)
		}
	}
	node.Parent().RemoveChild(node.Parent(), node)
}
