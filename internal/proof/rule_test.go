package proof

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/conversation"
	"github.com/backtrail-dev/backtrail/internal/git/lines"
	"github.com/backtrail-dev/backtrail/internal/tasklist"
)

var start = time.Unix(1_700_000_000, 0)

// code returns numbered lines that stand nowhere else.
func code(word string, count int) (text string) {
	for i := range count {
		text += fmt.Sprintf("%s_value_%d = compute(%[2]d)\n", word, i)
	}
	return text
}

// pushed returns the proof of one commit that adds a text to app.py, some time after the session began.
func pushed(text string, after time.Duration) *Proof {
	change := lines.NewChange()
	for line := range strings.Lines(text) {
		change.Count(change.File("app.py"), []byte(strings.TrimSuffix(line, "\n")), 1)
	}
	return &Proof{Own: map[string]bool{"commit": true}, Commits: map[string][]Change{"commit": changesOf(change, start.Add(after).Unix())}}
}

func prompt(text string) index.Row { return index.Row{Kind: index.Prompt, Text: text} }

func reply(text string) index.Row { return index.Row{Kind: index.Reply, Text: text} }

func editOf(path, text string) index.Row {
	return index.Row{Kind: index.Edit, Path: path, Text: path + "\n" + text, Lines: index.LineHashes(lines.OfEdit(path, "", text).Bytes()), Digest: "crc"}
}

func edit(text string) index.Row { return editOf("app.py", text) }

func with(change func(*index.Row), rows ...index.Row) []index.Row {
	for i := range rows {
		change(&rows[i])
	}
	return rows
}

func sessionOf(parts ...[]index.Row) Session {
	// Here, commits are in the order of their names.
	s := Session{Rows: slices.Concat(parts...), IsBehind: func(commit, later string) bool { return commit <= later }}
	s.Topics = map[string]string{"a+old": "old", "b+draft": "new"}
	for i := range s.Rows {
		s.Rows[i].ID, s.Rows[i].Time = fmt.Sprint(i), start.Add(time.Duration(i)*time.Second)
	}
	return s
}

func textOfAll(rows []index.Row) (text string) {
	for _, row := range rows {
		text += row.Text + "\n"
	}
	return text
}

