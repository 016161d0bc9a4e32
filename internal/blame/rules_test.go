package blame

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/git"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
)

func TestOwnsFile(t *testing.T) {
	for counts, want := range map[[2]int]bool{{2, 2}: true, {4, 5}: false, {5, 9}: true, {5, 10}: false} {
		if ownsFile(counts[0], counts[1]) != want {
			t.Errorf("%d of %d lines: want %v", counts[0], counts[1], want)
		}
	}
}

func TestEditsComeBeforeTheirCommit(t *testing.T) {
	authored, amended := time.Unix(1e9, 0), time.Unix(1e9+3600, 0)
	since, until := editPeriod(&git.Commit{AuthorTime: authored.Unix(), Time: amended.Unix()}, time.Hour)
	if !since.Equal(authored.Add(-time.Hour)) || !until.Equal(amended.Add(time.Minute)) {
		t.Errorf("got %v to %v", since, until)
	}
}

// block returns the numbered lines of a file, and their hashes.
func block(count int) (all []Line, hashes []lines.Line) {
	const path = "a.go"
	for i := range count {
		line := Line{Number: i + 1, Path: path, Text: fmt.Sprint("statement number ", i), CommitID: "c"}
		hash, _ := lines.OfLine(path, line.Text)
		all, hashes = append(all, line), append(hashes, hash)
	}
	return all, hashes
}

func TestAMoveTakesFourLinesAndHalfOfTheNeighbours(t *testing.T) {
	_, hashes := block(12)
	for _, c := range []struct {
		near, moved []lines.Line
		want        bool
	}{
		{hashes[:4], hashes[:4], true},
		{hashes[:3], hashes[:3], false},
		{hashes[:8], hashes[:4], true},
		{hashes[:9], hashes[:4], false},
		{hashes[:5], hashes[1:5], false},
	} {
		if isInBlock(c.near, lines.Set(c.moved).With(nil)) != c.want {
			t.Errorf("%d lines moved, of %d: want %v", len(c.moved), len(c.near), c.want)
		}
	}
}

func TestWriterOf(t *testing.T) {
	edit := func(id, session, branch string) *Edit {
		return &Edit{Row: index.Row{ID: id, Session: session, Branch: branch, Path: "a.go"}}
	}
	first, second := edit("first", "named", "topic"), edit("second", "named", "topic")
	helper, stranger := edit("helper", "small", "topic"), edit("stranger", "small", "other")
	// Each case lists the candidates of seven lines, and asks about the middle one.
	for name, c := range map[string]struct {
		candidates [7][]*Edit
		trunk      string
		want       string
	}{
		"the latest":                      {[7][]*Edit{3: {first, second}}, "main", "second line"},
		"the one with a neighbour":        {[7][]*Edit{2: {first}, 3: {first, second}}, "main", "first line"},
		"a small part on the same branch": {[7][]*Edit{{first}, {first}, {first}, {helper}}, "main", "helper line"},
		"the same in an unknown block":    {[7][]*Edit{1: {first}, 2: {first}, 3: {helper}}, "main", "first commit"},
		"the same on a trunk":             {[7][]*Edit{{first}, {first}, {first}, {helper}}, "topic", "first commit"},
		"a small part on another branch":  {[7][]*Edit{{first}, {first}, {first}, {stranger}}, "main", "first commit"},
	} {
		all, hashes := block(7)
		all[3].Commit = &Commit{Contributions: []Contribution{{Session: "named", Edits: []Attribution{{Edit: first}}}}, candidates: map[lines.Line][]*Edit{}}
		for i, candidates := range c.candidates {
			all[3].Commit.candidates[hashes[i]] = candidates
		}
		writer, match := writerOf(all, 3, func(branch string) bool { return branch == c.trunk })
		if got := fmt.Sprint(writer.ID, " ", match); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWhichCommitACommandMade(t *testing.T) {
	ended := time.Unix(1e9, 0)
	for name, c := range map[string]struct {
		output, id, subject string
		age, duration       time.Duration
		want                bool
	}{
		"its printed id":       {"[main abc1234] Fix", "abc1234f", "Reworded", time.Hour, time.Second, true},
		"a rebased copy":       {"[main abc1234] Fix", "f00", "Fix", 6 * time.Second, time.Second, true},
		"an earlier namesake":  {"[main abc1234] Fix", "f00", "Fix", 7 * time.Second, time.Second, false},
		"a later namesake":     {"", "f00", "Fix", -6 * time.Second, time.Second, false},
		"before a long test":   {"", "f00", "Fix", time.Minute, time.Minute, true},
		"an unknown duration":  {"", "f00", "Fix", 30 * time.Second, 0, true},
		"another's at the end": {"", "f00", "Other", 0, time.Second, false},
	} {
		const command = "git commit -m Fix"
		row := index.Row{
			Kind: index.Command, Session: "s", Command: command, Text: command + "\n" + c.output, ExitCode: new(0),
			Time: ended, DurationMS: c.duration.Milliseconds(),
		}
		commit := git.Header{ID: c.id, Subject: c.subject, AuthorTime: ended.Add(-c.age), Time: ended.Add(time.Hour)}
		if got := CommitCommands([]index.Row{row})[0].Made(commit); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestABlockIsExplainedByMoreThanHalf(t *testing.T) {
	_, hashes := block(6)
	c := &Commit{candidates: map[lines.Line][]*Edit{hashes[0]: {{}}, hashes[1]: {{}}, hashes[2]: {{}}}}
	if !c.explainsMost(hashes[:5]) || c.explainsMost(hashes) {
		t.Error("three lines explain five, and not six")
	}
}

func TestAnotherNameNeedsMostOfItsLinesAndASignificantShare(t *testing.T) {
	_, hashes := block(40)
	for _, c := range []struct {
		shared, onlyInOld, inNew int
		want                     bool
	}{{5, 0, 25, true}, {5, 0, 26, false}, {4, 0, 4, false}, {6, 2, 6, true}, {6, 3, 6, false}} {
		written := slices.Concat(hashes[:c.shared], hashes[len(hashes)-c.onlyInOld:])
		edit := &Edit{change: lines.Set(written).In(lines.HashPath("old.go"))}
		if wroteFile([]*Edit{edit}, lines.Set(hashes[:c.inNew]).Sorted()) != c.want {
			t.Errorf("wrong for %+v", c)
		}
	}
}
