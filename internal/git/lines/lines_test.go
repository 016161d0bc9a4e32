package lines

import (
	"strings"
	"testing"
)

func TestWhatAnEditAddsAndRemoves(t *testing.T) {
	for _, c := range []struct {
		before, after  string
		added, removed int
	}{
		{"", "abcd\nabc\n}\n", 1, 0},
		{"first\nsecond\n", "second\n\tfirst;\n", 0, 0},
		{"first\n", "First\n", 1, 1},
		{"same\n", "same\nsame\n", 1, 0},
		{"", "缓存\n", 1, 0},
	} {
		got := OfEdit("f", c.before, c.after)
		if len(got.Added()) != c.added || len(got) != c.added+c.removed {
			t.Errorf("%+v: %d lines, of which %d are added", c, len(got), len(got.Added()))
		}
	}
}

func TestShares(t *testing.T) {
	four := OfEdit("f", "", "line1\nline2\nline3\nline4")
	for name, c := range map[string]struct{ got, want bool }{
		"two of four":      {four.HalfIn(four[:2]), true},
		"one of four":      {four.HalfIn(four[:1]), false},
		"none of none":     {Set{}.HalfIn(four), false},
		"another file":     {four.HalfIn(four.In(HashPath("g"))), false},
		"three of fifteen": {IsSignificantShare(3, 15), true},
		"three of sixteen": {IsSignificantShare(3, 16), false},
		"two of three":     {IsSignificantShare(2, 3), true},
		"two of four, too": {IsSignificantShare(2, 4), false},
		"an undone change": {len(four.Then(four.Reversed())) == 0, true},
		"a removal alone":  {four.Reversed().Sample().OnlyRemoves(), true},
		"a replacement":    {len(OfEdit("f", "old line", "new line").Sample()) == 1, true},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v", name, c.got)
		}
	}
}

func changeOf(before, after string) *Change {
	change := NewChange()
	for times, file := range map[int]string{-1: before, 1: after} {
		name, text, _ := strings.Cut(file, ":")
		for line := range strings.SplitSeq(text, ",") {
			change.Count(change.File(name), []byte(line), times)
		}
	}
	return change
}

func TestPunctuationCountsOnlyWhereNoWordChanged(t *testing.T) {
	if got := changeOf("f:left == right", "f:left != right").Net(); len(got) != 2 {
		t.Errorf("an operator's change has %d lines", len(got))
	}
	if got := changeOf("f:left == right", "f:left != right,new words").Net(); len(got) != 1 {
		t.Errorf("beside new words it has %d lines", len(got))
	}
}

func TestARenameNeedsMoreThanHalfOfTheLines(t *testing.T) {
	for after, want := range map[string]int{"new:line1,line2,other": 1, "new:line1,line2,other,extra": 0} {
		change := changeOf("old:line1,line2", after)
		change.Deleted[HashPath("old")], change.Created[HashPath("new")] = true, true
		if got := change.Renames(); len(got) != want {
			t.Errorf("%s: got %v", after, got)
		}
	}
}

func TestChangesAreEqualDownToShortLines(t *testing.T) {
	// Each line begins with + or -, as in a patch.
	changeOf := func(patch string, otherFiles ...string) *Change {
		ch := NewChange()
		for line := range strings.SplitSeq(patch, "\n") {
			ch.Count(ch.File("f"), []byte(line[1:]), map[byte]int{'+': 1, '-': -1}[line[0]])
		}
		for _, path := range otherFiles {
			ch.File(path)
		}
		return ch
	}
	const patch = "-first form\n+second form\n+}"
	for name, c := range map[string]struct {
		other *Change
		want  bool
	}{
		"the same":              {changeOf(patch), true},
		"another bracket":       {changeOf("-first form\n+second form\n+)"), false},
		"a bracket removed too": {changeOf(patch + "\n-)"), false},
		"another line removed":  {changeOf("-third form\n+second form\n+}"), false},
		"a file with no lines":  {changeOf(patch, "logo.png"), false},
	} {
		if got := changeOf(patch).Equal(c.other); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
