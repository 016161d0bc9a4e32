package web

import (
	"regexp"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/fetch"
	"github.com/backtrail-dev/backtrail/internal/note"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/query"
)

const notesOnPage, chunksOnPage = 100, 40

type listPage[T any] struct {
	Items []T
	Pager pager
	// Hidden counts what only other branches see.
	Hidden int
}

func notes(v *visit) error {
	v.Section = "notes"
	all, err := note.Notes(v.ctx, v.w, v.FormValue("all_branches") != "")
	if err != nil {
		return err
	}
	everywhere, err := note.Notes(v.ctx, v.w, true)
	if err != nil {
		return err
	}
	items, p := paged(v, all, notesOnPage, idOfRow)
	return show(v, "notes", "Notes", listPage[rowjson.Row]{items, p, len(everywhere) - len(all)})
}

// sources lists the documents, or the pages of a site.
func sources(v *visit) error {
	v.Section = "documents"
	all, err := fetch.Sources(v.ctx, v.w, v.FormValue("site"))
	if err != nil {
		return err
	}
	items, p := paged(v, all, notesOnPage, func(f fetch.Fetched) string { return f.Source })
	return show(v, "documents", "Documents", listPage[fetch.Fetched]{Items: items, Pager: p})
}

func document(v *visit) error {
	if at, err := query.Get(v.ctx, v.w.Index, v.FormValue("at")); err == nil {
		if err := v.follow(at.Project); err != nil {
			return err
		}
	}
	title, chunks, err := fetch.Read(v.ctx, v.w, v.FormValue("source"), v.FormValue("at"))
	if err != nil {
		return err
	}
	definitions := linkDefinitions(chunks)
	items, p := paged(v, chunks, chunksOnPage, func(c fetch.Chunk) string { return c.ID })
	for i, c := range items {
		if c.Format == "markdown" && strings.Contains(c.Text, "]") {
			items[i].Text = definitions + c.Text
		}
	}
	return show(v, "document", title, listPage[fetch.Chunk]{Items: items, Pager: p})
}

// linkDefinitions returns a document's lines such as "[name]: https://…". Any chunk may refer to one, and they show as nothing.
func linkDefinitions(chunks []fetch.Chunk) string {
	definition := regexp.MustCompile(`(?m)^\[[\pL\pN][^\[\]\\\n]{0,200}\]: +https?://[^\s()<>\\]+`)
	var found []string
	for _, c := range chunks {
		found = append(found, definition.FindAllString(c.Text, -1)...)
	}
	return strings.Join(found, "\n") + "\n\n"
}
