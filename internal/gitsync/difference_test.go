package gitsync

import (
	"fmt"
	"testing"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
)

func TestWhatCountsAsTakingBack(t *testing.T) {
	full := func() segment {
		return segment{
			rows:     []index.Row{{ID: "r", Text: "one\ntwo", Branch: "fix/a", Digest: "d", Lines: "8 bytes."}},
			sessions: map[string]index.Session{"s": {Title: "Title", PullRequest: "7"}},
			records:  []ancestry.Record{{Stamp: "c", Branch: "fix/a", Lines: []byte("8 bytes."), Links: []ancestry.Link{{Target: "t"}}}},
		}
	}
	const nothing, detail, text = "false false", "true false", "true true"
	for name, c := range map[string]struct {
		change func(*segment)
		want   string
	}{
		"more text":        {func(s *segment) { s.rows[0].Text = "zero\none\ntwo" }, nothing},
		"a row":            {func(s *segment) { s.rows = nil }, text},
		"a line":           {func(s *segment) { s.rows[0].Text = "one" }, text},
		"a title":          {func(s *segment) { s.sessions["s"] = index.Session{PullRequest: "7"} }, text},
		"a new title":      {func(s *segment) { s.sessions["s"] = index.Session{Title: "New", PullRequest: "7"} }, detail},
		"a pull request":   {func(s *segment) { s.sessions["s"] = index.Session{Title: "Title"} }, detail},
		"a branch":         {func(s *segment) { s.rows[0].Branch = "" }, detail},
		"a digest":         {func(s *segment) { s.rows[0].Digest = "" }, detail},
		"a hash":           {func(s *segment) { s.rows[0].Lines = "" }, detail},
		"a record's name":  {func(s *segment) { s.records[0].Branch = "" }, detail},
		"a record's lines": {func(s *segment) { s.records[0].Lines = nil }, detail},
		"a record's link":  {func(s *segment) { s.records[0].Links = nil }, detail},
	} {
		after, d := full(), newDifference(true)
		c.change(&after)
		d.compare(full(), after, Pushed)
		if got := fmt.Sprint(d.needsNewHistory(), d.takesBack()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