func TestWhatGoesAndWhatStays(t *testing.T) {
	type rows = []index.Row
	footer := code("footer", 4)
	work := rows{prompt("GOES ask"), edit(footer), reply("GOES done")}
	onBranch := func(row *index.Row) { row.Branch = "other" }
	at := func(stamp string) func(*index.Row) { return func(row *index.Row) { row.Stamp = stamp } }
	// Each text with GOES in it must be let out, and none with STAYS.
	for name, sample := range map[string]struct {
		session  Session
		hasTitle bool
	}{
		"talk before the work":                     {sessionOf(rows{prompt("GOES why"), reply("GOES so")}, work), true},
		"talk after the work":                      {sessionOf(work, rows{prompt("STAYS next"), reply("STAYS")}), true},
		"later talk elsewhere":                     {sessionOf(work, with(onBranch, prompt("STAYS"))), false},
		"talk on another branch":                   {sessionOf(rows{prompt("STAYS first")}, with(onBranch, prompt("STAYS")), work), false},
		"talk on an earlier commit":                {sessionOf(with(at("a"), prompt("GOES why")), with(at("b+draft"), slices.Clone(work)...)), true},
		"talk on a commit that was reset away":     {sessionOf(with(at("z"), prompt("STAYS")), with(at("b+draft"), slices.Clone(work)...)), false},
		"talk on another pushed commit":            {sessionOf(with(at("commit"), prompt("GOES why")), with(at("b+draft"), slices.Clone(work)...)), true},
		"talk on an older branch of the same name": {sessionOf(with(at("a+old"), prompt("STAYS")), with(at("b+draft"), slices.Clone(work)...)), false},
		"talk in another clone":                    {sessionOf(with(func(r *index.Row) { r.Worktree = "/other" }, prompt("STAYS")), work), false},
		"work that is not pushed":                  {sessionOf(rows{prompt("STAYS why"), prompt("STAYS"), edit(code("STAYS", 4))}, work), false},
		"a command's edit": {sessionOf(rows{
			prompt("STAYS"), {Kind: index.Edit, Path: "app.py", Text: "app.py\n" + index.ChangedByCommand},
		}, work), false},
		"a plan file":    {sessionOf(rows{prompt("GOES plan"), editOf("/home/plan.md", code("STAYS", 9))}, work), true},
		"a rewound turn": {sessionOf(rows{prompt("GOES why")}, with(func(r *index.Row) { r.Rewound = true }, prompt("STAYS"), edit(footer)), work), false},
		"a subagent": {sessionOf(rows{prompt("GOES ask")},
			with(func(r *index.Row) { r.Agent = "a" }, prompt("STAYS"), edit(footer), reply("STAYS")), rows{reply("GOES done")}), true},
		"a command's report":                {sessionOf(rows{prompt("I ran the following shell command:\n```sh\nls\n```\nSTAYS")}, work), true},
		"half of the lines":                 {sessionOf(rows{prompt("GOES ask"), edit(footer + code("STAYS", 4))}), true},
		"under half":                        {sessionOf(rows{prompt("STAYS"), edit(footer + code("STAYS", 5))}), false},
		"one pushed line":                   {sessionOf(rows{prompt("STAYS"), edit(code("footer", 1) + code("STAYS", 1))}), false},
		"the same lines in another file":    {sessionOf(rows{prompt("STAYS"), editOf("other.py", footer)}), false},
		"the same lines in another project": {sessionOf(with(func(r *index.Row) { r.Project = "other" }, prompt("STAYS"), edit(footer))), false},
		"one turn on two branches":          {sessionOf(rows{prompt("STAYS"), edit(footer)}, with(onBranch, edit(code("STAYS", 1)))), false},
		"a turn whose prompt was forgotten": {sessionOf(work, rows{editOf("other.py", code("other", 1)), reply("STAYS")}), false},
		"a reply that quotes a dropped line": {sessionOf(rows{
			prompt("GOES ask"), edit(footer + code("STAYS", 1)), reply("It has `" + strings.TrimSpace(code("STAYS", 1)) + "`"),
		}), true},
	} {
		choice := pushed(footer, time.Hour).Choose(sample.session)
		sent, all := textOfAll(choice.Rows), textOfAll(sample.session.Rows)
		if strings.Contains(sent, "STAYS") || strings.Count(sent, "GOES") != strings.Count(all, "GOES") {
			t.Errorf("%s: sent\n%s", name, sent)
		}
		if choice.HasTitle != sample.hasTitle {
			t.Errorf("%s: HasTitle is %v", name, choice.HasTitle)
		}
	}
}

func TestAnEditKeepsOnlyWhatTheCommitsHold(t *testing.T) {
	footer := code("footer", 3)
	s := sessionOf([]index.Row{edit(footer + "limit = -100\nx = 7\n" + code("dropped", 1))})
	got := pushed(footer+"limit = 100\n", time.Hour).Choose(s).Rows
	if len(got) != 1 || got[0].Text != "app.py\n"+strings.TrimSpace(footer) || got[0].Digest != "" {
		t.Fatalf("got %+v", got)
	}
	if want := lines.OfEdit("app.py", "", footer+"limit = 100"); string(got[0].Lines) != string(want.Bytes()) {
		t.Errorf("it has %d bytes of hashes, want %d", len(got[0].Lines), len(want.Bytes()))
	}
}

func TestACommitFromBeforeTheEditProvesNothing(t *testing.T) {
	s := sessionOf([]index.Row{prompt("ask"), edit(code("footer", 4))})
	for after, want := range map[time.Duration]int{-30 * time.Second: 2, -2 * time.Minute: 0} {
		if got := pushed(code("footer", 4), after).Choose(s).Rows; len(got) != want {
			t.Errorf("a commit after %v lets %d rows out, want %d", after, len(got), want)
		}
	}
}

func TestACommitThatTheEditStoodOnProvesNothing(t *testing.T) {
	for stamp, want := range map[string]int{"commit+draft": 0, "another+draft": 2} {
		s := sessionOf(with(func(row *index.Row) { row.Stamp = stamp }, prompt("ask"), edit(code("footer", 4))))
		if got := pushed(code("footer", 4), -5*time.Second).Choose(s).Rows; len(got) != want {
			t.Errorf("on %s, %d rows go, want %d", stamp, len(got), want)
		}
	}
}

