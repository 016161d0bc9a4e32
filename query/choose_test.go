package query

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

// among adds unrelated rows, without which bm25 finds no word rare.
func among(rows ...index.Row) []index.Row {
	for i := range 40 {
		rows = append(rows, index.Row{Kind: index.Reply, Session: "other", Text: fmt.Sprint("ticket closed, number ", i)})
	}
	return rows
}

func search(t *testing.T, ix *index.Index, text string, filter Filter) Result {
	t.Helper()
	result, err := Search(ctx, ix, text, filter, 10)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEditsThatShareTheMatchingLineAreOneHit(t *testing.T) {
	var rows []index.Row
	for i := range 7 {
		rows = append(rows, index.Row{Kind: index.Edit, Text: fmt.Sprintf("f%d.go\n// The kelp must be rinsed before it is weighed\nfunc f%[1]d() {}", i)})
	}
	if hits := search(t, store(t, among(rows...)...), "kelp rinsed", Filter{}).Hits; len(hits) != 1 || hits[0].Repeats != 7 {
		t.Errorf("got %+v", hits)
	}
}

func TestOneSessionDoesNotFillThePage(t *testing.T) {
	var rows []index.Row
	for i := range 12 {
		rows = append(rows, index.Row{Kind: index.Reply, Session: "loud", Text: fmt.Sprint("kelp kelp ", i)})
	}
	for i := range 3 {
		rows = append(rows, index.Row{Kind: index.Reply, Session: "quiet", Text: fmt.Sprint("kelp is here too ", i)})
	}
	hits := search(t, store(t, among(rows...)...), "kelp", Filter{}).Hits
	if at := slices.IndexFunc(hits, func(hit Hit) bool { return hit.Session == "quiet" }); at != perPage {
		t.Errorf("the other session is first at %d", at)
	}
}

func TestHowToRunFindsACommandThatWorked(t *testing.T) {
	command := func(line string, exit int) index.Row {
		return index.Row{Kind: index.Command, Command: line, Text: line + "\noutput", ExitCode: &exit}
	}
	ix := store(t, among(index.Row{Kind: index.Reply, Text: "I will run the integration tests"}, command("make integration tests", 2),
		command("grep -r integration tests", 0), command("just tests --only integration --verbose", 0))...)
	if hits := search(t, ix, "how do I run the integration tests", Filter{}).Hits; !strings.HasPrefix(hits[0].Text, "just tests") {
		t.Errorf("got %q", hits[0].Text)
	}
}

func TestWeakAndHiddenMatchesAreReported(t *testing.T) {
	ix := store(t, among(index.Row{Kind: index.Reply, Text: "the kelp harvest was late", Stamp: "here"},
		index.Row{Kind: index.Reply, Text: "kelp rinsing needs cold water", Stamp: "elsewhere"})...)
	here := Filter{Visibility: Visibility{Known: true, Stamps: []string{"here"}}}
	if r := search(t, ix, "kelp rinsing cold water", here); !r.IsWeak || r.GoodHidden != 1 || len(r.Hits) != 1 {
		t.Errorf("got %+v", r)
	}
	if r := search(t, ix, "kelp harvest", here); r.IsWeak || r.GoodHidden != 0 {
		t.Errorf("got %+v", r)
	}
}

func TestOnlyHiddenRowsAmongTheFirstFewAreReported(t *testing.T) {
	here := Filter{Visibility: Visibility{Known: true, Stamps: []string{"here"}}}
	// These match alike, and the newer comes first.
	row := func(n int, stamp string) index.Row {
		return index.Row{Kind: index.Reply, Text: fmt.Sprint("kelp harvest ", n), Stamp: stamp, Session: fmt.Sprint(stamp, n), Time: time.Now().Add(-time.Duration(n) * time.Hour)}
	}
	for place, want := range map[int]int{5: 1, 6: 0} {
		rows := []index.Row{row(place, "elsewhere")}
		for n := 1; n < place; n++ {
			rows = append(rows, row(n, "here"))
		}
		if got := search(t, store(t, among(rows...)...), "kelp harvest", here).GoodHidden; got != want {
			t.Errorf("in place %d: got %d, want %d", place, got, want)
		}
	}
	if r := search(t, store(t, among(row(1, "here"), row(1, "elsewhere"))...), "kelp harvest", here); r.GoodHidden != 0 || len(r.Hits) != 1 {
		t.Errorf("with a hidden copy: got %+v", r)
	}
}

func TestComposedAndDecomposedLettersMatch(t *testing.T) {
	const composed, decomposed = "\ubcf4\uace0\uc11c", "\u1107\u1169\u1100\u1169\u1109\u1165"
	for _, pair := range [][2]string{{composed, decomposed}, {decomposed, composed}} {
		if got := found(t, store(t, notes(pair[0])...), pair[1], Filter{}, 10); len(got) != 1 {
			t.Errorf("%+q does not find %+q", pair[1], pair[0])
		}
	}
}

func TestClientAndAuthorFilter(t *testing.T) {
	ix := store(t, index.Row{Text: "kelp one", Client: "codex"}, index.Row{Text: "kelp two", Client: "claude", Author: "Second Laptop", Origin: "s"})
	expect(t, found(t, ix, "kelp", Filter{Client: "codex"}, 10), "kelp one")
	expect(t, found(t, ix, "kelp", Filter{Author: "laptop"}, 10), "kelp two")
}

func TestCommonWordsStillCountBesideRareOnes(t *testing.T) {
	rows := []index.Row{{Text: "kelp and far from it there is the water"}, {Text: "kelp kelp"}}
	for i := range 3 * commonRows[0] {
		text := []string{"water", "sand", "rock"}[i%3]
		if i%3 == 1 && i < 3*minCandidates {
			text = "kelp and far from it there is the sand"
		}
		rows = append(rows, index.Row{Text: fmt.Sprint(text, " ", i)})
	}
	got := found(t, store(t, rows...), "kelp water reef tide", Filter{}, 2)
	if !slices.Contains(got, rows[0].Text) || !slices.Contains(got, rows[1].Text) {
		t.Errorf("got %q", got)
	}
}
