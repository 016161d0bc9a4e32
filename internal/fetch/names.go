package fetch

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/download"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/query"
)

func isURL(target string) bool { return strings.Contains(target, "://") }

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
// For a folder or a site it selects more, and isSelected picks those that lie in it.
func Select(w *workspace.Workspace, c ancestry.Checkout, target string, filter *query.Filter) (isSelected func(index.Row) bool) {
	info, err := os.Stat(w.Absolute(target))
	switch {
	case isURL(target):
		// With " #" it is a redacted URL as `fetch --list` prints it.
		if !strings.Contains(target, " #") {
			target = cleanSource(cmp.Or(download.Canonical(target), target))
		}
		return func(row index.Row) bool {
			return row.Source == target || isSameSite(row.Ref, target) && row.Kind == index.Doc
		}
	case strings.Contains(target, " #"):
		filter.Source = target
	case err != nil:
		filter.Source = cleanSource(target)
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

func isSameSite(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }
