package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/internal/corrections"
	"github.com/backtrail-dev/backtrail/internal/plain"
	"github.com/backtrail-dev/backtrail/internal/pullrequest"
	"github.com/backtrail-dev/backtrail/internal/render"
)

const pullsOnPage, correctionsOnPage = 50, 50

func pulls(v *visit) error {
	v.Section = "pulls"
	when := v.Period()
	all, err := pullrequest.List(v.ctx, v.w, when.Since, when.Until)
	if err != nil {
		return err
	}
	items, p := paged(v, all, pullsOnPage, func(e pullrequest.Entry) string { return e.Name })
	return show(v, "pulls", "Pull requests", listPage[pullrequest.Entry]{Items: items, Pager: p})
}

type pullPage struct {
	pullrequest.Report
	Findings []render.Finding
	// Files are those that its requests edited.
	Files []string
}

func pull(v *visit) error {
	v.Section = "pulls"
	report, err := pullrequest.Read(v.ctx, v.w, v.FormValue("of"), false)
	if err != nil {
		return badRequest{err}
	}
	words := render.Page{Now: time.Now()}
	data := pullPage{Report: report, Findings: words.Conclusions(report, plain.Line)}
	for _, request := range report.Requests {
		data.Files = append(data.Files, request.Files...)
	}
	slices.Sort(data.Files)
	data.Files = slices.Compact(data.Files)
	return show(v, "pull", cmp.Or(report.Title, "No commits"), data)
}

func showCorrections(v *visit) error {
	v.Section = "corrections"
	when := v.Period()
	all, err := corrections.List(v.ctx, v.w, when.Since, when.Until, false)
	if err != nil {
		return err
	}
	items, p := paged(v, all, correctionsOnPage, func(c corrections.Correction) string { return c.ID })
	return show(v, "corrections", "Corrections", listPage[corrections.Correction]{Items: items, Pager: p})
}
