package claude

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
)

// user reads a record in the user's name. Most are not the user's words.
func (t *transcript) user(r record, e capture.Event) {
	t.Turn = cmp.Or(r.Turn, t.Turn)
	e.Turn = t.Turn
	isResult := false
	for _, b := range r.Message.Content {
		if b.Type == "tool_result" {
			isResult = true
			t.result(r, b, e)
		}
	}
	text := r.Message.Content.text()
	switch {
	case r.IsMeta:
	case isResult && e.Agent == "":
		// What the user types while approving a call comes with its result.
		t.typedMidTurn(e, text, withResult, provenance{})
	case isResult:
	case strings.HasPrefix(text, "[Request interrupted"):
		t.endPending(e.Agent, index.Message)
		t.items = append(t.items, agent.Item{Event: e, Interrupts: true})
	case r.IsSummary:
		t.endPending(e.Agent, index.Reply)
		e.Kind, e.Turn, e.Text = index.Summary, cmp.Or(r.Turn, r.UUID), summaryText(text)
		t.begin(e, &agent.Beginning{Record: r.UUID})
	case e.Agent != "":
		t.endPending(e.Agent, index.Reply)
		if text == "Warmup" && r.Agent != "" {
			t.Idle = append(t.Idle[max(0, len(t.Idle)-maxRemembered):], e.Agent)
		}
	default:
		t.endPending("", index.Reply)
		t.betweenTurns(r, e, text)
	}
}

func (t *transcript) begin(e capture.Event, beginning *agent.Beginning) {
	if e.Agent != "" {
		beginning = nil
	}
	t.items = append(t.items, agent.Item{Event: e, Begins: beginning})
}

// betweenTurns reads a message that arrived while the agent was idle.
func (t *transcript) betweenTurns(r record, e capture.Event, text string) {
	e.Turn = cmp.Or(r.Turn, r.UUID)
	beginning := &agent.Beginning{Record: r.UUID}
	if strings.HasPrefix(text, "<bash-") {
		t.begin(e, beginning)
		t.typedCommand(r, e, text)
		return
	}
	t.typed = nil
	e = t.usersOwn(userEvent(e, text), r.provenance)
	if e.Kind == index.Prompt && !e.IsDisowned {
		beginning.Follows = t.leadingTo(r)
		if strings.HasPrefix(text, planHandover) {
			// The client clears the context to carry out a plan, and starts from the root again. Nothing was taken back.
			beginning.Follows = slices.DeleteFunc(beginning.Follows, func(id string) bool { return id == root })
		}
		t.Turn, t.Said = e.Turn, []saying{{asPrompt, hashOf(e.Text)}}
		// What the last turn left open will not be closed now.
		clear(t.calls)
		t.ageQueue()
	} else if e.IsDisowned {
		// The rows that follow have this turn in their IDs.
		t.Turn, t.Said = e.Turn, nil
	}
	t.begin(e, beginning)
}

// usersOwn takes the prompt out of an event unless a person wrote it.
func (t *transcript) usersOwn(e capture.Event, from provenance) capture.Event {
	if from.isMachine() || !from.isHuman() && slices.Contains(t.Scheduled, hashOf(e.Text)) {
		e.Kind, e.Text = "", ""
	}
	return e
}

// typedCommand joins a command that the user ran with "!" to its output, which is the next record.
func (t *transcript) typedCommand(r record, e capture.Event, text string) {
	unescape := strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace
	if command := agent.InTag(text, "bash-input"); command != "" {
		e.Kind, e.Call, e.Command, e.Source = index.Command, r.UUID, command, index.UserSource
		t.typed = &e
	}
	if t.typed != nil && strings.Contains(text, "<bash-std") {
		t.typed.Text = unescape(agent.InTag(text, "bash-stdout") + "\n" + agent.InTag(text, "bash-stderr"))
		t.typed.Duration = e.Time.Sub(t.typed.Time)
		t.emit(*t.typed)
		t.typed = nil
	}
}

// A route is one way in which words enter a transcript.
type route int

const (
	byAgent route = iota
	asPrompt
	fromQueue
	asAttachment
	withResult
)

type saying struct {
	Route route
	Hash  uint32
}

// maxRemembered bounds each list in the reader's state.
const maxRemembered = 200

func hashOf(text string) uint32 {
	return crc32.ChecksumIEEE([]byte(strings.Join(strings.Fields(text), " ")))
}

// repeat notes that text was said, and counts the times that it was said before in this turn.
// Each route counts by itself, because a client may report one prompt by two of them.
func (t *transcript) repeat(by route, text string) (times int) {
	said := saying{by, hashOf(text)}
	for _, earlier := range t.Said {
		if earlier == said || by != byAgent && earlier == (saying{asPrompt, said.Hash}) {
			times++
		}
	}
	t.Said = append(t.Said[max(0, len(t.Said)-maxRemembered):], said)
	return times
}

func (t *transcript) typedMidTurn(e capture.Event, text string, by route, from provenance) {
	e = t.usersOwn(userEvent(e, text), from)
	if e.Kind == index.Prompt {
		e.Repeat = t.repeat(by, e.Text)
	}
	t.emit(e)
}
