package conversation

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/index"
)

// parse reads rows from a script such as "prompt Fix it | edit a.go 3 | reply Done". A kind with a dash in front is a subagent's.
// An edit has a path and a number of new lines.
func parse(script string) Conversation {
	var rows []index.Row
	for i, step := range strings.Split(script, " | ") {
		kind, text, _ := strings.Cut(step, " ")
		row := index.Row{Kind: index.Kind(strings.TrimPrefix(kind, "-")), Text: text}
		if strings.HasPrefix(kind, "-") {
			row.Agent = "helper"
		}
		if row.Kind == index.Edit {
			var count int
			_, _ = fmt.Sscan(text, &row.Path, &count)
			row.Text = row.Path
			for line := range count {
				row.Text += fmt.Sprintf("\nline %d of step %d", line, i)
			}
		}
		rows = append(rows, row)
	}
	return Split(rows)
}

func textOf(row *index.Row) string {
	if row == nil {
		return ""
	}
	return row.Text
}

func TestSplit(t *testing.T) {
	var got []string
	for _, turn := range parse("reply r0 | prompt p1 | reply r1 | -prompt task | -reply sub | prompt p2 | message m | prompt p3 | reply a | reply b") {
		got = append(got, fmt.Sprint(textOf(turn.Prompt), "/", textOf(turn.Reply), "/", len(turn.Rows)))
	}
	if want := "[/r0/1 p1/r1/4 p2//2 p3/b/3]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyExactConsentStandsForTheRequestBefore(t *testing.T) {
	for prompt, isConsent := range map[string]bool{
		"yes": true, "Yes, go ahead.": true, " OK!\n": true, "2": true, "Option 2": true, "(2)": true,
		"go fix the login timeout bug": false, "删除缓存": false, "stop": false, "undo": false, "no": false, "yes?": false,
		"do not touch the database schema": false, "yes, but only the tests": false, "do 2": false, "7": false, "...": false,
	} {
		request := parse("prompt Explain it | reply Ways:\n1. Lock\n2. Queue | prompt " + prompt).LastRequest()
		want := [3]string{prompt, "", "Explain it"}
		if isConsent {
			want = [3]string{"Explain it", prompt, ""}
		}
		if got := [3]string{textOf(request.Prompt), textOf(request.Consent), textOf(request.Earlier)}; got != want || request.Follows == nil {
			t.Errorf("%q: got %q, want %q", prompt, got, want)
		}
	}
}

func TestTheContextOfARequest(t *testing.T) {
	terse, short := strings.Repeat("x", maxTerse), strings.Repeat("x", maxShort)
	for script, want := range map[string][3]string{
		"prompt yes": {"yes", "", ""},
		"prompt A | reply r | prompt B | reply s | prompt ok | reply t | prompt yes": {"B", "A", "t"},
		"prompt A | reply r | prompt again | prompt again":                           {"again", "A", ""},
		"prompt A | reply r | prompt /review":                                        {"/review", "A", ""},
		"prompt A | reply r | -reply sub | prompt " + terse:                          {terse, "A", "r"},
		"prompt A | reply r | prompt x" + terse:                                      {"x" + terse, "A", ""},
		"prompt A | reply r | prompt " + short:                                       {short, "A", ""},
		"prompt A | reply r | prompt x" + short:                                      {"x" + short, "", ""},
	} {
		request := parse(script).LastRequest()
		if got := [3]string{textOf(request.Prompt), textOf(request.Earlier), textOf(request.Follows)}; got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestNamedItems(t *testing.T) {
	const numbers = "Ways:\n\n1. **Retry** it\n2. **Queue** it\n3. **Drop** it"
	const letters = "### Option A: Retry\ntext\n### Option B: Queue\ntext"
	for _, c := range []struct{ reply, prompt, want string }{
		{numbers, "let's try 2", "2. **Queue** it"},
		{numbers, "第2个", "2. **Queue** it"},
		{numbers, "1 and 3", "1. **Retry** it\n3. **Drop** it"},
		{numbers, "use v2 of it, and first check 12 or 1.5", ""},
		{letters, "go with b", "### Option B: Queue\ntext"},
		{letters, "take A then", "### Option A: Retry\ntext"},
		{letters, "add a test", ""},
		{letters, "A test is missing", ""},
		{letters, "ça va déjà", ""},
		{numbers + "\n1. Keep\n2. Merge", "2", "2. Merge"},
		{numbers + "\n1. Keep\n2. Merge", "fix Critical 2 first", ""},
		{"1. The only point", "1", ""},
	} {
		if got := namedItems(c.reply, c.prompt); got != c.want {
			t.Errorf("%q names %q, want %q", c.prompt, got, c.want)
		}
	}
}

func TestTitle(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"", "prompt ok | prompt 删除缓存 | prompt Then more", "删除缓存"},
		{"", "prompt hey there | reply Hello | prompt Fix it", "Fix it"},
		{"", "prompt fix a typo | reply Which? | prompt That one", "fix a typo"},
		{"", "prompt undo | command git reset | reply Undone | prompt Fix it", "undo"},
		{"", "prompt hi | reply Hello | prompt ok", "hi"},
		{"Named", "prompt Fix it", "Named"},
		{"", "prompt Implement this:\n\n# Cache prices\nStep one", "Cache prices"},
		{"", "prompt Implement this\n\n# Cache prices", "Implement this # Cache prices"},
		{"", "prompt /review | prompt The cart", "/review: The cart"},
		{"", "prompt /review the cart | prompt More", "/review the cart"},
	} {
		if got := parse(c.script).Title(c.name); got != c.want {
			t.Errorf("%s: got %q, want %q", c.script, got, c.want)
		}
	}
}

