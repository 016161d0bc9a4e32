package query

import (
	"database/sql"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/backtrail-dev/backtrail/index"
)

// Look-ups trail the rows, so they are checked against a plain scan after each kind of write.
func TestLookupsFindWhatAScanFinds(t *testing.T) {
	paths, stamps := []string{"a", "a/b.go", "a.go", "a0", "c/a"}, []string{"aaaa", "bbbb", "cccc"}
	rapid.Check(t, func(rt *rapid.T) {
		ix, made := store(t), 0
		check := func(err error) {
			if err != nil {
				rt.Fatal(err)
			}
		}
		all := func(filter Filter) []index.Row {
			rows, err := Oldest(ctx, ix, filter, 10_000)
			check(err)
			return rows
		}
		for range 6 {
			switch size := rapid.IntRange(1, 90).Draw(rt, "size"); rapid.IntRange(0, 4).Draw(rt, "step") {
			case 0:
				rows := all(Filter{})
				var ids []string
				for _, row := range rows[max(0, len(rows)-size):] {
					ids = append(ids, row.ID)
				}
				_, err := ix.Write(ctx, &index.Batch{After: func(tx *sql.Tx) error { return index.Drop(tx, ids) }})
				check(err)
			case 1:
				_, err := ix.Write(ctx, &index.Batch{After: func(tx *sql.Tx) error {
					return index.Restamp(tx, "s0", time.Time{}, stamps[size%3], stamps[(size+1)%3], "")
				}})
				check(err)
			default:
				batch := index.NewBatch()
				for range size {
					made++
					batch.Add(index.Row{
						Project: "p", Session: fmt.Sprint("s", made/40%2), Kind: []index.Kind{index.Edit, index.Read}[made%2],
						Text: fmt.Sprint(made), Path: paths[made%5], Stamp: stamps[made/7%3],
					})
				}
				_, err := ix.Write(ctx, batch)
				check(err)
			}
		}
		for _, filter := range []Filter{{Stamp: "aaaa"}, {Stamp: "bbbb"}, {File: "./a", Kinds: []index.Kind{index.Edit}}} {
			// Without a project there is no look-up.
			want := all(filter)
			filter.Project = "p"
			if got := all(filter); !slices.Equal(got, want) {
				rt.Fatalf("%+v: got %d rows, want %d", filter, len(got), len(want))
			}
		}
	})
}
