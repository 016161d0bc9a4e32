package web

import (
	"context"
	"net/http"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/forget"
	"github.com/backtrail-dev/backtrail/internal/note"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/query"
)

// Done confirms the change that led to a page. The address holds only its name, so that no link can put words here.
func (v *visit) Done() string {
	return map[string]string{
		"pinned": "Pinned. It is in every guide from now on.", "unpinned": "Unpinned. It can still be found.",
		"forgotten": "Forgotten for good.",
	}[v.FormValue("done")]
}

func (v *visit) backTo(path string, pairs ...string) {
	link := v.Link(path, append(pairs, "all_branches", v.FormValue("all_branches"))...)
	http.Redirect(v.out, v.Request, link, http.StatusSeeOther)
}

func pin(v *visit) error {
	id, isPinned := v.PostFormValue("id"), v.PostFormValue("pinned") == "true"
	if err := note.SetPinned(v.ctx, v.w, id, isPinned); err != nil {
		return badRequest{err}
	}
	done := "unpinned"
	if isPinned {
		done = "pinned"
	}
	v.backTo("/notes", "done", done, "at", id)
	return nil
}

type forgetPage struct {
	// What says how much would go, and Sample is its first row.
	What   string
	Sample rowjson.Row
	Back   string
	plan   forget.Removal
}

// planForget reads a request for one row, one document, one site or one session.
func planForget(v *visit) (data forgetPage, err error) {
	request := forget.Request{
		IDs: v.Form["id"], Document: v.FormValue("source"), Source: v.FormValue("site"), Session: v.FormValue("session"),
	}
	if data.plan, err = forget.PlanForget(v.ctx, v.w, request); err != nil {
		return data, badRequest{err}
	}
	if data.plan.Rows() == 0 {
		return data, query.ErrNotFound
	}
	first := data.plan.First
	data.What, data.Sample, data.Back = render.Removal(data.plan), rowjson.Of(first), "/"
	switch {
	case request.Source+request.Document != "":
		data.Back = "/documents"
	case request.Session == "" && first.Kind == index.Note:
		data.Back = "/notes"
	}
	return data, nil
}

func confirmForget(v *visit) error {
	data, err := planForget(v)
	if err != nil {
		return err
	}
	return show(v, "forget", "Forget", data)
}

func runForget(v *visit) error {
	// Closing the tab must not stop it halfway.
	v.ctx = context.WithoutCancel(v.ctx)
	data, err := planForget(v)
	if err == nil {
		err = forget.Forget(v.ctx, v.w, data.plan)
	}
	if err == nil {
		v.backTo(data.Back, "done", "forgotten")
	}
	return err
}
