package download

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"golang.org/x/net/html"

	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

var errNeedsScript = fmt.Errorf("%w without JavaScript; look for a plain version of it, such as its markdown source", errEmpty)

// A page with less text than this may be only a stub.
const stubSize = 400

// fromHTML returns a page's title, and its main content as markdown. It notes in page where the page leads.
func fromHTML(source string, address *url.URL, page *Page) (title, markdown string, err error) {
	tree, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", "", fmt.Errorf("its HTML cannot be read: %w", err)
	}
	if node := dom.FindFirstNode(tree, named("title")); node != nil {
		title = plain.Line(dom.CollectText(node))
	}
	page.Links = htmlLinks(tree, address)
	target, isAtOnce := refreshOf(tree)
	hasScript := dom.ContainsNode(tree, named("script"))
	markdown, err = toMarkdown(mainContent(tree))
	if address != nil && target != "" {
		// A page may also only reload itself.
		if target = resolve(address, target); target == address.String() {
			target = ""
		}
	}
	lower := strings.ToLower(markdown)
	says := func(word string) bool { return strings.Contains(lower, word) }
	switch {
	case target != "" && (isAtOnce || len(markdown) < stubSize):
		*page = Page{MovedTo: target}
	case hasScript && len(lower) < stubSize/2 &&
		(strings.TrimSpace(lower) == "" || says("javascript") || says("loading") || says("redirecting")):
		return "", "", errNeedsScript
	}
	return title, markdown, err
}

// The converter writes these signs as entities. The text is for search and for a model to read, so
// they pass through it as characters that Unicode keeps out of all text.
const lessThan, greaterThan = "\uFDD0", "\uFDD1"

func toMarkdown(content *html.Node) (string, error) {
	simplify(content)
	c := converter.NewConverter(
		converter.WithEscapeMode(converter.EscapeModeDisabled),
		converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false))))
	c.Register.RendererFor("table", converter.TagTypeBlock, renderTable, converter.PriorityEarly)
	converted, err := c.ConvertNode(content)
	return strings.NewReplacer(lessThan, "<", greaterThan, ">").Replace(string(converted)), err
}

// blocks stand apart on a page, and would run together as the converter writes them.
var blocks = []string{"dt", "dd", "summary", "label", "legend", "figcaption", "button", "option"}

// simplify keeps the words of links and drops their targets and all pictures, which only add noise to an index.
// It drops emphasis too, so that each star is the page's own.
func simplify(content *html.Node) {
	signs := strings.NewReplacer("<", lessThan, ">", greaterThan)
	for _, node := range dom.AllNodes(content) {
		switch name := dom.NodeName(node); {
		case node.Type == html.TextNode:
			node.Data = signs.Replace(escaped(node))
		case name == "img" && isFormula(node):
			dom.ReplaceNode(node, &html.Node{Type: html.TextNode, Data: signs.Replace(attribute(node, "alt"))})
		case name == "img", name == "a" && isPermalink(node):
			dom.RemoveNode(node)
		case lists.IsOneOf(name, "a", "b", "strong", "i", "em"):
			rename(node, "span")
		case name == "table" && isLayout(node):
			unwrapTable(node)
		case name == "div" && dom.HasClass(node, "fragment") && dom.ContainsNode(node, hasClass("line")):
			// This is Doxygen's code block.
			rename(node, "pre")
			for _, line := range dom.FindAllNodes(node, hasClass("line")) {
				rename(line, "span")
			}
		case slices.Contains(blocks, name):
			rename(node, "div")
		}
	}
}

// blockMarker matches the start of a line that markdown would take for a heading, a list, a quotation, a rule or a fence.
var blockMarker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\s*)(#+\s|[-+*]\s|>|[-=*_~]{3})`) })

// escaped returns a text node's words, with a backslash before what would be read as a block or a code span.
func escaped(text *html.Node) string {
	for parent := text.Parent; parent != nil; parent = parent.Parent {
		if named("pre", "code", "tt", "kbd", "samp", "var")(parent) {
			return text.Data
		}
	}
	words := strings.ReplaceAll(text.Data, "`", "\\`")
	beginsLine := text.PrevSibling == nil && named("p", "div", "li", "blockquote")(text.Parent) ||
		text.PrevSibling != nil && named("br")(text.PrevSibling)
	if beginsLine {
		return blockMarker().ReplaceAllString(words, `$1\$2`)
	}
	return words
}

func isFormula(image *html.Node) bool {
	names := attribute(image, "class") + " " + attribute(image.Parent, "class") + " " + attribute(image, "src")
	return strings.Contains(names, "math") || strings.Contains(names, "formula")
}

func isPermalink(link *html.Node) bool {
	return strings.Contains(attribute(link, "href"), "#") && link.FirstChild != nil &&
		link.FirstChild.Type == html.TextNode && link.FirstChild.NextSibling == nil &&
		strings.Trim(link.FirstChild.Data, "#¶§🔗◆\uf0c1\u200b\u00a0 \n") == ""
}

func rename(node *html.Node, name string) { node.Data, node.DataAtom = name, 0 }

func attribute(node *html.Node, name string) string {
	if node == nil {
		return ""
	}
	return strings.TrimSpace(dom.GetAttributeOr(node, name, ""))
}

func named(names ...string) func(*html.Node) bool {
	return func(node *html.Node) bool { return node.Type == html.ElementNode && slices.Contains(names, node.Data) }
}

func hasClass(name string) func(*html.Node) bool {
	return func(node *html.Node) bool { return dom.HasClass(node, name) }
}
