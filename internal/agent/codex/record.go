package codex

import (
	"encoding/json"
	"time"

	"github.com/backtrail-dev/backtrail/internal/agent"
)

// A record is a line of a rollout. In the oldest there is no envelope, and the line is the content.
type record struct {
	Time    time.Time `json:"timestamp"`
	Ordinal int       `json:"ordinal"`
	Type    string    `json:"type"`
	ID      string    `json:"id"`
	Payload content   `json:"payload"`
}

func (r record) isOldHeader(line []byte) bool {
	fields := agent.Decode[agent.Fields](line[:min(len(line), 1<<20)])
	return r.Type == "" && r.ID != "" && !r.Time.IsZero() && fields.Has("instructions", "git") && !fields.Has("text")
}

// content has the fields of every type of payload.
type content struct {
	// item has the type and the id. The event at a command's end has its other fields too.
	item

	// These describe the thread.
	Session    string      `json:"session_id"`
	Version    string      `json:"cli_version"`
	Mode       string      `json:"history_mode"`
	Parent     string      `json:"parent_thread_id"`
	ForkedFrom string      `json:"forked_from_id"`
	OwnFrom    int         `json:"subagent_history_start_ordinal"`
	Base       historyBase `json:"history_base"`
	ThreadName string      `json:"thread_name"`
	Git        struct {
		Branch string `json:"branch"`
	} `json:"git"`

	counts
	Model string `json:"model"`
	// Reason is why a turn was aborted.
	Reason string `json:"reason"`

	Turn string `json:"turn_id"`
	// Started is when a turn did, in seconds.
	Started int64   `json:"started_at"`
	Item    item    `json:"item"`
	Message *string `json:"message"`
	// Kind marks the messages that old clients wrote in the user's name.
	Kind string `json:"kind"`

	// These are of tool calls.
	Role      string          `json:"role"`
	Name      string          `json:"name"`
	Call      string          `json:"call_id"`
	Arguments string          `json:"arguments"`
	Input     string          `json:"input"`
	Action    json.RawMessage `json:"action"`
	Result    json.RawMessage `json:"output"`
	Success   bool            `json:"success"`
	Turns     int             `json:"num_turns"`
	// RecordType is set in the bookkeeping of a rollout without envelopes.
	RecordType string `json:"record_type"`
}

// These are the types that hold nothing to store, or that repeat what another record holds.
const (
	otherRecords = `world_state inter_agent_communication inter_agent_communication_metadata security_risk_score
		realtime_item retained_context`
	otherEvents = `agent_reasoning agent_reasoning_raw_content context_compacted thread_settings_applied thread_goal_updated
		mcp_tool_call_end web_search_end image_generation_end sub_agent_activity undo_completed error guardian_assessment view_image_tool_call
		collab_agent_spawn_end collab_agent_interaction_end collab_waiting_end collab_close_end collab_resume_end
		dynamic_tool_call_request dynamic_tool_call_response`
	otherResponses = `message agent_message reasoning tool_search_call tool_search_output web_search_call image_generation_call
		compaction context_compaction ghost_snapshot configuration_update additional_tools`
	otherItems = `HookPrompt Reasoning DynamicToolCall CollabAgentToolCall SubAgentActivity WebSearch ImageView Extension ImageGeneration
		McpToolCall ContextCompaction FunctionCallOutput Sleep`
)
