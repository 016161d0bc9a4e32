package capture

import (
	"strings"
	"testing"

	"github.com/backtrail-dev/backtrail/ancestry"
	"github.com/backtrail-dev/backtrail/index"
)

var shop = ancestry.Checkout{Root: "/shop"}

func TestTheRowsOfACommand(t *testing.T) {
	for _, c := range []struct {
		command  string
		exitCode int
		want     string
	}{
		{"go test", 0, "command"},
		{"go test", 1, "failure"},
		{"grep x f", 1, "command"},
		{"grep x f", 2, "failure"},
		{"echo x > a.txt", 0, "command, edit a.txt"},
		{"echo x > ../a.txt; echo x > .git/config", 0, "command"},
		{"cd sub && touch a", 0, "command, edit sub/a"},
		{"cd $DIR && touch a", 0, "command"},
		{"touch a && go test && touch b", 1, "failure, edit a"},
		{"backtrail search x | head", 0, ""},
		{"backtrail search x && make", 0, "command"},
		{"make; backtrail proxy go test", 0, ""},
	} {
		e := Event{Kind: index.Command, Dir: shop.Root, Command: c.command, ExitCode: &c.exitCode, Failed: c.exitCode != 0}
		var got []string
		for _, row := range Rows(e, shop) {
			got = append(got, strings.TrimSpace(string(row.Kind)+" "+row.Path))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s, exit %d: got %v, want %s", c.command, c.exitCode, got, c.want)
		}
	}
}

func TestPrintedHistoryIsNotStoredAgain(t *testing.T) {
	for command, want := range map[string]bool{
		"make; backtrail log": false, "make; backtrail note --list": false, "make; backtrail note x": true, "make; echo backtrail": true,
	} {
		rows := Rows(Event{Kind: index.Command, Command: command, Text: "printed", ExitCode: new(0)}, shop)
		if strings.Contains(rows[0].Text, "printed") != want {
			t.Errorf("%s: stored %q", command, rows[0].Text)
		}
	}
}

func TestWhenTwoEventsAreOneRow(t *testing.T) {
	said := func(kind index.Kind, text, turn string, repeat int) Event {
		return Event{Kind: kind, Text: text, Turn: turn, Repeat: repeat}
	}
	read := func(call, session string) Event {
		return Event{Kind: index.Read, Path: "f", Call: call, Session: session}
	}
	random := strings.Repeat("x", uniqueCall)
	for name, c := range map[string]struct {
		a, b   Event
		isSame bool
	}{
		"other white space":      {said(index.Prompt, "a  b", "1", 0), said(index.Prompt, "a b\n", "1", 0), true},
		"another turn":           {said(index.Prompt, "a", "1", 0), said(index.Prompt, "a", "2", 0), false},
		"said twice":             {said(index.Prompt, "a", "1", 0), said(index.Prompt, "a", "1", 1), false},
		"a message or a reply":   {said(index.Message, "a", "1", 0), said(index.Reply, "a", "1", 0), true},
		"a prompt or a reply":    {said(index.Prompt, "a", "1", 0), said(index.Reply, "a", "1", 0), false},
		"a call copied by forks": {read(random, "s1"), read(random, "s2"), true},
		"a counted call":         {read(random[1:], "s1"), read(random[1:], "s2"), false},
	} {
		if got := Rows(c.a, shop)[0].ID == Rows(c.b, shop)[0].ID; got != c.isSame {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
