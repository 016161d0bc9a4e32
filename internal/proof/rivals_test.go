package proof

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

func branchesWith(edits []index.Row, err error) *Branches {
	return &Branches{
		byPath: map[string][]pastEdit{}, readEdits: func(string) ([]index.Row, error) { return edits, err },
		topicsInto: func(lines.Set) []string { return nil },
	}
}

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
		s.Branches = branchesWith(stored, nil)
		if sent := pushed(shared+more+code("apart", 6), time.Hour).Choose(s).Rows; len(sent) > 0 != c.goes {
			t.Errorf("%s: sent %q", name, textOfAll(sent))
		}
	}
}

func TestLinesThatAnotherTopicCommittedWithNoEdit(t *testing.T) {
	type rows = []index.Row
	shared, more, private := code("shared", 4), code("more", 2), code("private", 1)
	partly, removal := rows{edit(shared + private)}, edit("")
	removal.Lines = index.LineHashes(lines.OfEdit("app.py", private, "").Bytes())
	for name, c := range map[string]struct {
		// The turn is on the topic "old", unless it is on a trunk. The pushed commit has the shared lines, and more.
		turn, later rows
		// The other topic is "new" unless one is named, and committed all that was pushed unless it has other lines.
		other, otherLines                  string
		madeIt, onTrunk, uncommitted, goes bool
	}{
		"a line left over":            {turn: partly, madeIt: true},
		"a file left over":            {turn: rows{edit(shared), editOf("b.py", private)}, madeIt: true},
		"a squash of that topic":      {turn: partly},
		"all of the turn":             {turn: rows{edit(shared)}, madeIt: true, goes: true},
		"all that the session kept":   {turn: partly, later: rows{removal}, goes: true},
		"taken there uncommitted":     {turn: partly, madeIt: true, uncommitted: true, goes: true},
		"from a trunk":                {turn: partly, onTrunk: true, goes: true},
		"its own topic":               {turn: partly, other: "old", goes: true},
		"that topic added the others": {turn: partly, otherLines: more, goes: true},
		"that topic fits it less":     {turn: rows{edit(shared + more + private)}, otherLines: shared + code("own", 2), goes: true},
	} {
		s := sessionOf(rows{prompt("ask")}, c.turn, rows{prompt("later")}, c.later)
		if !c.onTrunk {
			with(func(row *index.Row) { row.Stamp = "a+old" }, s.Rows...)
		}
		if c.madeIt {
			s.Topics["commit"] = "new"
		}
		s.TipOf = func(string) string { return "" }
		s.Branches = branchesWith(slices.DeleteFunc(slices.Clone(s.Rows), func(row index.Row) bool { return row.Path == "" }), nil)
		s.Branches.topicsInto = func(lines.Set) []string { return []string{cmp.Or(c.other, "new")} }
		s.Branches.committedOn = func(topic string, _ int64, path lines.Path) lines.Set {
			if topic == "new" {
				return lines.OfEdit("app.py", "", cmp.Or(c.otherLines, shared+more))
			} else if c.uncommitted {
				return nil
			}
			return lines.OfEdit("app.py", "", shared+more+private).In(path)
		}
		if sent := textOfAll(pushed(shared+more, time.Hour).Choose(s).Rows); strings.Contains(sent, "ask") != c.goes {
			t.Errorf("%s: sent %q", name, sent)
		}
	}
}

func TestEditsThatCannotBeReadAreAnError(t *testing.T) {
	s, cause := sessionOf([]index.Row{prompt("ask"), edit(code("footer", 4))}), errors.New("locked")
	s.Branches = branchesWith(nil, cause)
	pushed(code("footer", 4), time.Hour).Choose(s)
	if !errors.Is(s.Branches.Err, cause) {
		t.Errorf("got %v", s.Branches.Err)
	}
}
