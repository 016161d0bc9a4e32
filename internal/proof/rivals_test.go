package proof

import (
	"errors"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

func TestLinesThatAnotherBranchWroteToo(t *testing.T) {
	shared, more := code("shared", 4), code("more", 1)
	onOther := func(change func(*index.Row), text string) index.Row {
		row := edit(text)
		row.Branch, row.Time = "other", start
		change(&row)
		return row
	}
	asItIs := func(*index.Row) {}
	for name, c := range map[string]struct {
		rival index.Row
		// These describe the session's own edit.
		leftOver, stamp string
		wasSent, goes   bool
	}{
		"it wrote more":             {rival: onOther(asItIs, shared+more)},
		"it wrote less":             {rival: onOther(asItIs, code("shared", 3)), goes: true},
		"the same, before a trunk":  {rival: onOther(asItIs, shared), goes: true},
		"the same, after a trunk":   {rival: onOther(func(r *index.Row) { r.Time = start.Add(time.Minute) }, shared)},
		"the same, before a topic":  {rival: onOther(asItIs, shared), stamp: "a+old"},
		"it has lines left over":    {rival: onOther(asItIs, shared+code("private", 1)), goes: true},
		"more, and some left over":  {rival: onOther(asItIs, shared+more+code("private", 1))},
		"less, but none left over":  {rival: onOther(asItIs, code("shared", 3)), leftOver: code("private", 1)},
		"less, but made the commit": {rival: onOther(func(r *index.Row) { r.Stamp = "commit" }, code("shared", 3))},
		"more, but not the commit":  {rival: onOther(asItIs, shared+more), stamp: "commit", goes: true},
		"it wrote others":           {rival: onOther(asItIs, code("apart", 6)), goes: true},
		"after the commit":          {rival: onOther(func(r *index.Row) { r.Time = start.Add(2 * time.Hour) }, shared+more), goes: true},
		"without hashes":            {rival: onOther(func(r *index.Row) { r.Lines = "" }, shared+more), goes: true},
		"on the same branch":        {rival: onOther(func(r *index.Row) { r.Branch = "" }, shared+more), goes: true},
		"in a teammate's":           {rival: onOther(func(r *index.Row) { r.Branch, r.Origin = "", "mate" }, shared+more)},
		"under a reused name":       {rival: onOther(func(r *index.Row) { r.Branch, r.Stamp = "", "b+draft" }, shared+more)},
		"after it was sent":         {rival: onOther(asItIs, shared+more), wasSent: true, goes: true},
	} {
		s := sessionOf([]index.Row{prompt("ask"), edit(shared + c.leftOver)})
		s.Rows[1].Stamp, s.Topics["commit"] = c.stamp, "pushed"
		s.TipOf = func(string) string { return "" }
		s.WasSent = map[string]bool{s.Rows[1].ID: c.wasSent}
		stored := []index.Row{c.rival, s.Rows[1]}
		s.Edits = &Edits{byPath: map[string][]pastEdit{}, read: func(string) ([]index.Row, error) { return stored, nil }}
		if sent := pushed(shared+more+code("apart", 6), time.Hour).Choose(s).Rows; len(sent) > 0 != c.goes {
			t.Errorf("%s: sent %q", name, textOfAll(sent))
		}
	}
}

func TestEditsThatCannotBeReadAreAnError(t *testing.T) {
	s, cause := sessionOf([]index.Row{prompt("ask"), edit(code("footer", 4))}), errors.New("locked")
	s.Edits = &Edits{byPath: map[string][]pastEdit{}, read: func(string) ([]index.Row, error) { return nil, cause }}
	pushed(code("footer", 4), time.Hour).Choose(s)
	if !errors.Is(s.Edits.Err, cause) {
		t.Errorf("got %v", s.Edits.Err)
	}
}
