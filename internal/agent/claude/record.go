package claude

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/backtrail-dev/backtrail/internal/agent"
	"github.com/backtrail-dev/backtrail/internal/jsonl"
)

// A record is one line of a transcript.
type record struct {
	Type      string `json:"type"`
	Subtype   string `json:"subtype"`
	UUID      string `json:"uuid"`
	Parent    parent `json:"parentUuid"`
	Session   string `json:"sessionId"`
	Turn      string `json:"promptId"`
	Agent     string `json:"agentId"`
	Dir       string `json:"cwd"`
	Branch    string `json:"gitBranch"`
	Timestamp string `json:"timestamp"`
	Version   string `json:"version"`

	Sidechain  bool `json:"isSidechain"`
	IsMeta     bool `json:"isMeta"`
	IsSummary  bool `json:"isCompactSummary"`
	IsAPIError bool `json:"isApiErrorMessage"`
	provenance

	Message struct {
		ID         string          `json:"id"`
		Model      string          `json:"model"`
		StopReason string          `json:"stop_reason"`
		Content    content         `json:"content"`
		Usage      json.RawMessage `json:"usage"`
	} `json:"message"`
	Result     json.RawMessage `json:"toolUseResult"`
	Attachment struct {
		Type   string          `json:"type"`
		Prompt json.RawMessage `json:"prompt"`
		Mode   string          `json:"commandMode"`
		IsMeta bool            `json:"isMeta"`
		provenance
	} `json:"attachment"`
	// Data wraps a subagent's record, in the versions that report progress.
	Data struct {
		Agent  string  `json:"agentId"`
		Record *record `json:"message"`
	} `json:"data"`

	// A fork's copies may say where they are from.
	RequestSession string `json:"requestSessionId"`
	ForkedFrom     struct {
		Session string `json:"sessionId"`
	} `json:"forkedFrom"`

	// A queue-operation.
	Operation string          `json:"operation"`
	Reason    string          `json:"reason"`
	Content   json.RawMessage `json:"content"`

	CustomTitle string `json:"customTitle"`
	AITitle     string `json:"aiTitle"`
	Summary     string `json:"summary"`
	Leaf        string `json:"leafUuid"`
	PullRequest string `json:"prUrl"`
}

func (r record) isMessage() bool { return r.Type == "user" || r.Type == "assistant" }

// bookkeeping are the types of the records that hold no conversation.
const bookkeeping = `agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route api-request-shape
	artifact-autoreact-ledger artifact-comment-monitor atis-latch attachment attribution-snapshot bridge-session call-started
	content-replacement continued-in cost-state custom-title file-history-delta file-history-snapshot frame-link history-suppression
	isolation-latch last-prompt mode permission-mode pr-link progress queue-operation relocated session-owner summary system tag
	tools-used worktree-state`

// knownBlocks are the types of a message's blocks. Only the first three hold text to store.
var knownBlocks = []string{
	"text", "tool_use", "tool_result", "thinking", "redacted_thinking", "image", "document", "tool_reference",
	"server_tool_use", "web_search_tool_result", "advisor_tool_result", "fallback",
}

// A parent is the id of the record before. It is empty if the client does not say, and root if there is none.
type parent string

const root = "root"

func (p *parent) UnmarshalJSON(data []byte) error {
	*p = parent(cmp.Or(agent.Decode[string](data), root))
	return nil
}

// provenance says who wrote a message that stands in the user's name. Older clients say nothing.
type provenance struct {
	Source string `json:"promptSource"`
	Origin struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	Wakeup    json.RawMessage `json:"wakeupSource"`
	Scheduled json.RawMessage `json:"scheduledTaskId"`
}

func (p provenance) isHuman() bool { return p.Origin.Kind == "human" || p.Source == "typed" }

func (p provenance) isMachine() bool {
	isSet := func(field json.RawMessage) bool { return len(field) > 0 && string(field) != "null" }
	return p.Source == "system" || p.Origin.Kind != "" && p.Origin.Kind != "human" || isSet(p.Wakeup) || isSet(p.Scheduled)
}

// readRecord forgives a field of another type in the records that hold no conversation.
func readRecord(line []byte) (r record, err error) {
	r, err = jsonl.Decode[record](line)
	var mismatch *json.UnmarshalTypeError
	if errors.As(err, &mismatch) && r.Type != "" && !r.isMessage() {
		return r, nil
	}
	return r, err
}
