package query

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.SeedProperties()
	m.Run()
}

var ctx = context.Background()

func store(t testing.TB, rows ...index.Row) *index.Index {
	t.Helper()
	ix, err := index.Open(ctx, filepath.Join(t.TempDir(), "history.db"), index.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = ix.Close() })
	for i := range rows {
		rows[i].Project, rows[i].ID = cmp.Or(rows[i].Project, "p"), fmt.Sprint(i)
	}
	if _, err := ix.Add(ctx, rows...); err != nil {
		t.Fatal(err)
	}
	return ix
}

func notes(texts ...string) (rows []index.Row) {
	for _, text := range texts {
		rows = append(rows, index.Row{Text: text})
	}
	return rows
}

func found(t rapid.TB, ix *index.Index, text string, filter Filter, limit int) (texts []string) {
	t.Helper()
	result, err := Search(ctx, ix, text, filter, limit)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	for _, hit := range result.Hits {
		texts = append(texts, hit.Text)
	}
	return texts
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMatchExpression(t *testing.T) {
	for _, c := range [][2]string{
		{`wal-mode`, `("wal mode" OR "walmode")`},
		{`why is the cache slow?`, `("cache" OR "slow")`},
		{`"a b" cache -redis`, `("a b" AND ("a b" OR "cache")) NOT "redis"`},
		{`NOT`, `"not"`},
		{`--force "open`, `("force" OR "open")`},
		{`text:NEAR^`, `"text near"`},
		{`数据库`, `("数 据" OR "据 库")`},
	} {
		if got := parse(c[0]).match(); got != c[1] {
			t.Errorf("%s gave %s, want %s", c[0], got, c[1])
		}
	}
}

func TestWhatMatches(t *testing.T) {
	cases := []struct{ query, text, highlight string }{
		{"retry", "the upload retries twice", "retries"},
		{"checkout", "call getCheckoutId first", "Checkout"},
		{"parse_user_name", "see parseUserName", "parseUserName"},
		{"maxPoolSize", "set max_pool_size", "max_pool_size"},
		{"sqlite", "SQLite is enough", "SQLite"},
		{"cart.py:99", "edited src/cart.py", "cart.py"},
		{"/home/dev/shop/lib/tax.rb", "edited lib/tax.rb", "tax.rb"},
		{"1.22.3", "bumped to v1.22.3", "v1.22.3"},
		{"ops@shop.test", "mail ops@shop.test", "ops@shop.test"},
		{"SHOP-142", "closes SHOP-142", "SHOP-142"},
		{"E0308", "error[E0308]: mismatched", "E0308"},
		{"a1b2c3d", "in a1b2c3d4e5f6", "a1b2c3d4e5f6"},
		{"C++", "rewritten in C++", "C++"},
		{"c#", "a C# client", "C#"},
		{"cafe", "the Café page", "Café"},
		{"ОШИБКА", "ошибка сборки", "ошибка"},
		{"缓存", "清理缓存之后", "缓存"},
		{"redis", "使用Redis集群", "Redis"},
		{"migrati*", "the migration ran", "migration"},
		{"deploy*", "one deployment", "deployment"},
		{"doesn't", "it doesn't start", "doesn't"},
		{"authentcation", "fix authentication", "authentication"},
		{"ebhook", "a webhook fired", "webhook"},
	}
	rows := notes("plain C code", "SHOP-143 and ops@other.test at v1.22.4", "缓慢 存在")
	for _, c := range cases {
		rows = append(rows, index.Row{Text: c.text})
	}
	ix := store(t, rows...)
	for _, c := range cases {
		result, err := Search(ctx, ix, c.query, Filter{Project: "p"}, 10)
		if err != nil || len(result.Hits) != 1 || result.Hits[0].Text != c.text || len(result.Hits[0].Highlights) == 0 {
			t.Errorf("%s: got %+v, %v", c.query, result.Hits, err)
			continue
		}
		if hit := result.Hits[0]; hit.Snippet[hit.Highlights[0].Start:hit.Highlights[0].End] != c.highlight {
			t.Errorf("%s: highlighted %v in %q, want %q", c.query, hit.Highlights, hit.Snippet, c.highlight)
		}
	}
}

func TestOperatorsAndRanking(t *testing.T) {
	long := "the pool " + strings.Repeat("and other words ", 40) + "had a timeout"
	ix := store(t, notes("timeout timeout timeout", long, "pool timeout in redis", "getPool timeoutValue")...)
	expect(t, found(t, ix, `"pool timeout"`, Filter{}, 9), "pool timeout in redis")
	expect(t, found(t, ix, "pool timeout -redis -value", Filter{}, 9), "timeout timeout timeout", long)
	expect(t, found(t, ix, "-pool", Filter{}, 9), "timeout timeout timeout")
	expect(t, found(t, ix, "?!", Filter{}, 9))

	rows := []index.Row{{Text: "the linker needs gold"}, {Kind: index.Snapshot, Session: "s", Text: "linker linker"}}
	for i := range 3000 {
		rows = append(rows, index.Row{Kind: index.Command, Session: "s", Command: "run linker", Text: fmt.Sprint("run linker\ntook ", i%9)})
	}
	rows = append(rows, index.Row{Kind: index.Reply, Text: "a linker " + strings.Repeat("word ", 200)})
	result, err := Search(ctx, store(t, rows...), "linker", Filter{}, 9)
	if h := result.Hits; err != nil || len(h) != 3 || h[0].Kind != index.Note || h[1].Repeats != 3000 || h[2].Kind != index.Reply {
		t.Errorf("got %+v, %v", h, err)
	}
}

func TestTheThreeFormsOfVisibility(t *testing.T) {
	var rows []index.Row
	for _, kind := range []index.Kind{index.Note, index.Snapshot} {
		for _, stamp := range []string{"", "a", "b"} {
			rows = append(rows, index.Row{Kind: kind, Session: stamp, Stamp: stamp, Text: "word:" + stamp})
		}
	}
	ix := store(t, rows...)
	many := []string{"b"}
	for i := range 40_000 {
		many = append(many, fmt.Sprintf("%040x", i))
	}
	for _, c := range []struct {
		visibility Visibility
		want       []string
	}{
		{Visibility{}, []string{"word:", "word:a", "word:b"}},
		{Visibility{Known: true}, []string{"word:"}},
		{Visibility{Known: true, Stamps: []string{"a"}}, []string{"word:", "word:a"}},
		{Visibility{Known: true, Stamps: many}, []string{"word:", "word:b"}},
	} {
		for _, kind := range []index.Kind{index.Note, index.Snapshot} {
			for _, text := range []string{"word", ""} {
				got := found(t, ix, text, Filter{Project: "p", Visibility: c.visibility, Kinds: []index.Kind{kind}}, 9)
				expect(t, slices.Sorted(slices.Values(got)), c.want...)
			}
		}
	}
}

func TestHiddenRowsNeitherCrowdOutNorLeak(t *testing.T) {
	visible := "one deadlock " + strings.Repeat("among many words ", 50)
	rows := []index.Row{{Stamp: "main", Text: visible}, {Stamp: "sibling", Text: "giftcard"}}
	for i := range 5000 {
		rows = append(rows, index.Row{Stamp: "sibling", Text: fmt.Sprint("deadlock deadlock ", i)})
	}
	ix, filter := store(t, rows...), Filter{Project: "p", Visibility: Visibility{Known: true, Stamps: []string{"main"}}}
	expect(t, found(t, ix, "deadlock", filter, 1), visible)
	if result, err := Search(ctx, ix, "giftcrad", filter, 1); err != nil || result.Corrections != nil {
		t.Errorf("a hidden word was offered: %+v, %v", result, err)
	}
}

func TestRareWordsDoNotHideAPhrasesRows(t *testing.T) {
	var rows []index.Row
	for i := range commonRows[0] {
		rows = append(rows, index.Row{Text: fmt.Sprint("pool timeout ", i)})
		if i < minCandidates {
			rows = append(rows, index.Row{Text: fmt.Sprint("redis ", i)})
		}
	}
	ix := store(t, append(rows, index.Row{Text: "pool timeout in redis"})...)
	if got := found(t, ix, `"pool timeout" redis`, Filter{Project: "p"}, 10); len(got) != 10 || got[0] != "pool timeout in redis" {
		t.Errorf("got %q", got)
	}
}

func TestFilters(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC) }
	ix := store(t, index.Row{Text: "a", Time: day(1), Path: "src/cart.py", Branch: "x"},
		index.Row{Text: "b", Time: day(2), Path: "lib/src/cart.py", Session: "s"}, index.Row{Text: "c", Time: day(3), Path: "src/minicart.py"})
	expect(t, found(t, ix, "", Filter{Since: day(2), Until: day(3)}, 9), "b")
	expect(t, found(t, ix, "", Filter{File: "cart.py"}, 9), "b", "a")
	expect(t, found(t, ix, "", Filter{File: "./src"}, 9), "c", "a")
	expect(t, found(t, ix, "", Filter{Branch: "x"}, 9), "a")
	expect(t, found(t, ix, "", Filter{Session: "s"}, 9), "b")
	expect(t, found(t, ix, "b", Filter{Project: "other"}, 9))
}

