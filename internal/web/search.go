package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/search"
)

const hitsOnPage, maxHits = 20, 200

type searchPage struct {
	search.Result
	Request search.Request
	Kinds   []index.Kind
	// IsNarrowed is set if any filter is.
	IsNarrowed bool
	// IsCut is set if there may be more hits than any list has.
	IsCut bool
	// More leads to a longer list, and Elsewhere says what other branches have.
	More, Elsewhere string
	Problem         problem
}

func showSearch(v *visit) error {
	v.Section = "search"
	field := func(name string) string { return strings.TrimSpace(v.FormValue(name)) }
	r := search.Request{
		Query: field("q"), Kinds: strings.FieldsFunc(strings.Join(v.Form["kind"], ","), func(r rune) bool { return r == ',' }),
		Since: field("since"), Until: field("until"), Session: field("session"), File: field("file"), Branch: field("branch"),
		Client: field("client"), Author: field("author"), AllBranches: field("all_branches") != "",
		AllProjects: field("all_projects") != "",
		Page:        hitsOnPage, Depth: maxHits,
		Limit: min(cmp.Or(max(v.number("limit"), 0), hitsOnPage), maxHits),
	}
	data := searchPage{Request: r, Kinds: index.Kinds()}
	data.IsNarrowed = len(r.Kinds) > 0 || r.Since+r.Until+r.Session+r.File+r.Branch+r.Client+r.Author != "" ||
		r.AllBranches || r.AllProjects
	v.Title = cmp.Or(r.Query, "Search")
	var err error
	if data.Result, err = search.Search(v.ctx, v.w, r); err != nil {
		// The form stays, so that the mistake can be mended.
		data.Problem = problemOf(err)
		return respond(v, http.StatusBadRequest, "search", data)
	}
	if len(data.Hits) == r.Limit && r.Limit < maxHits {
		data.More = atRow(v.Here("limit", strconv.Itoa(r.Limit+2*hitsOnPage)), data.Hits[r.Limit-1].ID)
	}
	data.IsCut = len(data.Hits) == maxHits
	if data.Hidden > 0 {
		data.Elsewhere, _, _ = strings.Cut(render.Hidden(data.Result, ""), ";")
	}
	return respond(v, http.StatusOK, "search", data)
}

// HasKind reports whether a kind was asked for.
func (p searchPage) HasKind(kind index.Kind) bool {
	return slices.Contains(p.Request.Kinds, string(kind))
}

// A part of a snippet either matches the query or does not.
type part struct {
	Text    string
	IsMatch bool
}

// Parts cuts a hit's snippet at its highlights.
func (*visit) Parts(hit search.Hit) (parts []part) {
	done := 0
	for _, span := range hit.Highlights {
		parts = append(parts, part{hit.Snippet[done:span.Start], false}, part{hit.Snippet[span.Start:span.End], true})
		done = span.End
	}
	return append(parts, part{hit.Snippet[done:], false})
}
