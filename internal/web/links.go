package web

import (
	"maps"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
)

// set puts pairs of a name and a value into a copy of parameters. An empty value removes the name.
func set(parameters url.Values, pairs ...string) url.Values {
	changed := url.Values{}
	maps.Copy(changed, parameters)
	for pair := range slices.Chunk(pairs, 2) {
		changed.Set(pair[0], pair[1])
	}
	maps.DeleteFunc(changed, func(_ string, values []string) bool { return values[0] == "" })
	return changed
}

// Link returns the address of a page at the same place, with pairs of parameters.
func (v *visit) Link(path string, pairs ...string) string {
	return withQuery(path, set(v.place, pairs...))
}

// Here returns this page's address with some parameters changed.
func (v *visit) Here(pairs ...string) string {
	return withQuery(v.URL.EscapedPath(), set(set(v.URL.Query(), "done", ""), pairs...))
}

// Switch returns the address of this page, or else of Home, at another place.
func (v *visit) Switch(project, checkout string) string {
	if v.Section == "" || v.Project.ID != project && v.Section != "search" {
		return v.Link("/", "project", project, "checkout", checkout)
	}
	return v.Here("project", project, "checkout", checkout, "after", "", "page", "")
}

// Place returns the parameters that a form must carry on.
func (v *visit) Place() url.Values { return set(v.place) }

// SessionLink opens a session, at a row if one is given.
func (v *visit) SessionLink(session, row string) string {
	return atRow(v.Link("/session/"+url.PathEscape(session), "at", row), row)
}

// RowLink opens a row where it belongs.
func (v *visit) RowLink(row rowjson.Row) string {
	switch {
	case row.Session != "":
		return v.SessionLink(row.Session, row.ID)
	case row.Kind == index.Doc && row.Source != "":
		return atRow(v.Link("/document", "source", row.Source, "at", row.ID), row.ID)
	}
	return v.Link("/row/" + url.PathEscape(row.ID))
}

func atRow(link, row string) string {
	if row == "" {
		return link
	}
	return link + "#" + row
}

// FileLink opens a file or a folder. It is empty for a path outside the checkout.
func (v *visit) FileLink(path string) string {
	if path != "" && !filepath.IsLocal(path) {
		return ""
	}
	return v.Link((&url.URL{Path: "/file/" + path}).EscapedPath())
}
