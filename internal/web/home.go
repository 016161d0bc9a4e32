package web

import (
	"cmp"

	"github.com/backtrail-dev/backtrail/internal/history"
)

const sessionsOnPage = 25

type homePage struct {
	history.Survey
	Picture picture
	Days    []day
	Request history.LogRequest
	// Hidden counts the period's sessions that only other branches see.
	Hidden int
}

type day struct {
	Date     string
	Sessions []history.LogEntry
}

func home(v *visit) (err error) {
	v.Section = "home"
	when := v.Period()
	data := homePage{Request: history.LogRequest{
		Limit: sessionsOnPage, After: v.FormValue("after"), Since: when.Since, Until: when.Until,
		Branch: v.FormValue("branch"), AllBranches: v.FormValue("all_branches") != "",
	}}
	if data.Survey, err = history.SurveyOf(v.ctx, v.w, data.Request, v.FormValue("before")); err != nil {
		return err
	}
	if !data.Request.AllBranches && data.Request.Branch == "" {
		if data.Hidden, err = history.CountHidden(v.ctx, v.w, when.Since, when.Until); err != nil {
			return err
		}
	}
	data.Picture = draw(data.Spans, cmp.Or(data.Request.Branch, v.Project.Checkout.Branch))
	for _, s := range data.Sessions {
		if len(data.Days) == 0 || data.Days[len(data.Days)-1].Date != date(s.Ended) {
			data.Days = append(data.Days, day{Date: date(s.Ended)})
		}
		last := &data.Days[len(data.Days)-1]
		last.Sessions = append(last.Sessions, s)
	}
	return show(v, "home", "Home", data)
}

// LaneLink switches to a branch. One that is gone can only narrow the log.
func (v *visit) LaneLink(branch string) string {
	if v.Places.Has(branch) {
		return v.Here("checkout", branch, "branch", "", "after", "", "before", "")
	}
	return v.Here("branch", branch, "after", "", "before", "")
}
