package documents

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/app/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

func isURL(target string) bool { return strings.Contains(target, "://") }

// pageURL returns the one spelling of a page's URL, or "" if target is none.
func pageURL(target string) string {
	u, err := url.Parse(strings.TrimSpace(target))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return ""
	}
	u.Fragment, u.Host = "", strings.ToLower(u.Host)
	return u.String()
}

func sourceName(c ancestry.Checkout, target string) string {
	if isURL(target) {
		return cleanSource(target)
	}
	return cleanSource(c.Relative(target))
}

// cleanSource redacts a URL, and keeps apart two that differ only in what was redacted.
func cleanSource(source string) string {
	clean := index.Row{Source: source}.Clean().Source
	if clean != source {
		clean += " #" + index.Key(source)[:4]
	}
	return clean
}

// Select narrows a filter to the document that a person names by its URL or path.
// For a folder it selects all documents, and isSelected tells those that lie in it.
func Select(w *workspace.Workspace, c ancestry.Checkout, target string, filter *query.Filter) (isSelected func(index.Row) bool) {
	info, err := os.Stat(w.Absolute(target))
	switch {
	case strings.Contains(target, " #"):
		// This is a redacted URL as `fetch --list` prints it.
		filter.Source = target
	case err != nil:
		filter.Source = cleanSource(cmp.Or(pageURL(target), target))
	case !info.IsDir():
		filter.Source = sourceName(c, w.Absolute(target))
	default:
		filter.Kinds = []index.Kind{index.Doc}
		folder := sourceName(c, w.Absolute(target))
		return func(row index.Row) bool {
			inside, err := filepath.Rel(folder, row.Source)
			return !isURL(row.Source) && err == nil && filepath.IsLocal(inside)
		}
	}
	return func(index.Row) bool { return true }
}
