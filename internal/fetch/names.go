package fetch

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/download"
	"github.com/backtrail-dev/backtrail/internal/paths"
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

// A Selection is the rows of the document, folder or site that a person names.
type Selection struct {
	// Has picks them among those of the filter.
	Has func(index.Row) bool
	// Shared are the sources of a site's pages that have another holder too.
	Shared []string
}

// Select narrows a filter to a URL or a path, as far as a filter can say it.
func Select(ctx context.Context, w *workspace.Workspace, c ancestry.Checkout, target string, filter *query.Filter) (Selection, error) {
	info, err := os.Stat(w.Absolute(target))
	switch {
	case isURL(target):
		return selectURL(ctx, w, storedURL(target))
	case strings.Contains(target, " #"):
		filter.Source = target
	case err != nil:
		filter.Source = cleanSource(target)
	case !info.IsDir():
		filter.Source = sourceName(c, w.Absolute(target))
	default:
		filter.Kinds = []index.Kind{index.Doc}
		folder := sourceName(c, w.Absolute(target))
		return Selection{Has: func(row index.Row) bool { return isInFolder(row.Source, folder) }}, nil
	}
	return Selection{Has: func(index.Row) bool { return true }}, nil
}

func selectURL(ctx context.Context, w *workspace.Workspace, source string) (selection Selection, err error) {
	_, pages, err := storedSite(ctx, w, source)
	for _, page := range pages {
		if page.isShared {
			selection.Shared = append(selection.Shared, page.Source)
		}
	}
	selection.Has = func(row index.Row) bool {
		isInSite := isSameSite(row.Ref, source) || slices.Contains(selection.Shared, row.Source)
		return row.Source == source || isInSite && row.Kind == index.Doc
	}
	return selection, err
}

// storedURL returns the source of a URL that a person typed.
func storedURL(typed string) string {
	// With " #" it is a redacted URL as `fetch --list` prints it.
	if strings.Contains(typed, " #") {
		return typed
	}
	return cleanSource(cmp.Or(download.Canonical(typed), typed))
}

func isInFolder(source, folder string) bool {
	inside, err := paths.Rel(folder, source)
	return !isURL(source) && err == nil && filepath.IsLocal(inside)
}

func isSameSite(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }
