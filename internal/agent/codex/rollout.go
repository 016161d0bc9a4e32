package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
	"github.com/backtrail-dev/backtrail/internal/lists"
)

type rolloutState struct {
	Session, Agent, Turn, Dir, Branch, Version string
	// Clock never runs backwards.
	Clock time.Time
	// HasItems is set for a current rollout, and IsBare for one without envelopes.
	HasItems, IsBare bool
	// IsLeftOut is set for a thread that is no part of a session. IsOlderSubagent is for one that does not name its session.
	IsLeftOut, IsOlderSubagent bool
	// IsCopy is set within the history that a subagent inherited. OwnFrom is the first ordinal after that, if the file says.
	IsCopy  bool
	OwnFrom int
	// IsReview is set from the start of a review to the end of its turn, and IsReviewOver once its findings are due.
	IsReview, IsReviewOver bool
	// Prompts counts them, to name the turns where the client does not.
	Prompts  int
	HasTurns bool
	// TurnBegan is when the latest turn did, and TurnStarts has that for each of the latest prompts.
	TurnBegan  time.Time
	TurnStarts []time.Time
	// Background are the commands that were still running when their turns ended.
	Background []process
	// Thread is the id in the latest header, which in a fork is its parent's. Counted is that thread's last total.
	Thread, Model    string
	Counted          tokens
	HasResponseUsage bool
}

// A rollout reads one file.
type rollout struct {
	rolloutState
	agent.Reading
	path string
	// calls are those that wait for their output, and running the commands of this turn that have not ended.
	calls   map[string]content
	running []process
}

func (t *rollout) State() any {
	if !t.IsWhole() || len(t.calls)+len(t.running) > 0 {
		return nil
	}
	return t.rolloutState
}

func (t *rollout) End() []agent.Item {
	t.endTurn()
	return t.Reading.End()
}

func (t *rollout) event() capture.Event {
	e := capture.Event{
		Session: t.Session, Agent: t.Agent, Turn: t.Turn, Dir: t.Dir, Branch: t.Branch, BranchIsUnsure: true, Time: t.Clock,
		IsKeyedByTurn: t.IsOlderSubagent,
	}
	if t.IsReview && t.Agent == "" {
		// A subagent does the review, and its records are repeated here. They are no answer to the prompt before.
		e.Agent, e.IsKeyedByTurn = "review", true
	}
	return e
}

func (t *rollout) Read(line []byte) (agent.Result, error) {
	r, err := jsonl.Decode[record](line)
	// The payloads use some names in several ways. A field that is needed and missing is reported where it is read.
	var mismatch *json.UnmarshalTypeError
	if err != nil && !errors.As(err, &mismatch) {
		return agent.Result{}, err
	}
	if r.Time.After(t.Clock) {
		t.Clock = r.Time
	}
	if r.Type == "session_meta" && (t.Agent == "" || t.Thread == "") {
		t.Thread = r.Payload.ID
	} else if r.Type == "turn_context" {
		t.Model = cmp.Or(r.Payload.Model, t.Model)
	}
	verdict := agent.Used
	switch {
	case t.Session == "" && r.Type == "session_meta":
		verdict = t.open(r.Payload)
	case t.Session == "" && r.isOldHeader(line):
		t.Session, t.Branch, t.IsBare = r.ID, agent.Decode[content](line).Git.Branch, true
	case t.Session == "":
		verdict.Unread = "record before the thread's header"
	case t.IsLeftOut:
		verdict = agent.Skipped
	case t.IsBare:
		// These have no times, so each gets the next millisecond.
		t.Clock = t.Clock.Add(time.Millisecond)
		verdict = t.readBare(agent.Decode[content](line))
	default:
		verdict = t.read(r)
	}
	return t.Result(verdict, t.Version), nil
}

func (t *rollout) read(r record) agent.Verdict {
	c := r.Payload
	// When the client converts an old file, it numbers the turns from one in each.
	hasID := c.Turn != "" && !strings.HasPrefix(c.Turn, "rollout-")
	startsTurn := lists.IsOneOf(c.Type, "task_started", "turn_started") || r.Type == "turn_context"
	if startsTurn && c.Turn != t.Turn && t.Agent != "" {
		t.IsCopy = t.isCopiedTurn(c)
	}
	if t.OwnFrom > 0 && r.Ordinal >= t.OwnFrom {
		t.IsCopy = false
	}
	if startsTurn && hasID && c.Turn != t.Turn {
		t.endTurn()
		t.Turn, t.HasTurns, t.TurnBegan = c.Turn, true, t.Clock
	}
	switch {
	case t.IsCopy, r.Type == "session_meta":
		return agent.Skipped
	case strings.HasPrefix(t.Turn, "external-import-turn-"):
		// The client copied this turn from Claude Code, whose own transcript is the better record.
		return agent.Skipped
	case startsTurn:
		t.Dir = cmp.Or(c.Dir, t.Dir)
	case r.Type == "compacted" && t.Agent != "":
		return agent.Skipped
	case r.Type == "compacted":
		// The first paragraph is the client's own. With OpenAI's models the summary is encrypted, and this is empty.
		_, summary, _ := strings.Cut(agent.TextOf(c.Message), "\n")
		e := t.event()
		e.Kind, e.Text = index.Summary, strings.TrimSpace(summary)
		t.Do(e)
	case r.Type == "token_usage_record":
		t.readResponseUsage(c.counts)
	case r.Type == "response_item":
		return t.readResponse(c)
	case r.Type == "event_msg":
		return t.readEvent(c)
	default:
		return agent.SkippedIfKnown("record type", r.Type, otherRecords)
	}
	return agent.Used
}

func (t *rollout) readEvent(c content) agent.Verdict {
	switch c.Type {
	case "turn_aborted":
		// What it said last was no reply.
		t.Do()
		if c.Reason == "interrupted" {
			t.endTurn()
			t.Interrupt(t.event())
		}
		fallthrough
	case "task_complete", "turn_complete":
		t.endTurn()
		t.IsReview = false
	case "token_count":
		t.readTokenCount(c.counts)
	case "thread_rolled_back":
		t.noteRollback(c.Turns)
	case "thread_name_updated":
		t.Note(agent.Item{Event: t.event(), About: index.Session{Title: c.ThreadName, TitledByUser: true}})
	case "item_completed":
		return t.readItem(c.Item)
	case "user_message", "agent_message":
		return t.readMessage(c)
	case "entered_review_mode", "exited_review_mode":
		t.review(c.item, c.Type == "exited_review_mode")
	case "exec_command_end":
		c.Type, c.ID = "CommandExecution", c.Call
		t.finishCall(c.item)
	case "patch_apply_end":
		c.Type, c.ID, c.Status = "FileChange", c.Call, "failed"
		if c.Success {
			c.Status = "completed"
		}
		t.finishCall(c.item)
	default:
		return agent.SkippedIfKnown("event", c.Type, otherEvents)
	}
	return agent.Used
}

func (t *rollout) endTurn() {
	t.leaveRunning()
	t.EndTurn()
	clear(t.calls)
}
