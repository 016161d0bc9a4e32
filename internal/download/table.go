package download

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"golang.org/x/net/html"
)

// isLayout reports whether a table only arranges the page, or holds what no line of markdown can.
func isLayout(table *html.Node) bool {
	return slices.ContainsFunc(dom.AllChildElements(table), func(part *html.Node) bool {
		return dom.ContainsNode(part, named("table", "pre", "h1", "h2", "h3", "h4", "h5", "h6")) ||
			dom.ContainsNode(part, hasClass("fragment"))
	}) || len(dom.FindAllNodes(table, named("td", "th"))) <= 1
}

// unwrapTable makes each cell a block of its own.
func unwrapTable(node *html.Node) {
	rename(node, "div")
	for _, child := range dom.AllChildElements(node) {
		if named("caption", "thead", "tbody", "tfoot", "tr", "td", "th")(child) {
			unwrapTable(child)
		}
	}
}

// spanOf returns how many columns or rows a cell takes, within reason.
func spanOf(cell *html.Node, name string) int {
	const most = 100
	span, _ := strconv.Atoi(attribute(cell, name))
	return min(max(span, 1), most)
}

// renderTable puts each cell on one line, whatever it holds. The converter's own
// tables give up at a list in a cell, and then write all cells with nothing between them.
func renderTable(ctx converter.Context, out converter.Writer, table *html.Node) converter.RenderStatus {
	lineOf := func(node *html.Node) string {
		var content bytes.Buffer
		ctx.RenderChildNodes(ctx, &content, node)
		return strings.ReplaceAll(strings.Join(strings.Fields(content.String()), " "), "|", `\|`)
	}
	fmt.Fprint(out, "\n\n")
	for _, caption := range dom.FindAllNodes(table, named("caption")) {
		fmt.Fprint(out, lineOf(caption), "\n\n")
	}
	// tallUntil has, for each column, the row at which the last cell in it ends.
	hasRule, tallUntil := false, map[int]int{}
	for number, row := range dom.FindAllNodes(table, named("tr")) {
		var cells []string
		for _, cell := range dom.AllChildElements(row) {
			for tallUntil[len(cells)] > number {
				cells = append(cells, "")
			}
			for column := range spanOf(cell, "colspan") {
				tallUntil[len(cells)+column] = number + spanOf(cell, "rowspan")
			}
			cells = append(append(cells, lineOf(cell)), make([]string, spanOf(cell, "colspan")-1)...)
		}
		if strings.Join(cells, "") == "" {
			continue
		}
		fmt.Fprint(out, "| ", strings.Join(cells, " | "), " |\n")
		if !hasRule {
			fmt.Fprint(out, strings.Repeat("|---", len(cells)), "|\n")
			hasRule = true
		}
	}
	fmt.Fprint(out, "\n")
	return converter.RenderSuccess
}
