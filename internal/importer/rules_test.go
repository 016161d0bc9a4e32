package importer

import (
	"testing"

	"github.com/backtrail-dev/backtrail/index"
)

func TestTheEvidenceThatAFolderWasAWorktree(t *testing.T) {
	for found, isEnough := range map[evidence]bool{
		{isListed: true}:                true,
		{hasBranch: true}:               true,
		{hasName: true}:                 false,
		{hasFile: true}:                 false,
		{hasName: true, hasFile: true}:  true,
		{hasFile: true, hasLines: true}: true,
	} {
		if got := found.score() >= minEvidence; got != isEnough {
			t.Errorf("%+v: got %v", found, got)
		}
	}
}

func TestWhichTurnsAreLeftOut(t *testing.T) {
	prompt, reply := pendingRow{Row: index.Row{Kind: index.Prompt}}, pendingRow{Row: index.Row{Kind: index.Reply}}
	removedPrompt, removedReply, storedReply := prompt, reply, reply
	removedPrompt.isRemoved, removedReply.isRemoved, storedReply.stored = true, true, &reply.Row
	for name, c := range map[string]struct {
		rows                             []pendingRow
		isNewSession, wasOff, followsOne bool
		isLeftOut                        bool
	}{
		"a new turn":                   {rows: []pendingRow{prompt, reply}},
		"recording was off":            {rows: []pendingRow{prompt, reply}, wasOff: true, isLeftOut: true},
		"off, but partly stored":       {rows: []pendingRow{prompt, storedReply}, wasOff: true},
		"its prompt was forgotten":     {rows: []pendingRow{removedPrompt, reply}, isLeftOut: true},
		"only its reply was forgotten": {rows: []pendingRow{prompt, removedReply}},
		"its session was forgotten":    {rows: []pendingRow{prompt, removedReply}, isNewSession: true, isLeftOut: true},
		"the rest of one left out":     {rows: []pendingRow{reply}, followsOne: true, isLeftOut: true},
		"the turn after one left out":  {rows: []pendingRow{prompt}, followsOne: true},
	} {
		var read transcript
		read.now.IsOwn, read.now.IsLeftOut = true, c.followsOne
		read.decideTurn(c.rows, !c.isNewSession, c.wasOff)
		if read.now.IsLeftOut != c.isLeftOut {
			t.Errorf("%s: got %v", name, read.now.IsLeftOut)
		}
	}
}

func TestTheClientsTitleNeverReplacesTheUsers(t *testing.T) {
	var read transcript
	for _, step := range []struct {
		learned index.Session
		want    string
	}{
		{index.Session{Title: "first"}, "first"}, {index.Session{Title: "second"}, "second"}, {index.Session{}, "second"},
		{index.Session{Title: "mine", TitledByUser: true}, "mine"}, {index.Session{Title: "third"}, "mine"},
		{index.Session{Title: "renamed", TitledByUser: true}, "renamed"},
	} {
		if read.learn(step.learned); read.about.Title != step.want {
			t.Errorf("after %+v the title is %q", step.learned, read.about.Title)
		}
	}
}
