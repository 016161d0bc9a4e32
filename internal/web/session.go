package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/fate"
	"github.com/backtrail-dev/backtrail/internal/identity"
	"github.com/backtrail-dev/backtrail/internal/rowjson"
	"github.com/backtrail-dev/backtrail/internal/search"
	"github.com/backtrail-dev/backtrail/internal/session"
)

const rowsOnPage = 400

type sessionPage struct {
	session.Conversation
	// Whole is the whole session's identity, and Parts are those of its work on each branch, if it was on several.
	Whole identity.Session
	Parts []identity.Session
	// Part is the branch that the page is narrowed to, or "".
	Part string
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
	data := sessionPage{Conversation: c, Whole: c.Session}
	if data.Parts, err = session.Parts(v.ctx, v.w, c); err != nil {
		return err
	}
	for _, part := range data.Parts {
		if part.Branch == v.FormValue("part") {
			data.Conversation, data.Part = c.Narrowed(part), part.Branch
		}
	}
	data.Events, data.Pager = paged(v, data.Events, rowsOnPage, idOfRow)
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

// A stretch is the steps of one day. Date is empty if that is the day in the page's heading.
type stretch struct {
	Date  string
	Steps []session.Step
}

// Days parts the page's steps where the day changes.
func (p sessionPage) Days() (days []stretch) {
	last := date(p.Started)
	for _, step := range p.Steps() {
		if today := date(step[0].Time); today != last {
			days, last = append(days, stretch{Date: today}), today
		} else if len(days) == 0 {
			days = append(days, stretch{})
		}
		days[len(days)-1].Steps = append(days[len(days)-1].Steps, step)
	}
	return days
}

// HasSession reports whether a link to a session would lead anywhere.
func (v *visit) HasSession(id string) bool { return v.w.Index.HasSession(v.ctx, id) }

// Holds reports whether the row that was asked for is in a step, which must then be open.
func (v *visit) Holds(step session.Step) bool {
	return !v.IsExport && slices.ContainsFunc(step, func(row rowjson.Row) bool { return row.ID == v.FormValue("at") })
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
