package agent

import (
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// A Reading gathers a transcript's items. It holds back the agent's latest words until it is known whether they were the reply.
type Reading struct {
	items   []Item
	pending *capture.Event
}

// Begin adds a prompt. record is the same in a fork's copy of it.
func (r *Reading) Begin(prompt capture.Event, record string) {
	r.EndTurn()
	r.Note(Item{Event: prompt, Begins: &Beginning{Record: record}})
}

// Say adds words of the agent's.
func (r *Reading) Say(e capture.Event) {
	if e.Text != "" {
		r.release(index.Message)
		r.pending = &e
	}
}

// Do adds what the agent did after its latest words.
func (r *Reading) Do(events ...capture.Event) {
	r.release(index.Message)
	for _, e := range events {
		r.Note(Item{Event: e})
	}
}

// EndTurn takes the agent's latest words for its reply.
func (r *Reading) EndTurn() { r.release(index.Reply) }

// Disown adds a message in the user's name that a machine wrote. It is never stored, and is removed if an earlier release did store it.
func (r *Reading) Disown(message capture.Event) {
	message.Kind, message.IsDisowned = index.Prompt, true
	r.Note(Item{Event: message})
}

// Interrupt notes that the user stopped the agent, whose latest words were then no reply.
func (r *Reading) Interrupt(e capture.Event) {
	r.Do()
	r.Note(Item{Event: e, Interrupts: true})
}

// Note adds an item as it is.
func (r *Reading) Note(item Item) { r.items = append(r.items, item) }

func (r *Reading) release(kind index.Kind) {
	if r.pending != nil {
		r.pending.Kind = kind
		r.Note(Item{Event: *r.pending})
		r.pending = nil
	}
}

// IsWhole reports whether nothing is held back.
func (r *Reading) IsWhole() bool { return r.pending == nil }

// Result returns the items since the last call, with the verdict on the record in hand.
func (r *Reading) Result(verdict Verdict, clientVersion string) Result {
	return Result{Items: r.take(), Verdict: verdict, ClientVersion: clientVersion}
}

func (r *Reading) take() []Item {
	items := r.items
	r.items = nil
	return items
}

// End implements [Transcript].
func (r *Reading) End() []Item {
	r.EndTurn()
	return r.take()
}