func TestLongQueries(t *testing.T) {
	ix, text := store(t, notes("the needle")...), ""
	for i := range 200 {
		text += fmt.Sprint("absent", i, " ")
	}
	expect(t, found(t, ix, text+"needle", Filter{}, 9), "the needle")
	if _, err := Search(ctx, ix, strings.Repeat("x", maxQuery+1), Filter{}, 9); err == nil || !strings.Contains(err.Error(), "4 KiB") {
		t.Errorf("got %v", err)
	}
}

func TestRelatedOffersNothingWeak(t *testing.T) {
	ix := store(t, notes("Stripe webhooks need an idempotency key", "fix the failing test", "a stripe on the logo")...)
	hits, err := Related(ctx, ix, "Fix the failing Stripe webhook test", Filter{Project: "p"}, 5)
	if err != nil || len(hits) != 1 || hits[0].ID != "0" {
		t.Errorf("got %+v, %v", hits, err)
	}
}

var fragments = []string{`"`, "*", "-", " ", " ", "(", ")", "AND", "NOT", "NEAR", ":", "^", "'", "\x00", "\xff", "word", "İ", "数", "C++", "\u0301", "a.go:1", "/", "{"}

func TestAnyStringIsAQuery(t *testing.T) {
	ix := store(t, notes("word and C++ 数")...)
	rapid.Check(t, func(rt *rapid.T) {
		for range 10 {
			parts := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(fragments), rapid.StringN(0, 6, -1)), 0, 12).Draw(rt, "parts")
			found(rt, ix, strings.Join(parts, ""), Filter{}, 5)
		}
	})
}

