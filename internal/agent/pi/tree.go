package pi

import (
	"errors"
	"os"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
)

// A transcript is a tree, since the user can go back to any entry and go on from there. Nothing is deleted.
// The conversation is the path from the last message to the root, and all else was taken back.
type tree struct {
	// nearest has for each entry's id the last message on its path, which may be the entry itself.
	nearest map[string]*node
	last    *node
}

// A node is a message of the conversation.
type node struct {
	parent *node
	// period lasts until the next message in the file.
	period capture.Period
	// turn is that of the last prompt on its path.
	turn string
}

// parentOf returns the last message before an entry. If its parent's line is lost, nothing shows that the user went back.
func (t *tree) parentOf(e entry) *node {
	if parent, isKnown := t.nearest[e.Parent]; isKnown || e.Parent == "" {
		return parent
	}
	return t.last
}

func (t *tree) add(e entry) {
	if t.nearest == nil {
		t.nearest = map[string]*node{}
	}
	parent := t.parentOf(e)
	t.nearest[e.ID] = parent
	if !e.isInConversation() {
		return
	}
	n := &node{parent: parent, period: capture.Period{From: e.began()}}
	if e.Message.Role == "user" {
		n.turn = turnAt(e.Message.Time)
	} else if parent != nil {
		n.turn = parent.turn
	}
	if t.last != nil {
		t.last.period.Until = n.period.From
	}
	t.nearest[e.ID], t.last = n, n
}

// treeBefore reads a file up to the entry with an id.
func treeBefore(path, id string) (t tree) {
	file, err := os.Open(path)
	if err != nil {
		return t
	}
	defer file.Close()
	for lines := jsonl.NewReader(file, 0, 0); ; {
		line, err := lines.Next()
		if errors.Is(err, jsonl.ErrTooLong) {
			continue
		}
		e := agent.Decode[entry](line)
		if err != nil || e.ID == id {
			return t
		}
		t.add(e)
	}
}

// move says what happens when the conversation's end moves from one message to another.
func move(from, to *node) (undoneSince time.Time, redone []capture.Period) {
	kept := map[*node]bool{}
	for n := to; n != nil; n = n.parent {
		kept[n] = true
	}
	for ; from != nil && !kept[from]; from = from.parent {
		undoneSince = from.period.From
	}
	for ; to != nil && to != from; to = to.parent {
		redone = append(redone, to.period)
	}
	return undoneSince, redone
}
