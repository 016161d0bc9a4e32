package plain

import (
	"testing"
	"time"
)

func TestTextAndLengths(t *testing.T) {
	now := time.Now()
	for _, c := range []struct{ got, want string }{
		{Text("\x1b[31mred\x1b[0m"), "red"},
		{Text("[31m is no escape"), "[31m is no escape"},
		{Text("\x1b]0;title\aafter"), "after"},
		{Text("\x1b]never ended\nnext"), "]never ended\nnext"},
		{Text("a\r\nb\rc\td\x00"), "a\nb\nc\td"},
		{Text("left\u202eright"), "leftright"},
		{Text("bad \xff"), "bad \uFFFD"},
		{Line(" a\n\tb "), "a b"},
		{Cut("abcd", 4), "abcd"},
		{Cut("abcde", 4), "abc…"},
		{Cut("😀😀", 4), "😀😀"},
		{Cut("😀😀", 3), "😀…"},
		{Ending("one two three", 11), "two three"},
		{Ending("one two", 7), "one two"},
		{Ends("start of a text that has an end", 20), "start of a t… end"},
		{Age(now.Add(-59*time.Second), now), "just now"},
		{Age(now.Add(-time.Minute), now), "1m ago"},
		{Age(now.Add(-59*24*time.Hour), now), "59d ago"},
		{Age(now.Add(-60*24*time.Hour), now), "2mo ago"},
		{Count(1, "row") + Count(0, "row"), "1 row0 rows"},
		{Size(999_000) + Size(1_500_000), "999 kB1.5 MB"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
