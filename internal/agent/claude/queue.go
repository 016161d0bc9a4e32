package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// A queued is something that the user typed while the agent was busy. It may
// start the next turn, be taken into this one, or be taken back.
type queued struct {
	text string
	// turns counts those that have begun since.
	turns int
}

// delivered are the reasons for leaving the queue that mean the agent got the words. Older clients give no reason.
var delivered = []string{"", "absorbed_mid_turn", "delivered_to_agent", "delivered_as_tool_result"}

// queueOperation follows the queue, which in many versions is the only record of words that were taken in mid-turn.
func (t *transcript) queueOperation(r record, e capture.Event) {
	text := agent.Decode[content](r.Content).text()
	if r.Operation == "enqueue" {
		t.queue = append(t.queue, queued{text: text})
		return
	}
	// Without a text, it is the oldest entry that leaves.
	at := slices.IndexFunc(t.queue, func(q queued) bool { return text == "" || q.text == text })
	if at >= 0 {
		text = t.queue[at].text
		t.queue = slices.Delete(t.queue, at, at+1)
	}
	name, _, _ := strings.Cut(text, " ")
	switch {
	case r.Operation == "popAll" && at < 0:
		t.queue = nil
	case r.Operation == "remove" && slices.Contains(delivered, r.Reason) && !slices.Contains(builtIn, name):
		e.Turn = cmp.Or(e.Turn, r.Timestamp)
		t.typedMidTurn(e, text, fromQueue, provenance{})
	}
}

// ageQueue drops what a client left in its queue when it was killed. Each new turn takes an entry, so a live one cannot wait long.
func (t *transcript) ageQueue() {
	for i := range t.queue {
		t.queue[i].turns++
	}
	waiting := len(t.queue)
	t.queue = slices.DeleteFunc(t.queue, func(q queued) bool { return q.turns > waiting })
}

// queuedCommand reads the record that newer clients write when they take words in mid-turn.
func (t *transcript) queuedCommand(r record, e capture.Event) {
	if !r.Attachment.IsMeta && r.Attachment.Mode != "bash" {
		e.Turn = cmp.Or(e.Turn, r.UUID)
		t.typedMidTurn(e, agent.Decode[content](r.Attachment.Prompt).text(), asAttachment, r.Attachment.provenance)
	}
}
