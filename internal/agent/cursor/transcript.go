package cursor

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// A record is a line of a transcript. The reader of the database writes such lines too, and adds a chat, times and ids.
type record struct {
	Role    string `json:"role"`
	Message struct {
		Content []block `json:"content"`
	} `json:"message"`
	Type   string `json:"type"`
	Status string `json:"status"`

	Chat *chat `json:"cursor_chat,omitempty"`
	// Time is the earliest that it can be from, and Latest the latest.
	Time   time.Time `json:"time,omitzero"`
	Latest time.Time `json:"latest,omitzero"`
	// Unread is as in a [agent.Verdict].
	Unread string `json:"unread,omitempty"`
}

type chat struct{ ID, Dir, Title string }

type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
	ID   string `json:"bubble"`
	call
}

type readerState struct {
	Session, Agent, Dir string
	// Turns counts the prompts, and Calls the calls since the last. They take the place of ids.
	Turns, Calls int
	// Clock is zero if the file has no times.
	Clock time.Time
}

// A transcript reads one file, or one chat.
type transcript struct {
	readerState
	agent.Reading
	path string
	// latest is the latest time that the record in hand can be from.
	latest time.Time
}

func (t *transcript) State() any {
	if !t.IsWhole() {
		return nil
	}
	return t.readerState
}

func (t *transcript) event() capture.Event {
	turn := fmt.Sprint(t.Session, t.Agent, " ", t.Turns)
	return capture.Event{
		Session: t.Session, Agent: t.Agent, Turn: turn, Dir: t.Dir, BranchIsUnsure: true,
		Time: t.Clock, Sometime: capture.Period{From: t.Clock, Until: t.latest},
	}
}

func (t *transcript) Read(line []byte) (agent.Result, error) {
	r, err := agent.DecodeRecord[record](line)
	if err != nil {
		return agent.Result{}, err
	}
	if t.Session == "" {
		t.open(r, line)
	}
	t.advance(r.Time)
	t.latest = cmp.Or(r.Latest, t.latest)
	// No record has the client's version.
	return t.Result(t.read(r), ""), nil
}

func (t *transcript) open(r record, line []byte) {
	if r.Chat != nil {
		t.Session, t.Dir = r.Chat.ID, r.Chat.Dir
		t.Note(agent.Item{Event: t.event(), About: index.Session{Title: r.Chat.Title}})
		return
	}
	var project string
	if t.Session, t.Agent, project = placeOf(t.path); project != "" {
		t.Dir = launchDir(t.path, project)
	}
	if !strings.HasSuffix(t.path, ".jsonl") {
		// A pipe has no name to go by.
		t.Session = index.Key(string(line))
	}
}

func (t *transcript) advance(to time.Time) {
	if to.After(t.Clock) {
		t.Clock = to
	}
}

func (t *transcript) read(r record) agent.Verdict {
	switch {
	case r.Unread != "", r.Chat != nil:
		return agent.Verdict{Unread: r.Unread}
	case r.Type == "turn_ended" && r.Status == "aborted":
		t.Interrupt(t.event())
	case r.Type == "turn_ended":
		t.EndTurn()
	case !lists.IsOneOf(r.Role, "user", "assistant"):
		return agent.SkippedIfKnown("record", cmp.Or(r.Role, r.Type), "")
	case r.Message.Content == nil:
		return agent.Lacks(r.Role+" message", "content")
	case r.Role == "user":
		t.prompt(r)
	default:
		return t.answer(r)
	}
	return agent.Used
}

func (t *transcript) prompt(r record) {
	var message string
	for _, block := range r.Message.Content {
		message += block.Text + "\n"
	}
	context, typed, isWrapped := strings.Cut(message, "<user_query>")
	switch {
	case !r.Time.IsZero():
		// The database has only what was typed.
		typed = message
	case isWrapped:
		t.advance(timeIn(agent.InTag(context, "timestamp")))
		if end := strings.LastIndex(typed, "</user_query>"); end >= 0 {
			typed = typed[:end]
		}
	case !strings.HasPrefix(strings.TrimSpace(message), "<"):
		typed = message
	}
	if typed = strings.TrimSpace(typed); typed == "" || t.Agent != "" {
		return
	}
	t.EndTurn()
	t.Turns, t.Calls = t.Turns+1, 0
	e := t.event()
	e.Kind, e.Text = index.Prompt, typed
	t.Begin(e, "")
}

// timeIn reads a time such as "Sunday, Aug 2, 2026, 3:51 AM (UTC+5:30)". It returns zero for any other.
func timeIn(text string) time.Time {
	clock, zone, _ := strings.Cut(strings.TrimSuffix(plain.Line(text), ")"), " (UTC")
	hours, minutes, _ := strings.Cut(cmp.Or(zone, "0"), ":")
	offset, zoneErr := time.ParseDuration(hours + "h" + cmp.Or(minutes, "0") + "m")
	at, err := time.Parse("Monday, Jan 2, 2006, 3:04 PM", clock)
	if err != nil || zoneErr != nil {
		return time.Time{}
	}
	return at.Add(-offset)
}

func (t *transcript) answer(r record) (verdict agent.Verdict) {
	for _, block := range r.Message.Content {
		switch e := t.event(); block.Type {
		case "text":
			e.Text = withoutMarkers(block.Text)
			t.Say(e)
		case "tool_use":
			t.Calls++
			e.Call = cmp.Or(block.ID, strconv.Itoa(t.Calls))
			t.Do(block.events(e)...)
		default:
			verdict.Unread = cmp.Or(agent.SkippedIfKnown("block", block.Type, "thinking tool_result").Unread, verdict.Unread)
		}
	}
	return verdict
}

// withoutMarkers removes the lines that stand for the model's hidden reasoning.
func withoutMarkers(text string) string {
	lines := lists.Without(strings.Split(text, "\n"), func(line string) bool { return line == "[REDACTED]" })
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
