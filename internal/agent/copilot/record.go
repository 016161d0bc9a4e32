package copilot

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
)

// A record is a line of a transcript.
type record struct {
	Type string    `json:"type"`
	ID   string    `json:"id"`
	Time time.Time `json:"timestamp"`
	// Agent is set on a subagent's records, which share the file.
	Agent string `json:"agentId"`
	Data  data   `json:"data"`
}

// data has the fields of all the types that are read.
type data struct {
	Session string `json:"sessionId"`
	Version string `json:"copilotVersion"`
	Context place  `json:"context"`
	place

	Content *string `json:"content"`
	// Source is set on a message that a machine sent in the user's name, and so is IsAutopilot.
	Source      string            `json:"source"`
	IsAutopilot bool              `json:"isAutopilotContinuation"`
	Requests    []json.RawMessage `json:"toolRequests"`
	Summary     string            `json:"summary"`

	Call      string          `json:"toolCallId"`
	Tool      string          `json:"toolName"`
	Arguments json.RawMessage `json:"arguments"`
	Success   bool            `json:"success"`
	Result    struct {
		Content string `json:"content"`
		Diff    string `json:"detailedContent"`
		// Kind and Feedback are the answer to a request for permission.
		Kind     string `json:"kind"`
		Feedback string `json:"feedback"`
	} `json:"result"`
	Error struct{ Message, Code string } `json:"error"`
	Shell struct{ ExitCode *int }        `json:"shellExecution"`

	Hook    string       `json:"hookType"`
	Payload agent.Fields `json:"input"`
	Notice  struct {
		Shell    string `json:"shellId"`
		ExitCode *int   `json:"exitCode"`
	} `json:"kind"`
	Info   string `json:"infoType"`
	Reason string `json:"reason"`

	Usage           tokens `json:"usage"`
	Compacted       string `json:"summaryContent"`
	CompactionUsage tokens `json:"compactionTokensUsed"`
}

type place struct {
	Dir    string `json:"cwd"`
	Branch string `json:"branch"`
}

// tokens are a request's. Input includes what was read from the cache, and written to it.
type tokens struct {
	Model      string `json:"model"`
	Input      int64  `json:"inputTokens"`
	Output     int64  `json:"outputTokens"`
	CacheRead  int64  `json:"cacheReadTokens"`
	CacheWrite int64  `json:"cacheWriteTokens"`
	Accounting struct {
		Session string `json:"sourceSessionId"`
	} `json:"accounting"`
}

func (n tokens) usage(record string) index.Usage {
	return index.Usage{
		ID: index.Key(name, record), Model: n.Model, Input: max(n.Input-n.CacheRead-n.CacheWrite, 0),
		CacheRead: n.CacheRead, CacheWrite: n.CacheWrite, Output: n.Output,
	}
}

func (r record) call() call {
	return call{id: r.Data.Call, tool: r.Data.Tool, input: readInput(r.Data.Arguments)}
}

// unused are the types that hold nothing to store, and unusedFamilies the beginnings of more.
const unused = `assistant.turn_start assistant.turn_end assistant.reasoning system.message hook.end tool_search.activated
	external_tool.requested human_response.recorded mcp.oauth_recovery_completed
	session.model_change session.model_deselected session.mode_changed session.mode_notice_delivered session.permissions_changed
	session.permission_recovery session.shutdown session.error session.warning session.truncation session.compaction_start
	session.usage_checkpoint session.auto_mode_resolved session.autopilot_objective_changed session.binary_asset
	session.completion_receipt session.context_cleared session.handoff session.plan_changed session.remote_steerable_changed
	session.request_body_compression_disabled session.session_limits_changed session.workspace_file_changed`

var unusedFamilies = []string{
	"model.", "subagent.", "skill.", "permission.", "session.schedule_", "session.canvas.", "session.fusion_", "assistant.fusion_",
}

func (r record) verdictIfUnused() agent.Verdict {
	if slices.ContainsFunc(unusedFamilies, func(family string) bool { return strings.HasPrefix(r.Type, family) }) {
		return agent.Skipped
	}
	return agent.SkippedIfKnown("event type", r.Type, unused)
}
