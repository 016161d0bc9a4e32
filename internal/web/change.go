package web

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/forget"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/note"
	"github.com/backtrail-dev/backtrail/internal/render"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/query"
)

// Done confirms the change that led to a page. The address holds only its name, so that no link can put words here.
func (v *visit) Done() []string {
	if v.Project == nil {
		return nil
	}
	switch v.FormValue("done") {
	case "pinned":
		// The note may have been forgotten since.
		reach, _ := note.Reach(v.ctx, v.w, v.FormValue("at"))
		return lists.NonEmpty(strings.TrimSpace("Pinned. "+reach), note.PinWarning(v.ctx, v.w))
	case "unpinned":
		return []string{"Unpinned. It can still be found."}
	case "forgotten":
		return []string{"Forgotten for good."}
	}
	return nil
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

// forgetting makes the second request of a double click wait for the first.
var forgetting sync.Mutex

func runForget(v *visit) error {
	forgetting.Lock()
	defer forgetting.Unlock()
	// Closing the tab must not stop it halfway.
	v.ctx = context.WithoutCancel(v.ctx)
	data, err := planForget(v)
	if err == nil {
		err = forget.Forget(v.ctx, v.w, data.plan)
	} else if isMissing(err) {
		err = nil
	}
	if err != nil {
		return err
	}
	back := cmp.Or(data.Back, v.PostFormValue("back"))
	if !lists.IsOneOf(back, "/notes", "/documents") {
		back = "/"
	}
	v.backTo(back, "done", "forgotten")
	return nil
}
