package pi

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/lists"
	"github.com/backtrail-dev/backtrail/internal/paths"
)

// An entry is a line of a transcript.
type entry struct {
	Type   string    `json:"type"`
	ID     string    `json:"id"`
	Parent string    `json:"parentId"`
	Time   time.Time `json:"timestamp"`
	// Dir and ForkOf, which is a path, are the header's.
	Dir    string `json:"cwd"`
	ForkOf string `json:"parentSession"`

	Message message `json:"message"`
	Summary string  `json:"summary"`
	Name    string  `json:"name"`
	Model   string  `json:"model"`
	ModelID string  `json:"modelId"`
	Usage   tokens  `json:"usage"`
}

func (e entry) isInConversation() bool {
	return e.Type == "compaction" || lists.IsOneOf(e.Message.Role, "user", "assistant", "toolResult", "bashExecution")
}

// began is never after the hook of the same event, unlike the entry's own time.
func (e entry) began() time.Time {
	if e.Message.Time == 0 {
		return e.Time
	}
	return time.UnixMilli(e.Message.Time)
}

type readerState struct {
	Session, Dir, Turn, Model string
	// ForkOf is the session that the entries from before Started were copied from.
	ForkOf  string
	Started time.Time
	// Last is the id of the last entry.
	Last string
}

// A transcript reads one file.
type transcript struct {
	readerState
	agent.Reading
	path string
	// open has the calls that wait for a result, by id.
	open map[string]block
	tree tree
	// isResumed is set while the tree lacks the file's earlier entries, and hasMoved from a jump in it until the next message.
	isResumed, hasMoved bool
}

func (t *transcript) State() any {
	if len(t.open) > 0 || t.hasMoved {
		return nil
	}
	return t.readerState
}

func (t *transcript) Read(line []byte) (agent.Result, error) {
	r, err := agent.DecodeRecord[entry](line)
	if err != nil {
		return agent.Result{}, err
	}
	if r.Type == "session" {
		_, parent, _ := strings.Cut(strings.TrimSuffix(filepath.Base(paths.FromWindows(r.ForkOf)), ".jsonl"), "_")
		t.readerState = readerState{Session: r.ID, Dir: r.Dir, Model: r.ModelID, ForkOf: parent, Started: r.Time}
		return agent.Result{}, nil
	}
	if t.Session == "" {
		return agent.Result{Verdict: agent.Verdict{Unread: "entry before the session's header"}}, nil
	}
	t.follow(r)
	// No entry has the client's version.
	return t.Result(t.read(r), ""), nil
}

func (t *transcript) event(at time.Time) capture.Event {
	return capture.Event{Session: t.Session, Turn: t.Turn, Dir: t.Dir, BranchIsUnsure: true, Time: at}
}

// follow adds an entry to the tree, and notes what the user has taken back. The oldest files have no ids.
func (t *transcript) follow(r entry) {
	if r.ID == "" {
		return
	}
	t.hasMoved = t.hasMoved || r.Parent != t.Last
	if t.hasMoved && t.isResumed {
		t.tree, t.isResumed = treeBefore(t.path, r.ID), false
	}
	from, to := t.tree.last, t.tree.parentOf(r)
	t.tree.add(r)
	t.Last = r.ID
	if !t.hasMoved || !r.isInConversation() {
		return
	}
	e := t.event(r.began().Add(-time.Millisecond))
	e.UndoneSince, e.Redone = move(from, to)
	t.Do(e)
	t.hasMoved, t.Turn = false, ""
	if to != nil {
		t.Turn = to.turn
	}
}

func (t *transcript) read(r entry) agent.Verdict {
	e := t.event(r.began())
	t.Model = cmp.Or(r.Message.Model, r.ModelID, t.Model)
	switch r.Type {
	case "message":
		return t.readMessage(r, e)
	case "compaction":
		e.Kind, e.Text = index.Summary, r.Summary
		t.Do(e)
		t.count(r, r.Usage, e)
	case "branch_summary", "usage":
		t.count(r, r.Usage, e)
	case "session_info":
		t.Note(agent.Item{Event: e, About: index.Session{Title: r.Name, TitledByUser: true}})
	default:
		return agent.SkippedIfKnown("entry type", r.Type, "model_change thinking_level_change context_edit custom custom_message label")
	}
	return agent.Used
}

func (t *transcript) readMessage(r entry, e capture.Event) agent.Verdict {
	switch m := r.Message; {
	case lists.IsOneOf(m.Role, "user", "assistant") && m.Content == nil:
		return agent.Lacks(m.Role+" message", "content")
	case m.Role == "user":
		t.begin(r, e)
	case m.Role == "assistant":
		t.answer(r, e)
	case m.Role == "toolResult":
		for _, nested := range m.Nested.Calls {
			t.Do(nested.call().event(e))
		}
		m.Input = t.open[m.ID].Arguments
		delete(t.open, m.ID)
		t.Do(m.event(e))
		t.count(r, m.Usage, e)
	case m.Role == "bashExecution" && !m.IsPrivate:
		e.Kind, e.Source, e.Command, e.Text, e.ExitCode = index.Command, index.UserSource, m.Command, m.Output, m.ExitCode
		if e.Call = index.Key(m.Command) + turnAt(m.Time); m.IsCancelled {
			e.Status = index.Interrupted
		}
		t.Do(e)
	default:
		return agent.SkippedIfKnown("message role", m.Role, "system custom hookMessage bashExecution branchSummary compactionSummary")
	}
	return agent.Used
}

func (t *transcript) begin(r entry, e capture.Event) {
	clear(t.open)
	follows := cmp.Or(t.Turn, "start")
	t.Turn = turnAt(r.began().UnixMilli())
	e.Turn = t.Turn
	item := agent.Item{Event: r.Message.prompt(e)}
	item.Begins = &agent.Beginning{Record: index.Key(name, t.Turn, item.Text), Follows: []string{follows}}
	if r.Time.Before(t.Started) {
		item.CopiedFrom = t.ForkOf
	}
	t.Note(item)
}

func (t *transcript) answer(r entry, e capture.Event) {
	m := r.Message
	t.count(r, m.Usage, e)
	said := e
	said.Kind, said.Text = index.Message, m.Content.text()
	if m.isReply() {
		said.Kind = index.Reply
	}
	t.Do(said)
	if m.StopReason == "aborted" {
		t.Interrupt(e)
	}
	clear(t.open)
	for _, block := range m.Content {
		if block.Type == "toolCall" && !lists.IsOneOf(m.StopReason, "aborted", "error") {
			t.open[block.ID] = block
		}
	}
}

// count adds an entry's tokens. The oldest files have no ids, so its times name it.
func (t *transcript) count(r entry, n tokens, e capture.Event) {
	t.Note(agent.Item{Event: e, Usage: index.Usage{
		ID: index.Key(name, fmt.Sprint(r.Time.UnixMilli(), r.Message.Time, n)), Model: cmp.Or(r.Model, t.Model),
		Input: n.Input, Output: n.Output, CacheRead: n.CacheRead, CacheWrite: n.CacheWrite,
		CacheWriteHour: min(n.CacheWrite1h, n.CacheWrite),
	}})
}
