package snapshot

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/index"
)

func guideOf(rows ...index.Row) string { return New(signalsOf(rows...)).Guide(0) }

func asked(text string) index.Row { return said(index.Prompt, text) }

func TestAShortPromptComesWithItsContext(t *testing.T) {
	question, ways := asked("Any other way?"), said(index.Reply, "Ways:\n\n1. Retry it\n2. Queue it\n3. Drop it")
	expect(t, guideOf(question, ways, asked("2")), "Last request", "Queue", "!Retry", "Any other way?")
	expect(t, guideOf(question, ways, asked("删除缓存")), "Last request", "删除缓存", "Drop it", "Any other way?")
	expect(t, guideOf(question, ways, asked("删除缓存"), said(index.Reply, "好了")), "Last request", "删除缓存", "!Drop it", "!Any other way?")
	expect(t, guideOf(question, ways, asked(strings.Repeat("in detail ", 9))), "Last request", "!Drop it", "!Any other way?")
	expect(t, guideOf(question, ways, asked("删除缓存"), ways, asked("ok"), ways, asked("Rename the logo")), "Earlier", "Any other way?", "!`ok`")
}

func TestTheTaskOfAHandoffIsLabelled(t *testing.T) {
	s := signalsOf(asked("Add a resume button"))
	s.HandedOver = []index.Row{asked("Migrate the ledger"), said(index.Reply, "Begun."), asked("Then its views"), said(index.Reply, "Half done."), asked("yes")}
	guide := New(s).Guide(0)
	expect(t, guide, "The earlier session", "first asked: `Migrate the ledger`", "last asked: `Then its views`", "Half done.", "!yes")
	expect(t, guide, "Last request", "resume button", "!ledger", "!views")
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

// In each pair the two would tie, or the second would win, if it were not for one signal.
func TestEachSignalLiftsItsRequest(t *testing.T) {
	request := func(text string, causedWork bool) earlierRequest {
		return earlierRequest{Row: &index.Row{Text: text}, causedWork: causedWork}
	}
	for signal, pair := range map[string][2]earlierRequest{
		"rare words":  {request("never touch vendor", false), request("fix the build", false)},
		"no work":     {request("prefer small commits", false), request("rename that logo", true)},
		"no question": {request("prefer small commits", false), request("where are logos?", false)},
	} {
		usual := request("fix the build", true)
		all := []earlierRequest{usual, usual, pair[0], pair[1], usual, usual}
		prioritize(all)
		if all[2].priority <= all[3].priority || all[1].priority <= all[2].priority || all[4].priority <= all[2].priority {
			t.Errorf("%s: got %+v", signal, all)
		}
	}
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

func TestConclusionsOutlastLaterTurns(t *testing.T) {
	finding := func(text string) index.Row { return said(index.Reply, text+strings.Repeat(" The log shows it.", 12)) }
	read, edit := index.Row{Kind: index.Read, Path: "pool.go"}, index.Row{Kind: index.Edit, Path: "a.go"}
	rows := []index.Row{
		asked("Find out why the checkout hangs"), read, said(index.Reply, "May I trace it?"), asked("yes"), read, finding("The pool leaks."),
		asked("Rename the logo"), edit, finding("The logo is renamed."),
	}
	for i := range 60 {
		rows = append(rows, asked(fmt.Sprint("Tidy up the module with the number ", i, " and check its page")), edit, said(index.Reply, fmt.Sprint("Tidied ", i, ".")))
	}
	expect(t, guideOf(rows...), "Earlier", "hangs`\n  - Replied `The pool leaks.", "!May I", "!is renamed", "Tidied 52.", "!Tidied 51.", "!Tidied 59.")
}

func TestAYesWithNoReplyIsNoOpenRequest(t *testing.T) {
	guide := guideOf(asked("Move the table"), said(index.Reply, "Shall I?"), asked("yes"), asked(strings.Repeat("Then the changelog. ", 9)))
	expect(t, guide, "Last request", "!no reply in between")
}

func TestWhatLeavesASessionMidTask(t *testing.T) {
	reply, task := said(index.Reply, "Stopped here."), index.Row{Kind: index.Task, Ref: "1", Status: "pending", Text: "Ship it"}
	for name, c := range map[string]struct {
		rows []index.Row
		want bool
	}{
		"no prompt":            {[]index.Row{reply}, false},
		"no reply":             {[]index.Row{asked("Move the table")}, true},
		"thanks with no reply": {[]index.Row{asked("Move the table"), reply, asked("thanks")}, false},
		"an open task":         {[]index.Row{asked("Move the table"), task, reply}, true},
		"an older open task":   {[]index.Row{asked("Move the table"), task, reply, asked("Now the changelog"), reply}, false},
	} {
		if signalsOf(c.rows...).IsMidTask() != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}

func TestOnlyTheLastFourOpenRequestsAreQuotedOnce(t *testing.T) {
	var rows []index.Row
	for _, word := range strings.Fields("first second third fourth fifth fifth last") {
		rows = append(rows, asked("Move the "+word+" table"))
	}
	guide := guideOf(rows...)
	expect(t, guide, "Last request", "second", "!first")
	if count := strings.Count(guide, "fifth"); count != 1 {
		t.Errorf("a repeated request is there %d times", count)
	}
}