func TestASmallChangeCountsOnlyInTheUsersOwnCommit(t *testing.T) {
	for _, sample := range []struct {
		lines, want int
		isOwn       bool
	}{{2, 0, false}, {2, 2, true}, {3, 2, false}} {
		p := pushed(code("bump", sample.lines), time.Hour)
		p.Own = map[string]bool{"commit": sample.isOwn}
		if got := p.Choose(sessionOf([]index.Row{prompt("ask"), edit(code("bump", sample.lines))})).Rows; len(got) != sample.want {
			t.Errorf("%+v: %d rows go", sample, len(got))
		}
	}
}

func TestTalkBeforeARemovedRowGoesOnlyIfItWentBefore(t *testing.T) {
	s := sessionOf([]index.Row{prompt("earlier"), prompt("ask"), edit(code("footer", 4))})
	s.GapUntil = s.Rows[0].Time
	p := pushed(code("footer", 4), time.Hour)
	if sent := textOfAll(p.Choose(s).Rows); strings.Contains(sent, "earlier") || !strings.Contains(sent, "ask") {
		t.Errorf("sent %q", sent)
	}
	s.WasSent = map[string]bool{s.Rows[0].ID: true}
	if sent := textOfAll(p.Choose(s).Rows); !strings.Contains(sent, "earlier") {
		t.Errorf("sent %q", sent)
	}
}

func TestAReaderCreditsAnEditToItsOwnPromptOrToNone(t *testing.T) {
	type rows = []index.Row
	first, second, third := code("first", 4), code("second", 4), code("third", 4)
	starts := index.Row{Kind: index.Task, Source: tasklist.Subagent, Ref: "a"}
	byHelper := with(func(r *index.Row) { r.Agent = "a" }, edit(third))[0]
	unpushed := edit(code("unpushed", 4))
	for name, sample := range map[string]struct {
		rows rows
		want string
	}{
		"a subagent in the background of the next turn": {
			rows{prompt("one"), starts, edit(first), reply("begun"), prompt("two"), byHelper, edit(second), reply("done")}, "one"},
		"a subagent of that turn": {
			rows{prompt("one"), edit(first), reply("begun"), prompt("two"), starts, byHelper, edit(second), reply("done")}, "two"},
		"a subagent whose prompt stays": {
			rows{prompt("one"), starts, unpushed, reply("begun"), prompt("two"), byHelper, edit(second), reply("done")}, ""},
		"work that goes on after a prompt which stays": {
			rows{prompt("one"), edit(first), reply("done"), prompt("two"), unpushed, reply("begun"), edit(third)}, ""},
	} {
		s := sessionOf(sample.rows)
		s.Rows = Relevant(s.Rows, nil)
		choice := pushed(first+second+third, time.Hour).Choose(s)
		slices.SortFunc(choice.Rows, func(a, b index.Row) int { return a.Time.Compare(b.Time) })
		got := "no turn"
		for _, turn := range conversation.Split(conversation.ByCause(choice.Rows, choice.MissingPrompts)) {
			if strings.Contains(textOfAll(turn.Rows), third) {
				got = turn.Rows[0].Text
			}
		}
		if got != sample.want {
			t.Errorf("%s: credited to %q", name, got)
		}
		for _, row := range choice.Rows {
			if row.Ref != "" && sample.want == "" && row.Ref != unknownPrompt {
				t.Errorf("%s: sent the ID of a prompt that stays", name)
			}
		}
	}
}

func TestASmallChangeOnATopicCountsOnlyInThatTopicsCommit(t *testing.T) {
	for name, sample := range map[string]struct {
		tip, topicOfCommit string
		want               int
	}{
		"the branch has the commit":         {"later", "", 2},
		"the branch went another way":       {"another", "", 0},
		"it was made on the deleted branch": {"", "new", 2},
		"it was made on another branch":     {"", "old", 0},
	} {
		s := sessionOf(with(func(r *index.Row) { r.Stamp = "b+draft" }, prompt("ask"), edit(code("bump", 1))))
		s.TipOf, s.Topics["commit"] = func(string) string { return sample.tip }, sample.topicOfCommit
		if got := pushed(code("bump", 1), time.Hour).Choose(s).Rows; len(got) != sample.want {
			t.Errorf("%s: %d rows go", name, len(got))
		}
	}
}
