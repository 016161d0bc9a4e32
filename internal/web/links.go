package web

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/search"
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

// Switch returns the address of this page at another place. A page of one thing is not in another project, so that leads to its list.
func (v *visit) Switch(project, checkout string) string {
	place := []string{"project", project, "checkout", checkout}
	switch {
	case v.Method != http.MethodGet:
		return v.Link("/", place...)
	case v.Project.ID != project && v.Section != "search":
		return v.Link(cmp.Or(sectionPaths[v.Section], "/"), place...)
	}
	return v.Here(append(place, "after", "", "before", "")...)
}

var sectionPaths = map[string]string{
	"files": "/file/", "pulls": "/pulls", "usage": "/usage", "corrections": "/corrections", "notes": "/notes", "documents": "/documents",
}

// Kept returns the parameters that a form for some of them must carry on.
func (v *visit) Kept(except ...string) url.Values {
	kept := set(v.URL.Query(), "done", "", "page", "", "at", "", "after", "", "before", "")
	for _, name := range except {
		kept.Del(name)
	}
	return kept
}

// Place returns the parameters that a form must carry on.
func (v *visit) Place() url.Values { return set(v.place) }

// SessionLink opens a session, at a row if one is given.
func (v *visit) SessionLink(session, row string) string {
	return atRow(v.Link("/session/"+url.PathEscape(session), "at", row), row)
}

// PartLink opens what a session did on its Branch.
func (v *visit) PartLink(part identity.Session) string {
	if part.Branches == nil {
		return v.SessionLink(part.ID, "")
	}
	return v.Link("/session/"+url.PathEscape(part.ID), "part", part.Branch)
}

// RowLink opens a row where it belongs.
func (v *visit) RowLink(row rowjson.Row) string {
	switch {
	case v.IsExport:
		return "#" + row.ID
	case row.Session != "":
		return v.SessionLink(row.Session, row.ID)
	case row.Kind == index.Doc && row.Source != "":
		return atRow(v.Link("/document", "source", row.Source, "at", row.ID), row.ID)
	}
	return v.Link("/row/" + url.PathEscape(row.ID))
}

// HitLink opens a hit with its matches marked.
func (v *visit) HitLink(hit search.Hit) string {
	var words []string
	for _, span := range hit.Highlights {
		if word := strings.ToLower(hit.Snippet[span.Start:span.End]); !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	// The link is one of this server's own, so it parses.
	link, _ := url.Parse(v.RowLink(hit.Row))
	link.RawQuery = set(link.Query(), "mark", strings.Join(words, " ")).Encode()
	return link.String()
}

func atRow(link, row string) string {
	if row == "" {
		return link
	}
	return link + "#" + row
}

// FileLink opens a file or a folder. It is empty for a path outside the checkout.
func (v *visit) FileLink(path string) string {
	if v.IsExport || path != "" && !filepath.IsLocal(path) {
		return ""
	}
	return v.Link((&url.URL{Path: "/file/" + path}).EscapedPath())
}
