package download

import (
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"golang.org/x/net/html"

	"github.com/backtrail-dev/backtrail/internal/chunk"
)

// Canonical returns the one spelling of a page's URL, or "" if it is none.
func Canonical(address string) string { return resolve(&url.URL{}, address) }

func resolve(base *url.URL, reference string) string {
	u, err := base.Parse(escape(reference))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return ""
	}
	u.Fragment, u.Host = "", strings.ToLower(u.Host)
	return u.String()
}

// escape makes an address valid in the way that a browser does. Go's parser refuses a stray "%", and sends a query as it is.
func escape(reference string) string {
	var escaped strings.Builder
	reference, _, _ = strings.Cut(strings.TrimSpace(reference), "#")
	isQuery := false
	for i, c := range []byte(reference) {
		isQuery = isQuery || c == '?'
		isStrayPercent := c == '%' && !isQuery && !beginsWithHexByte(reference[i+1:])
		switch {
		case c == '\t', c == '\n', c == '\r':
		case c == '\\' && !isQuery:
			escaped.WriteByte('/')
		case isStrayPercent, isQuery && (c <= ' ' || c > '~' || c == '"' || c == '<' || c == '>'):
			fmt.Fprintf(&escaped, "%%%02X", c)
		default:
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}

func beginsWithHexByte(text string) bool {
	decoded, _ := hex.DecodeString(text[:min(len(text), 2)])
	return len(decoded) == 1
}

// resolveAll returns the pages that some references lead to, each once.
func resolveAll(base *url.URL, references []string) (links []string) {
	seen := map[string]bool{"": true}
	for _, reference := range references {
		if link := resolve(base, reference); !seen[link] {
			seen[link], links = true, append(links, link)
		}
	}
	return links
}

func htmlLinks(page *html.Node, base *url.URL) []string {
	if base == nil {
		return nil
	}
	var references []string
	for node := range page.Descendants() {
		switch dom.NodeName(node) {
		case "base":
			if other, err := base.Parse(escape(attribute(node, "href"))); err == nil {
				base = other
			}
		case "a", "area":
			if href := attribute(node, "href"); href != "" && !strings.Contains(attribute(node, "rel"), "nofollow") {
				references = append(references, href)
			}
		case "frame":
			references = append(references, attribute(node, "src"))
		}
	}
	return resolveAll(base, references)
}

func markdownLinks(source string, base *url.URL) []string {
	if base == nil || chunk.IsDeeplyNested(source) {
		return nil
	}
	var references []string
	data := []byte(source)
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(data)), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch link := node.(type) {
		case *ast.Link:
			references = append(references, string(link.Destination))
		case *ast.AutoLink:
			references = append(references, string(link.URL(data)))
		}
		return ast.WalkContinue, nil
	})
	return resolveAll(base, references)
}

// refreshOf returns where a page sends a browser, and whether it does so at once.
func refreshOf(page *html.Node) (target string, isAtOnce bool) {
	meta := dom.FindFirstNode(page, func(node *html.Node) bool {
		return named("meta")(node) && strings.EqualFold(attribute(node, "http-equiv"), "refresh")
	})
	if meta == nil {
		return "", false
	}
	content := attribute(meta, "content")
	rest := strings.TrimLeft(content, "0123456789.")
	isAtOnce = strings.Trim(strings.TrimSuffix(content, rest), "0.") == ""
	target = strings.TrimLeft(rest, ";, \t\n")
	if name, value, found := strings.Cut(target, "="); found && strings.EqualFold(strings.TrimSpace(name), "url") {
		target = value
	}
	return strings.Trim(target, `"' `), isAtOnce
}
