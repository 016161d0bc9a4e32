package web

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/internal/history"
)

const (
	// openLanes is how many are drawn before the rest are folded away.
	openLanes = 14
	// maxLabels is how many dates have room.
	maxLabels = 8
)

// A picture has sessions along time, on a lane for each branch. Places in it are percentages of its width.
type picture struct {
	Lanes, MoreLanes []lane
	Columns          []column
}

type lane struct {
	Branch string
	IsHere bool
	Marks  []mark
}

type mark struct {
	history.Span
	From, To string
}

// A column is a day on which a session began or ended. It spans only the time from its first such event to its last.
type column struct {
	first, last time.Time
	Left, Label string
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// draw lays out spans, which are newest first. The lane of one branch is on top, and the others follow in that order.
func draw(spans []history.Span, branch string) (p picture) {
	p.Columns = columnsOf(spans)
	var lanes []lane
	for _, span := range spans {
		at := slices.IndexFunc(lanes, func(l lane) bool { return l.Branch == span.Branch })
		if at < 0 {
			at = len(lanes)
			if span.Branch == branch {
				at = 0
			}
			lanes = slices.Insert(lanes, at, lane{Branch: span.Branch, IsHere: span.Branch == branch})
		}
		lanes[at].Marks = append(lanes[at].Marks, mark{span, p.placeOf(span.First), p.placeOf(span.Last)})
	}
	for _, l := range lanes {
		// A long mark must not cover the short ones.
		slices.SortStableFunc(l.Marks, func(a, b mark) int { return cmp.Compare(b.Last.Sub(b.First), a.Last.Sub(a.First)) })
	}
	open := min(len(lanes), openLanes)
	p.Lanes, p.MoreLanes = lanes[:open], lanes[open:]
	return p
}

func columnsOf(spans []history.Span) (columns []column) {
	var times []time.Time
	for _, span := range spans {
		times = append(times, span.First, span.Last)
	}
	slices.SortFunc(times, time.Time.Compare)
	for _, at := range times {
		if len(columns) == 0 || date(columns[len(columns)-1].first) != date(at) {
			columns = append(columns, column{first: at})
		}
		columns[len(columns)-1].last = at
	}
	step := (len(columns) + maxLabels - 1) / maxLabels
	for i := range columns {
		columns[i].Left = percent(float64(i) / float64(len(columns)))
		// A label needs the width of step columns.
		if i%step == 0 && i+step <= len(columns) {
			columns[i].Label = columns[i].first.Local().Format("2 Jan")
		}
	}
	return columns
}

func (p picture) placeOf(at time.Time) string {
	i := slices.IndexFunc(p.Columns, func(c column) bool { return !at.After(c.last) })
	c, within := p.Columns[i], 0.5
	if length := c.last.Sub(c.first); length > 0 {
		const margin = 0.08
		within = margin + (1-2*margin)*float64(at.Sub(c.first))/float64(length)
	}
	return percent((float64(i) + within) / float64(len(p.Columns)))
}
