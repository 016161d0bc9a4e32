package web

import (
	"fmt"
	"slices"
	"time"

	"github.com/backtrail-dev/backtrail/internal/history"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

const (
	// openLanes is how many are drawn before the rest are folded away.
	openLanes = 14
	// maxLabels is how many dates have room.
	maxLabels = 8
	// clearance is the share of the width that keeps two marks apart on a phone, and rowHeight is in pixels.
	clearance, rowHeight = 0.05, 14
)

// A picture has sessions along time, on a lane for each branch. Places in it are percentages of its width.
type picture struct {
	Lanes, MoreLanes []lane
	Columns          []column
	// First and Last are the times that it covers.
	First, Last time.Time
}

type lane struct {
	Branch string
	IsHere bool
	Marks  []mark
	Height int
}

type mark struct {
	history.Span
	From, To string
	// Y is in pixels from the top of its lane.
	Y int
}

// A column is a day on which a session began or ended. It spans only the time from its first such event to its last.
type column struct {
	first, last time.Time
	Left, Label string
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// draw lays out spans, which are newest first. The lane of one branch is on top, and the others follow in that order.
func draw(spans []history.Span, branch string) (p picture) {
	if len(spans) == 0 {
		return p
	}
	p.Columns = columnsOf(spans)
	p.First, p.Last = p.Columns[0].first, p.Columns[len(p.Columns)-1].last
	names, byBranch := lists.NonEmpty(branch), map[string][]history.Span{}
	for _, span := range spans {
		if !slices.Contains(names, span.Branch) {
			names = append(names, span.Branch)
		}
		byBranch[span.Branch] = append(byBranch[span.Branch], span)
	}
	var lanes []lane
	for _, name := range names {
		l := p.stack(byBranch[name])
		l.Branch, l.IsHere = name, name == branch
		lanes = append(lanes, l)
	}
	open := min(len(lanes), openLanes)
	p.Lanes, p.MoreLanes = lanes[:open], lanes[open:]
	return p
}

// stack puts each span into the first row of a lane that has room for it.
func (p picture) stack(spans []history.Span) (l lane) {
	const padding = 3
	slices.SortStableFunc(spans, func(a, b history.Span) int { return a.First.Compare(b.First) })
	var ends []float64
	for _, span := range spans {
		from, to := p.placeOf(span.First), p.placeOf(span.Last)
		row := slices.IndexFunc(ends, func(end float64) bool { return end+clearance <= from })
		if row < 0 {
			row, ends = len(ends), append(ends, 0)
		}
		ends[row] = to
		l.Marks = append(l.Marks, mark{span, percent(from), percent(to), padding + row*rowHeight + rowHeight/2})
	}
	l.Height = max(len(ends), 1)*rowHeight + 2*padding
	return l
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

func (p picture) placeOf(at time.Time) float64 {
	i := slices.IndexFunc(p.Columns, func(c column) bool { return !at.After(c.last) })
	c, within := p.Columns[i], 0.5
	if length := c.last.Sub(c.first); length > 0 {
		const margin = 0.08
		within = margin + (1-2*margin)*float64(at.Sub(c.first))/float64(length)
	}
	return (float64(i) + within) / float64(len(p.Columns))
}
