package fetch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"

	"github.com/backtrail-dev/backtrail/internal/text/plain"
)

// fromHTML returns a page's title, and its main content as markdown.
func fromHTML(source string) (title, markdown string, err error) {
	page, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", "", fmt.Errorf("its HTML cannot be read: %w", err)
	}
	if node := dom.FindFirstNode(page, named("title")); node != nil {
		title = plain.Line(dom.CollectText(node))
	}
	hasScript := dom.ContainsNode(page, named("script"))
	content := mainContent(page)
	simplify(content)
	converted, err := converter.NewConverter(
		// The text is for search and for a model to read, and backslashes help neither.
		converter.WithEscapeMode(converter.EscapeModeDisabled),
		converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)),
			table.NewTablePlugin(table.WithHeaderPromotion(true), table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
				table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal))),
	).ConvertNode(content)
	markdown = strings.NewReplacer("&lt;", "<", "&gt;", ">", "<br />", " ").Replace(string(converted))
	if lower := strings.ToLower(markdown); hasScript && len(lower) < 200 &&
		(strings.TrimSpace(lower) == "" || strings.Contains(lower, "javascript") || strings.Contains(lower, "loading")) {
		return "", "", errors.New("the page is empty without JavaScript; look for a plain version of it, such as its markdown source")
	}
	return title, markdown, err
}

// simplify keeps the words of links and drops their targets and all images, which only add noise to an index.
func simplify(content *html.Node) {
	for _, node := range dom.AllNodes(content) {
		switch name := dom.NodeName(node); {
		case name == "img", name == "a" && isPermalink(node):
			dom.RemoveNode(node)
		case name == "a":
			node.Data, node.DataAtom = "span", 0
		case name == "table" && isLayout(node):
			unwrapTable(node)
		case name == "dt", name == "dd", name == "summary":
			node.Data, node.DataAtom = "div", 0
		}
	}
}

// isLayout reports whether a table only arranges the page.
func isLayout(table *html.Node) bool {
	return dom.ContainsNode(table, named("table")) || len(dom.FindAllNodes(table, named("td"))) <= 1 || strings.TrimSpace(dom.CollectText(table)) == ""
}

func unwrapTable(node *html.Node) {
	node.Data, node.DataAtom = "div", 0
	for _, child := range dom.AllChildElements(node) {
		if slices.Contains([]string{"thead", "tbody", "tr", "td", "th"}, child.Data) {
			unwrapTable(child)
		}
	}
}

func isPermalink(link *html.Node) bool {
	return strings.Contains(dom.GetAttributeOr(link, "href", ""), "#") && link.FirstChild != nil &&
		link.FirstChild.Type == html.TextNode && link.FirstChild.NextSibling == nil &&
		strings.Trim(link.FirstChild.Data, "#¶§🔗\u200b \n") == ""
}

func named(name string) func(*html.Node) bool {
	return func(node *html.Node) bool { return node.Type == html.ElementNode && node.Data == name }
}
