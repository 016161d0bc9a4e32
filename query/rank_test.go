package query

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

// In each case the two rows with "kelp" would tie, or the other would win, if it were not for one signal.
func TestEachSignalLiftsItsRow(t *testing.T) {
	old := time.Date(2020, time.June, 1, 12, 0, 0, 0, time.UTC)
	row := func(session, text string) index.Row {
		return index.Row{Kind: index.Reply, Session: session, Text: text, Time: old}
	}
	changed := func(r index.Row, change func(*index.Row)) index.Row {
		change(&r)
		return r
	}
	gap := []index.Row{row("a", "one"), row("a", "two"), row("a", "three")}
	for signal, c := range map[string]struct {
		query string
		rows  []index.Row
	}{
		"length": {"kelp", []index.Row{row("a", "kelp extraordinarily winner"), row("b", "kelp an loser")}},
		"pairs": {"kelp forest", []index.Row{
			row("a", "kelp forest uninterrupted underwater photographs winner"), row("b", "kelp uninterrupted underwater photographs forest losers"),
		}},
		"neighbours": {"kelp", slices.Concat(
			[]index.Row{row("a", "kelp winner"), row("a", "kelp is in this long neighbour of a row")}, gap, []index.Row{row("a", "kelp losers")})},
		"session": {"kelp", slices.Concat(
			[]index.Row{row("a", "kelp winner")}, gap, []index.Row{row("a", "kelp is in this long row far from it"), row("b", "kelp losers")})},
		"kind": {"kelp", []index.Row{
			changed(row("a", "kelp winner"), func(r *index.Row) { r.Kind = index.Note }), row("b", "kelp losers"),
		}},
		"a name's words together": {"kelp forest", []index.Row{
			row("a", "forest of the giant and uninterrupted underwater kelp winner"), row("b", "kelp kelp kelp kelp loser"),
			row("c", "forest one"), row("d", "forest two"), row("e", "forest three"),
		}},
		"prose, for a reason": {"why kelp", []index.Row{
			row("a", "kelp winner"), changed(row("b", "kelp kelp loser"), func(r *index.Row) { r.Kind = index.Edit }),
		}},
		"a paragraph outside code": {"why kelp forest", []index.Row{
			row("a", "forest of the kelp winner"), row("b", "loser\n```\nkelp forest\n```"),
		}},
		"recency": {"kelp", []index.Row{
			changed(row("a", "kelp winner"), func(r *index.Row) { r.Time = time.Now() }), row("b", "kelp loserss"),
		}},
	} {
		for i := range 20 {
			c.rows = append(c.rows, row("z", fmt.Sprint("unrelated words number ", i)))
		}
		got := found(t, store(t, c.rows...), c.query, Filter{}, 10)
		place := func(word string) int {
			return slices.IndexFunc(got, func(text string) bool { return strings.Contains(text, word) })
		}
		if place("winner") < 0 || place("winner") > place("loser") {
			t.Errorf("%s: got %q", signal, got)
		}
	}
}

func TestRelatedNeedsHalfOfTheRareWords(t *testing.T) {
	ix, err := index.Open(t.Context(), filepath.Join(t.TempDir(), "db"), index.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer ix.Close()
	const request = "heron egret ibis stork crane plover avocet curlew"
	for _, text := range []string{"heron egret ibis stork", "plover avocet curlew", "crane", "```\n" + request + "\n```"} {
		if _, err := ix.Add(t.Context(), index.Row{Project: "p", Text: text}); err != nil {
			t.Fatal(err)
		}
	}
	if hits, err := Related(t.Context(), ix, request, Filter{}, 5); err != nil || len(hits) != 1 || hits[0].Text != "heron egret ibis stork" {
		t.Errorf("got %+v, %v", hits, err)
	}
}

func TestAQuestionForAReasonIsShownItsParagraph(t *testing.T) {
	reason := "We farm kelp in winter. " + strings.Repeat("It was a long debate. ", 12) + "It is because the water is cold."
	text := "```\nkelp = farm(winter)\n```\n\n" + strings.Repeat("Something else.\n\n", 300) + "## Season\n\n" + reason + "\n\nThe end."
	hits := search(t, store(t, index.Row{Kind: index.Reply, Text: text}), "why farm kelp in winter", Filter{}).Hits
	if len(hits) != 1 || hits[0].Snippet != "Season: "+reason {
		t.Errorf("got %d hits, the first with %q", len(hits), hits[0].Snippet)
	}
}

func TestTheCaptionOfSomeCodeIsNoReason(t *testing.T) {
	prose := "Kelp is cut in winter, once the water is cold enough for the boats to leave it a day."
	ix := store(t, index.Row{Kind: index.Reply, Text: "### Step 1: cut the kelp\n```\nsoon\n```\n\n" + prose})
	if hits := search(t, ix, "why is kelp cut", Filter{}).Hits; hits[0].Snippet != prose {
		t.Errorf("the hit shows %q", hits[0].Snippet)
	}
}

func TestProseIsShownBeforeAListOfNames(t *testing.T) {
	const prose = "Kelp is cut in winter, by boat."
	ix := store(t, index.Row{Kind: index.Reply, Text: "`kelp_cut` `winter_kelp` `cut_winter`\n\n" + prose})
	if hits := search(t, ix, "why is kelp cut in winter", Filter{}).Hits; hits[0].Snippet != prose {
		t.Errorf("the hit shows %q", hits[0].Snippet)
	}
}