func TestOutcome(t *testing.T) {
	const work = "prompt A | edit a.go 9 | reply big | "
	for script, want := range map[string]Outcome{
		work + "prompt B | edit b.go 2 | reply small":                            {"big", "small"},
		work + "prompt B | edit b.go 10 | reply bigger":                          {"bigger", ""},
		work + "prompt B | edit /plans/b.md 10 | reply planned":                  {"big", ""},
		work + "prompt Push | command git push | reply pushed":                   {"big", "pushed"},
		work + "prompt 为什么 | read a.go | reply because":                          {"big", ""},
		work + "prompt B | edit b.go 2 | message Now the tests":                  {"big", ""},
		work + "prompt B | reply early | edit b.go 10":                           {"", ""},
		work + "prompt B | edit b.go 10 | prompt Stop | reply left":              {"left", ""},
		work + "prompt B | edit b.go 10 | reply done | -edit c.go 1":             {"done", ""},
		"prompt A | reply first | prompt And how is it deployed? | reply second": {"second", ""},
		"prompt A | reply first | prompt Thanks! | reply Welcome":                {"first", ""},
		"prompt A | reply first | prompt ok | command ls | reply ran":            {"ran", ""},
		"prompt A | reply <thinking>hm</thinking> said":                          {"said", ""},
	} {
		if got := parse(script).Outcome(nil); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
	if got := parse(work + "prompt B | edit b.go 2 | reply small | prompt C | command ls | reply ran").Outcome([]string{"b.go"}); got != (Outcome{Report: "small"}) {
		t.Errorf("for one file: got %q", got)
	}
}

func TestLinesThatWereTakenBackDoNotCount(t *testing.T) {
	c := parse("prompt A | edit a.go 9 | reply tried | prompt B | edit b.go 2 | reply kept | prompt C | edit a.go 0 | reply undone")
	undo := ChangeOf(c[0].Rows[1]).Reversed()
	c[2].Rows[1].Lines = index.LineHashes(undo[:3].With(nil).Bytes())
	if got := c.Outcome(nil).Report; got != "tried" {
		t.Errorf("with 3 of 9 lines taken back: got %q", got)
	}
	c[2].Rows[1].Lines = index.LineHashes(undo[:5].With(nil).Bytes())
	if got := c.Outcome(nil).Report; got != "undone" {
		t.Errorf("with 5 of 9 lines taken back: got %q", got)
	}
}

func TestAReportIsProseThatEndsTheWork(t *testing.T) {
	cutJSON := `{"findings": ["` + strings.Repeat("long ", 300) + "\n[cut]\n"
	for script, isReport := range map[string]bool{
		"reply Found it":                       true,
		"reply Let me look | read a.go":        false,
		"reply Testing now | failure make":     false,
		"reply Found it | -command ls":         true,
		"reply Found it | task Ship":           true,
		`reply {"findings": []}`:               false,
		"reply ```json\n[1, 2]\n```":           false,
		"reply " + cutJSON:                     false,
		`reply {"a": 1} Tell me if that helps`: false,
		"reply [1] is done":                    true,
		"reply {name} is replaced":             true,
		"reply [The manual](m.md) covers it":   true,
		"reply 42":                             true,
	} {
		if got := parse("prompt Look | " + script)[0].Report(); (got != "") != isReport {
			t.Errorf("%.40s: got %.40q", script, got)
		}
	}
}

func TestWrittenLeavesOutWhatWasTakenAway(t *testing.T) {
	for command, want := range map[string]int{"rm -f src/a.go": 2, "git rm src/a.go": 2, "git rm --cached src/a.go": 5, "gofmt -w src/a.go": 5} {
		rows := parse("edit src/a.go 3 | edit b.go 2 | edit undone.go 4 | edit /plans/p.md 9").Rows()
		rows[2].Rewound = true
		rows = append(rows, index.Row{Kind: index.Command, Command: command},
			index.Row{Kind: index.Edit, Path: "src/a.go", Text: "src/a.go\n" + index.ChangedByCommand})
		if got := len(Written(rows)); got != want {
			t.Errorf("after %s: %d lines, want %d", command, got, want)
		}
	}
}

func TestSmallTalk(t *testing.T) {
	for script, want := range map[string]bool{
		"prompt thank you": true, "prompt hi | reply Hello": true, "prompt 撤销": false, "reply Hello": false,
		"prompt why? | reply " + strings.Repeat("x", maxSmallReply+1): false, "prompt ok | failure make": false,
	} {
		if parse(script)[0].IsSmallTalk() != want {
			t.Errorf("%.30s: want %v", script, want)
		}
	}
}

func TestACommandOfTheUsersEndsNoReport(t *testing.T) {
	turn := parse("prompt Look | reply Found it | command ls")[0]
	turn.Rows[2].Source = index.UserSource
	if turn.Report() != "Found it" {
		t.Errorf("got %q", turn.Report())
	}
}

func TestTheClosingIsAllThatWasSaidAfterTheLastWork(t *testing.T) {
	turn := parse("prompt Look | message Let me read | read a.go | message The lock is the cause | task Fix | reply Shall I fix it?")[0]
	if got := turn.Closing(); got != "The lock is the cause\nShall I fix it?" {
		t.Errorf("got %q", got)
	}
}
