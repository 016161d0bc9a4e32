package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/fate"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/search"
	"github.com/backtrail-dev/backtrail/internal/session"
)

const rowsOnPage = 400

type sessionPage struct {
	session.Conversation
	// Fates are those of the turns on the page, by their prompts.
	Fates map[string]fate.Fate
	Pager pager
}

func showSession(v *visit) error {
	c, err := session.Read(v.ctx, v.w, v.PathValue("id"))
	if err != nil {
		return err
	}
	if err := v.follow(c.Project); err != nil {
		return err
	}
	data := sessionPage{Conversation: c}
	data.Events, data.Pager = paged(v, c.Events, rowsOnPage, idOfRow)
	var prompts []index.Row
	for _, row := range data.Events {
		if row.Kind == index.Prompt {
			prompts = append(prompts, row.Row)
		}
	}
	fates := fate.Start(v.ctx, v.w, v.Project, prompts, false)
	data.Fates = fates.Wait()
	return show(v, "session", cmp.Or(c.Title, "Untitled session"), data)
}

// Holds reports whether the row that was asked for is in a step, which must then be open.
func (v *visit) Holds(step session.Step) bool {
	return slices.ContainsFunc(step, func(row rowjson.Row) bool { return row.ID == v.FormValue("at") })
}

// row opens any row by its id.
func row(v *visit) error {
	shown, err := search.Show(v.ctx, v.w, []string{v.PathValue("id")}, 0)
	if err != nil {
		return badRequest{err}
	}
	if link := v.RowLink(shown[0].Row); !strings.HasPrefix(link, "/row/") {
		http.Redirect(v.out, v.Request, link, http.StatusSeeOther)
		return nil
	}
	return show(v, "row", string(shown[0].Kind), shown[0])
}
