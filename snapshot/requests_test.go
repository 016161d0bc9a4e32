package snapshot

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/index"
)

func guideOf(rows ...index.Row) string { return New(signalsOf(rows...)).Guide(0) }

func asked(text string) index.Row { return said(index.Prompt, text) }

func TestAChoiceComesWithItsOption(t *testing.T) {
	const numbers, letters = "Ways:\n\n1. **Retry** it\n2. **Queue** it\n3. **Drop** it\n\nWhich?", "### Option A: Retry\ntext\n### Option B: Queue\ntext"
	for _, c := range []struct{ reply, prompt, want string }{
		{numbers, "let's try 2", "2. **Queue** it"},
		{numbers, "the second one", "2. **Queue** it"},
		{numbers, "第2个", "2. **Queue** it"},
		{numbers, "1 and 3", "1. **Retry** it\n3. **Drop** it Which?"},
		{letters, "go with b", "### Option B: Queue\ntext"},
		{letters, "add a test", ""},
		{numbers, "use v2 of it, and first check 12", ""},
		{numbers + "\n" + numbers, "fix Critical 2 and then all the others", ""},
		{"1. The only point", "1", ""},
	} {
		if got := chosenAt([]index.Row{said(index.Reply, c.reply), asked(c.prompt)}, 1); got != c.want {
			t.Errorf("%q chose %q, want %q", c.prompt, got, c.want)
		}
	}
	expect(t, guideOf(asked("Any other way?"), said(index.Reply, numbers), asked("2")), "Last request", "Queue", "!Retry")
}

func TestARequestWithNoReplyStaysOpen(t *testing.T) {
	guide := guideOf(asked("Old and answered"), said(index.Reply, "Done."), asked("Move the table"), asked("Then the changelog"))
	expect(t, guide, "Last request", "no reply in between:\n```\nMove the table", "!Old and answered")
	expect(t, guide, "Earlier", "Old and answered", "!Move the table")
}

func TestRulesOutlastManyRequests(t *testing.T) {
	rules := []string{"/goal move sign-in to passkeys", "Schrijf alle meldingen in het Nederlands, ook in de tests en in de handleiding voor de beheerders van de winkel", "请不要修改数据库结构"}
	var rows []index.Row
	for i := range 200 {
		if i == 5 {
			for _, rule := range rules {
				rows = append(rows, asked(rule), said(index.Reply, "Noted."))
			}
		}
		rows = append(rows, asked(fmt.Sprint("Request ", i, strings.Repeat(" with detail", 8))), file(index.Edit, "a.go"), said(index.Reply, "Done."))
	}
	expect(t, guideOf(rows...), "Earlier requests", append(rules, "Request 0 ", "Request 198 ", "more left out")...)
}

func TestNothingIsCutWhileThereIsRoom(t *testing.T) {
	long := func(end string) string { return strings.Repeat("step and ", 200) + end }
	s := signalsOf(asked(long("request's end")), said(index.Plan, long("plan's end")))
	s.Pinned = []index.Row{{ID: "n", Text: long("note's end")}}
	expect(t, New(s).Guide(MaxBudget), "Last request", "request's end")
	expect(t, New(s).Guide(MaxBudget), "Tasks", "plan's end")
	expect(t, New(s).Guide(MaxBudget), "Pinned", "note's end")
}

func TestAPlanIsPresentUntilAnotherRequest(t *testing.T) {
	plan := said(index.Plan, "# Cache\nStep one")
	expect(t, guideOf(plan, asked("yes")), "Tasks", "Plan approved", "Step one")
	expect(t, guideOf(plan, asked("Rename the logo")), "Tasks", "An earlier plan, from 1 request ago", "!Step one")
}
