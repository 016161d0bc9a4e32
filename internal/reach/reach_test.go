package reach

import (
	"fmt"
	"slices"
	"testing"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

func TestStatus(t *testing.T) {
	for count, want := range map[[2]int]Status{
		{2, 2}: "", {3, 3}: Merged, {10, 20}: Merged, {9, 20}: PartlyMerged, {4, 20}: PartlyMerged, {3, 20}: NotMerged, {0, 3}: NotMerged,
	} {
		if got := (Count{Merged: count[0], Written: count[1]}).Status(); got != want {
			t.Errorf("%d of %d: got %q, want %q", count[0], count[1], got, want)
		}
	}
}

func editOf(path string, count int) (index.Row, lines.Set) {
	var text string
	for i := range count {
		text += fmt.Sprintln("line number", i)
	}
	added := lines.OfEdit(path, "", text)
	return index.Row{Kind: index.Edit, Path: path, Lines: index.LineHashes(added.Bytes())}, added
}

func TestWhichLinesCount(t *testing.T) {
	code, codeLines := editOf("a.go", 10)
	plan, planLines := editOf("plan.md", 90)
	other, _ := editOf("b.go", 90)
	for name, c := range map[string]struct {
		second                      index.Row
		arrived, present, committed lines.Set
		want                        Count
	}{
		"a plan that was never committed":  {plan, codeLines, nil, codeLines, Count{Written: 10, Merged: 10}},
		"a plan on an unmerged branch":     {plan, codeLines, nil, codeLines.With(planLines), Count{Written: 100, Merged: 10}},
		"a plan beside unmerged code":      {plan, codeLines[:4], nil, codeLines, Count{Written: 100, Merged: 4}},
		"code that was never committed":    {other, codeLines, nil, codeLines, Count{Written: 100, Merged: 10}},
		"lines that the trunk already had": {other, codeLines[:2], codeLines, codeLines, Count{Written: 92, Merged: 2}},
	} {
		if got := newWork("s", []index.Row{code, c.second}).count(c.arrived, c.present, c.committed); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestAFewLinesInAnothersCommitAreACoincidence(t *testing.T) {
	_, added := editOf("a.go", 10)
	j := &job{entry: &entry{Reach: Reach{Carriers: []Carrier{
		{ID: "two", Lines: added[:2]}, {ID: "three", Lines: added[2:5]}, {ID: "own", Lines: added[5:6], IsOwn: true}, {ID: "unmerged", Lines: added},
	}}}}
	if got := j.arrivedBy(map[string]string{"two": "two", "three": "three", "own": "own"}); !slices.Equal(got, added[2:6]) {
		t.Errorf("%d lines arrived", len(got))
	}
}

func TestOfCopiesTheTrunksIsListed(t *testing.T) {
	got := withoutCopies([]Commit{
		{ID: "late", Original: "b", AuthorTime: 2}, {ID: "picked", Original: "a", IsOnTrunk: true}, {ID: "copy", Original: "a"},
		{ID: "rebased", Original: "b", AuthorTime: 2},
	})
	if len(got) != 2 || got[0].ID != "picked" || got[1].ID != "rebased" {
		t.Errorf("got %+v", got)
	}
}
