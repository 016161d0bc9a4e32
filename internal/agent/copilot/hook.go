package copilot

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/paths"
	"github.com/backtrail-dev/backtrail/internal/plain"
)

// A payload is what the client sends to a hook. It does not name its event.
type payload struct {
	Session, Agent, Parent string
	Dir, Transcript        string
	// Time is in milliseconds.
	Time             int64
	Prompt, Response *string
	Call             call
	// Source comes with a session's start, Trigger with a compaction, StopReason with a turn's end and Reason with a session's.
	Source, Trigger, StopReason, Reason string
}

// readPayload takes both spellings. The second is for the hooks in Claude Code's settings.
func readPayload(fields agent.Fields) payload {
	either := func(names ...string) json.RawMessage {
		for _, name := range names {
			if fields[name] != nil {
				return fields[name]
			}
		}
		return nil
	}
	text := func(names ...string) string { return agent.Decode[string](either(names...)) }
	p := payload{
		Session: text("sessionId", "session_id"), Agent: text("agentId", "agent_id"), Parent: text("parentAgentId", "parent_agent_id"),
		Dir: text("cwd"), Transcript: text("transcriptPath", "transcript_path"), Time: agent.Decode[int64](fields["timestamp"]),
		Prompt: agent.Decode[*string](fields["prompt"]), Response: agent.Decode[*string](either("response", "last_assistant_message")),
		Source: text("source"), Trigger: text("trigger"), StopReason: text("stopReason", "stop_reason"), Reason: text("reason"),
	}
	if p.Time == 0 {
		p.Time = agent.Decode[time.Time](fields["timestamp"]).UnixMilli()
	}
	result := agent.Decode[struct {
		Text  string `json:"textResultForLlm"`
		Other string `json:"text_result_for_llm"`
	}](either("toolResult", "tool_result"))
	p.Call = call{
		tool: text("toolName", "tool_name"), input: readInput(either("toolArgs", "tool_input")),
		output: result.Text + result.Other, failure: text("error"), hasEnded: fields.Has("toolResult", "tool_result", "error"),
	}
	p.Call.id = p.Call.idAt(p.Time)
	return p
}

func (hookReader) Claims(fields agent.Fields) agent.Claim {
	switch {
	case !fields.Has("timestamp"):
		return agent.NotMine
	case fields.Has("sessionId") && !fields.Has("hookEventName"):
		return agent.Mine
	case !fields.Has("session_id"):
		return agent.NotMine
	case fields.Has("tool_result", "stop_reason", "initial_prompt"):
		return agent.Mine
	case fields.Has("tool_use_id", "tool_response"), fields.Has("transcript_path") && !fields.Has("trigger"):
		// Other tools imitate Claude Code too.
		return agent.IfNamed
	}
	return agent.Likely
}

func (hookReader) Read(data []byte, now time.Time) (agent.Hook, error) {
	var fields agent.Fields
	if err := json.Unmarshal(data, &fields); err != nil {
		return agent.Hook{}, err
	}
	p := readPayload(fields)
	h := agent.Hook{Event: capture.Event{Session: cmp.Or(p.Parent, p.Session), Agent: p.Agent, Dir: p.Dir, Time: now}}
	h.Transcript = cmp.Or(p.Transcript, transcriptOf(h.Session))
	guide := agent.Wants{FollowsSnapshot: true, FindCompaction: guideLostIn(h.Transcript)}
	switch {
	case p.Call.hasEnded && p.Call.tool != "":
		h.Wants = guide
		h.Report(p.Call.liveEvents(h.Event, h.Transcript))
	case p.Prompt != nil && p.Agent == "":
		h.Wants = guide
		// Without a terminal, the first prompt comes before the session's start.
		h.Wants.Briefing = !hasHistory(h.Transcript)
		h.Event = userEvent(h.Event, *p.Prompt)
	case p.Response != nil && p.Agent != "":
		h.Kind, h.Text = index.Reply, *p.Response
	case p.Agent != "", p.Call.tool != "", fields.Has("notification_type"):
	case p.StopReason != "":
		awaitStop(h.Transcript, time.UnixMilli(p.Time))
		h.Kind, h.EndsTurn = index.Reply, true
	case p.Reason != "":
		h.Kind, h.EndsTurn = index.Reply, true
	case p.Trigger != "":
		h.Wants.Snapshot = true
	case p.Source != "":
		h.Wants = agent.Wants{Briefing: p.Source != "resume", FollowsSnapshot: true}
	default:
		h.Unread = "unknown hook event"
	}
	return h, nil
}

// userEvent returns the event of a message in the user's name.
func userEvent(e capture.Event, message string) capture.Event {
	return agent.Typed(e, message, agent.WithoutTag(message, "system_notification"))
}

// hasHistory reports whether the model has spoken in a session. A fork has no rows yet, and is not new.
func hasHistory(transcript string) bool {
	const enough = 64 << 10
	lines, end := agent.Tail(transcript, 0, enough)
	return end > enough || bytes.Contains(lines, []byte(`"type":"assistant.message"`))
}

// awaitStop waits briefly for the reply, which only the transcript has. The client notes the hook's own start after the reply.
func awaitStop(transcript string, since time.Time) {
	const most, step = 300 * time.Millisecond, 5 * time.Millisecond
	for began := time.Now(); time.Since(began) < most; time.Sleep(step) {
		lines, end := agent.Tail(transcript, 0, 8<<10)
		line, _ := agent.LastLineWith(lines, `"type":`)
		last := agent.Decode[record](line)
		if end < 0 && !paths.Exists(paths.Dir(transcript)) || !last.Time.Before(since) {
			return
		}
	}
}

// guideLostIn returns the search for a compaction during which the context overflowed. That drops a guide which was given meanwhile.
func guideLostIn(transcript string) func(cursor string) (bool, string) {
	return func(cursor string) (isLost bool, next string) {
		const maxWatched, cursorStep = 16 << 20, 256 << 10
		from, _ := strconv.ParseInt(cursor, 10, 64)
		lines, end := agent.Tail(transcript, from, maxWatched)
		start := bytes.LastIndex(lines, []byte(`"type":"session.compaction_start"`))
		during, _, isComplete := bytes.Cut(lines[max(start, 0):], []byte(`"type":"session.compaction_complete"`))
		if start >= 0 && !isComplete || start < 0 && end-from < cursorStep {
			return false, cursor
		}
		return start >= 0 && bytes.Contains(during, []byte(`"type":"session.truncation"`)), strconv.FormatInt(end, 10)
	}
}

// maxOutput is how many characters of a hook's text reach the model after a tool call.
const maxOutput = 10_240

func (hookReader) Output(_ agent.Hook, text string) string {
	output := struct {
		Context string `json:"additionalContext"`
	}{plain.Cut(text, maxOutput)}
	return string(agent.Encode(output, "")) + "\n"
}
