package download

import (
	"slices"
	"strings"
	"unicode"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"

	"github.com/backtrail-dev/backtrail/internal/lists"
)

// A weight is how much text an element holds, and how much of that is in links.
type weight struct{ text, linked int }

func (w weight) prose() int { return w.text - w.linked }

// weights are taken once for the whole page.
type weights map[*html.Node]weight

func (ws weights) weigh(node *html.Node) (w weight) {
	if node.Type == html.TextNode {
		for _, r := range node.Data {
			if !unicode.IsSpace(r) {
				w.text++
			}
		}
		return w
	}
	for child := range node.ChildNodes() {
		inner := ws.weigh(child)
		w.text, w.linked = w.text+inner.text, w.linked+inner.linked
	}
	switch {
	case node.Data == "a" && attribute(node, "href") != "":
		w.linked = w.text
	case node.Data == "pre" || dom.NameIsHeading(node.Data):
		// Code and headings often link to definitions or to themselves.
		w.linked = 0
	}
	ws[node] = w
	return w
}

var (
	unread = []string{
		"head", "script", "style", "noscript", "template", "svg", "iframe", "select", "input", "textarea", "dialog", "rt", "rp",
	}
	boilerplateRoles = []string{"navigation", "banner", "contentinfo", "search", "dialog", "menu", "menubar", "toolbar"}
	// Words of a class or id that mark navigation if the element is mostly links, and boilerplate whatever it holds.
	navigationWords = []string{
		"nav", "navbar", "navigation", "menu", "sidebar", "toc", "pagination", "pager", "related", "banner", "header", "tags",
	}
	boilerplateWords = []string{
		"breadcrumb", "breadcrumbs", "footer", "cookie", "consent", "feedback", "share", "social", "newsletter",
		"advert", "ads", "skip", "copyright", "linenos", "lineno", "ttc",
	}
)

// mainContent strips a page of its boilerplate, and returns the element that holds its text.
func mainContent(page *html.Node) *html.Node {
	removeAll(page, func(node *html.Node) bool {
		return slices.Contains(unread, node.Data) || isControl(node) || isHidden(node)
	})
	ws := weights{}
	ws.weigh(page)
	content := ws.landmark(page)
	total := ws[content].prose()
	removeAll(content, func(node *html.Node) bool {
		// Whatever its name, an element with half of the text is no boilerplate.
		return 2*ws[node].prose() < max(total, 1) && ws.isBoilerplate(node, content == page)
	})
	if content != page {
		return content
	}
	ws.weigh(page)
	return ws.core(page)
}

// removeAll removes the elements that drop selects. It does not look inside code.
func removeAll(parent *html.Node, drop func(*html.Node) bool) {
	for _, child := range dom.AllChildElements(parent) {
		if drop(child) {
			dom.RemoveNode(child)
		} else if child.Data != "code" {
			removeAll(child, drop)
		}
	}
}

// isControl reports whether a node is a button, other than one that names a tab or a folded section.
func isControl(node *html.Node) bool {
	if node.Data != "button" {
		return false
	}
	isWholeHeading := dom.NameIsHeading(node.Parent.Data) && node.Parent.FirstChild == node.Parent.LastChild
	isSectionTitle := attribute(node, "aria-expanded") != "" && len(strings.Fields(dom.CollectText(node))) > 3
	return attribute(node, "role") != "tab" && !isWholeHeading && !isSectionTitle
}

// isHidden leaves in what a click would show: a tab that is not in front, or a folded section.
func isHidden(node *html.Node) bool {
	hidden, found := dom.GetAttribute(node, "hidden")
	isMarked := found || attribute(node, "aria-hidden") == "true"
	if !isMarked || hidden == "until-found" || attribute(node, "role") == "tabpanel" {
		return false
	}
	return !dom.ContainsNode(node, named("p", "pre", "table", "dl")) && (found || node.FirstChild == node.LastChild)
}

// landmark returns the element that the page itself names as its content, or else the page.
func (ws weights) landmark(page *html.Node) *html.Node {
	content := page
	narrow := func(share float64, is func(*html.Node) bool) {
		outer := content
		for node := range outer.Descendants() {
			if node.Type == html.ElementNode && is(node) && float64(ws[node].prose()) > share*float64(ws[outer].prose()) &&
				(content == outer || ws[node].prose() > ws[content].prose()) {
				content = node
			}
		}
	}
	narrow(0.2, func(node *html.Node) bool {
		return node.Data == "main" || attribute(node, "role") == "main"
	})
	// What stands beside an article is text too, if the page has called it main.
	if content == page {
		narrow(0.85, named("article"))
	}
	return content
}

func (ws weights) isBoilerplate(node *html.Node, isWholePage bool) bool {
	w := ws[node]
	mostlyLinks := 2*w.linked > w.text
	switch {
	case node.Data == "nav" || node.Data == "footer" && node.Parent.Data != "blockquote" ||
		slices.Contains(boilerplateRoles, attribute(node, "role")):
		return true
	case node.Data == "header":
		return isWholePage && !dom.ContainsNode(node, named("h1")) && node.Parent.Data != "article" && node.Parent.Data != "section"
	case isCallout(node), node.Data == "tr":
		return false
	case node.Data == "aside":
		return mostlyLinks || isWholePage && node.Parent.Data == "body"
	case dom.NameIsHeading(node.Data):
		return false
	}
	names := attribute(node, "class")
	// A section's id is made from its heading, which may well be "Cookies" or "Footer".
	hasNoHeading := node.Data == "div" && !dom.ContainsNode(node, func(inner *html.Node) bool { return dom.NameIsHeading(inner.Data) })
	if hasNoHeading || mostlyLinks {
		names += " " + attribute(node, "id")
	}
	words := strings.FieldsFunc(strings.ToLower(names), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(boilerplateWords, word) || mostlyLinks && slices.Contains(navigationWords, word)
	})
}

func isCallout(node *html.Node) bool {
	class := attribute(node, "class")
	return attribute(node, "role") == "note" || strings.Contains(class, "admonition") ||
		strings.Contains(class, "callout") || strings.Contains(class, "footnote")
}

// core descends through wrappers to the element that holds nearly all of the prose.
func (ws weights) core(page *html.Node) *html.Node {
	content := page
	for {
		children := dom.AllChildElements(content)
		i := slices.IndexFunc(children, func(child *html.Node) bool {
			return lists.IsOneOf(child.Data, "html", "body", "div", "article", "section", "form", "center") &&
				ws[child].prose() > 0 && 10*ws[child].prose() >= 9*ws[page].prose()
		})
		hasTitle := slices.ContainsFunc(children, func(child *html.Node) bool {
			return dom.NameIsHeading(child.Data) || child.Data == "header" && ws[child].prose() > minProse
		})
		if i < 0 || hasTitle || ws.hasTextBeside(children[i], content) {
			return content
		}
		content = children[i]
	}
}

// minProse is about a sentence.
const minProse = 40

// hasTextBeside reports whether outer has a title, code or a paragraph that inner has not, other than in its boilerplate.
func (ws weights) hasTextBeside(inner, outer *html.Node) bool {
	return slices.ContainsFunc(dom.AllChildElements(outer), func(child *html.Node) bool {
		isInner := func(node *html.Node) bool { return node == inner }
		if child == inner || ws.isBoilerplate(child, false) && !dom.ContainsNode(child, isInner) {
			return false
		}
		isParagraph := named("p", "dd", "table")(child) && ws[child].prose() > minProse
		return named("h1", "pre")(child) || isParagraph || ws.hasTextBeside(inner, child)
	})
}
