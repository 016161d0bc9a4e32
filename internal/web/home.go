package web

import "github.com/backtrail-dev/backtrail/internal/history"

const sessionsOnPage = 25

type homePage struct {
	Picture     picture
	Days        []day
	Next        string
	AllBranches bool
}

type day struct {
	Date     string
	Sessions []history.LogEntry
}

func home(v *visit) error {
	v.Section = "home"
	request := history.LogRequest{Limit: sessionsOnPage, After: v.FormValue("after"), AllBranches: v.FormValue("all_branches") != ""}
	survey, err := history.SurveyOf(v.ctx, v.w, request)
	if err != nil {
		return err
	}
	data := homePage{Picture: draw(survey.Spans, v.Project.Checkout.Branch), Next: survey.Next, AllBranches: request.AllBranches}
	for _, s := range survey.Sessions {
		if len(data.Days) == 0 || data.Days[len(data.Days)-1].Date != date(s.Ended) {
			data.Days = append(data.Days, day{Date: date(s.Ended)})
		}
		last := &data.Days[len(data.Days)-1]
		last.Sessions = append(last.Sessions, s)
	}
	return show(v, "home", "Home", data)
}
