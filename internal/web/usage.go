package web

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/internal/pullrequest"
	"github.com/backtrail-dev/backtrail/internal/usage"
)

type usagePage struct {
	All    usage.Tokens
	Chart  chart
	Tables []usageTable

	visit *visit
	// pulls are those that git shows. A session may be linked to another.
	pulls []pullrequest.Entry
}

type usageTable struct {
	By, Title string
	Groups    []usage.Group
}

func showUsage(v *visit) error {
	v.Section = "usage"
	when := v.Period()
	meter, err := usage.NewMeter(v.ctx, v.w, usage.Request{Since: when.Since, Until: when.Until})
	if err != nil {
		return err
	}
	data := usagePage{visit: v, Tables: []usageTable{
		{By: "model", Title: "Model"}, {By: "status", Title: "Status"}, {By: "branch", Title: "Branch"},
		{By: "pr", Title: "Pull request"}, {By: "day", Title: "Day"},
	}}
	if data.pulls, err = pullrequest.List(v.ctx, v.w, "", ""); err != nil {
		return err
	}
	for i, table := range data.Tables {
		report, err := meter.By(v.ctx, table.By)
		if err != nil {
			return err
		}
		data.Tables[i].Groups, data.All = report.Groups, report.All
		if table.By == "day" {
			data.Chart = chartOf(report.Groups)
		}
	}
	return show(v, "usage", "Usage", data)
}

// GroupLink leads to what a row of a table is about, or is "".
func (p usagePage) GroupLink(by, key string) string {
	v := p.visit
	switch {
	case key == usage.Unknown:
	case by == "branch":
		return v.Link("/", "branch", key, "since", v.Period().Since, "until", v.Period().Until)
	case by == "day":
		return v.Link("/", "all_branches", "1", "since", key, "until", key)
	case by == "pr" && slices.ContainsFunc(p.pulls, func(e pullrequest.Entry) bool { return e.Name == key }):
		return v.Link("/pull", "of", key)
	}
	return ""
}

// A chart has a bar for each day with tokens, along an even axis of days. Its places are percentages.
type chart struct {
	Bars        []bar
	First, Last time.Time
	Largest     int64
}

type bar struct {
	usage.Group
	X, Y, Width, Height string
}

// chartOf takes days in order.
func chartOf(days []usage.Group) (c chart) {
	if len(days) == 0 {
		return c
	}
	dayOf := func(g usage.Group) time.Time {
		// Noon is on the same date in any zone's daylight saving.
		at, _ := time.ParseInLocation(time.DateTime, g.Key+" 12:00:00", time.Local)
		return at
	}
	c.First, c.Last = dayOf(days[0]), dayOf(days[len(days)-1])
	numberOf := func(at time.Time) float64 { return math.Round(at.Sub(c.First).Hours() / 24) }
	c.Largest = slices.MaxFunc(days, func(a, b usage.Group) int { return cmp.Compare(a.Total, b.Total) }).Total
	const minSlots, filled, minHeight = 14, 0.8, 0.01
	slot := 1 / (numberOf(c.Last) + 1)
	width := min(slot, 1.0/minSlots) * filled
	for _, g := range days {
		height := max(float64(g.Total)/float64(c.Largest), minHeight)
		left := (numberOf(dayOf(g))+0.5)*slot - width/2
		c.Bars = append(c.Bars, bar{g, percent(left), percent(1 - height), percent(width), percent(height)})
	}
	return c
}
