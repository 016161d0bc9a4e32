package query

import (
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

// talk returns a session's rows, a second apart. A text that ends in a question mark is a prompt.
func talk(session string, texts ...string) (rows []index.Row) {
	for i, text := range texts {
		row := index.Row{Kind: index.Message, Session: session, Text: text, Time: time.Unix(1e9+int64(i), 0)}
		if text[len(text)-1] == '?' {
			row.Kind = index.Prompt
		}
		rows = append(rows, row)
	}
	return rows
}

func TestEachTurnComesBeforeAnyTurnsSecondRow(t *testing.T) {
	const last = "and a long remark, with many other things in it, about one cache?"
	ix := store(t, talk("a", "cache?", "the cache is cold", "that cache is warm", last)...)
	got := found(t, ix, "cache", Filter{}, 9)
	if len(got) != 4 || got[1] != last {
		t.Errorf("got %q", got)
	}
}

func TestWordsThatAreSpreadOverATurnCount(t *testing.T) {
	rows := talk("whole", "invoice?", "one", "two", "three", "cent", "four", "five", "six", "rounding", "it is so")
	rows = append(rows, talk("apart", "Invoice ?", "one", "two", "three", "Cent?", "four", "five", "six", "Rounding?")...)
	result, err := Search(ctx, store(t, rows...), "invoice cent rounding", Filter{}, 9)
	if err != nil || result.Hits[0].Session != "whole" || result.IsWeak {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestASearchIsWeakWithoutItsRareWords(t *testing.T) {
	var rows []index.Row
	for _, session := range []string{"a", "b", "c", "d", "e", "f"} {
		rows = append(rows, talk(session, "deploy the service "+session+"?")...)
	}
	ix := store(t, append(rows, talk("g", "what of helm?")...)...)
	for text, want := range map[string]bool{"deploy service kubernetes": true, "deploy service": false, "helm deploy service": false} {
		if result, err := Search(ctx, ix, text, Filter{}, 9); err != nil || result.IsWeak != want {
			t.Errorf("%s: weak is %v, %v", text, result.IsWeak, err)
		}
	}
}

func TestARealWordIsNotRespelled(t *testing.T) {
	ix := store(t, notes("the shelf", "a contract", "readiness", "jsonl", "python")...)
	for text, want := range map[string]int{"contrast": 0, "shelve": 0, "contrakt": 1, "redis": 0, "jsonb": 0, "cython": 0, "pyhton": 1} {
		if result, err := Search(ctx, ix, text, Filter{}, 9); err != nil || len(result.Corrections) != want {
			t.Errorf("%s: got %+v, %v", text, result.Corrections, err)
		}
	}
}

func TestAWordOfAnotherProjectIsUnknownHere(t *testing.T) {
	ix := store(t, index.Row{Text: "bcrypt"}, index.Row{Text: "walrus", Project: "other"})
	result, err := Search(ctx, ix, "bcrypt walrus", Filter{Project: "p"}, 9)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, result.Unknown, "walrus")
}