func FuzzSearch(f *testing.F) {
	ix := store(f, notes("word and C++ 数据 getCheckoutId café", strings.Repeat("é long ", 99))...)
	for _, seed := range append(fragments, `"a b" -c d*`, "chekout") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { found(t, ix, text[:min(len(text), maxQuery)], Filter{}, 5) })
}

func TestSearchReturnsExactlyTheVisibleMatches(t *testing.T) {
	vocabulary, stamps := rapid.SampledFrom([]string{"apple", "brick", "cloud", "drum"}), rapid.SampledFrom([]string{"", "a", "b", "c"})
	ix, project := store(t), 0
	rapid.Check(t, func(rt *rapid.T) {
		project++
		filter := Filter{Project: fmt.Sprint(project), Visibility: Visibility{Known: true, Stamps: rapid.SliceOf(stamps).Draw(rt, "visible")}}
		asked := rapid.SliceOfN(vocabulary, 1, 2).Draw(rt, "query")
		var rows []index.Row
		var want []string
		for i := range rapid.IntRange(0, 30).Draw(rt, "rows") {
			held := rapid.SliceOfN(vocabulary, 1, 3).Draw(rt, "words")
			row := index.Row{Project: filter.Project, Stamp: stamps.Draw(rt, "stamp"), Text: fmt.Sprint(held, i)}
			rows = append(rows, row)
			if (row.Stamp == "" || slices.Contains(filter.Visibility.Stamps, row.Stamp)) && slices.ContainsFunc(asked, func(w string) bool { return slices.Contains(held, w) }) {
				want = append(want, row.Text)
			}
		}
		if _, err := ix.Add(ctx, rows...); err != nil {
			rt.Fatal(err)
		}
		got := found(rt, ix, strings.Join(asked, " "), filter, 100)
		slices.Sort(got)
		if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			rt.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestTurnsAreEachRowsOwn(t *testing.T) {
	var rows []index.Row
	// The two sessions run side by side, and their ids end alike.
	for i, step := range []string{"edit early", "prompt first", "edit one", "reply done", "prompt second", "edit two", "edit three"} {
		kind, text, _ := strings.Cut(step, " ")
		for _, session := range []string{"a", "b"} {
			rows = append(rows, index.Row{Kind: index.Kind(kind), Text: session + text, Session: session + "-12345678", Time: time.Unix(int64(1000+i), 0)})
		}
	}
	turns, err := Turns(t.Context(), store(t, rows...), []index.Row{rows[8], rows[7], rows[0], rows[12], {Session: "other"}}, index.Edit)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range [][]string{{"atwo", "athree"}, {"bone"}, {"aearly"}, {"atwo", "athree"}, nil} {
		var got []string
		for _, row := range turns[i] {
			got = append(got, row.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("turn %d is %q, want %q", i, got, want)
		}
	}
}
