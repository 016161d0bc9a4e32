package codex

import (
	"fmt"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
)

// tokens are a request's, or a thread's so far. Those of the cache are part of the input, and reasoning is part of the output.
type tokens struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cached_input_tokens"`
	CacheWrite int64 `json:"cache_write_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// counts has the fields of the two kinds of record that report tokens.
type counts struct {
	Response string `json:"response_id"`
	Usage    tokens `json:"usage"`
	Info     struct {
		Total tokens `json:"total_token_usage"`
		Last  tokens `json:"last_token_usage"`
	} `json:"info"`
}

// readResponseUsage reads the newer kind, which alone counts compactions.
func (t *rollout) readResponseUsage(c counts) {
	t.HasResponseUsage = true
	t.noteUsage(index.Key("codex", c.Response), c.Usage)
}

// readTokenCount reads the older kind. It is repeated, but each request has a total of its own.
func (t *rollout) readTokenCount(c counts) {
	if !t.HasResponseUsage && c.Info.Total != t.Counted && c.Info.Total != (tokens{}) {
		t.Counted = c.Info.Total
		t.noteUsage(index.Key("codex", t.Thread, fmt.Sprint(c.Info.Total)), c.Info.Last)
	}
}

func (t *rollout) noteUsage(id string, n tokens) {
	t.Note(agent.Item{Event: t.event(), Usage: index.Usage{
		ID: id, Model: t.Model, Input: max(n.Input-n.CacheRead-n.CacheWrite, 0), CacheWrite: n.CacheWrite,
		CacheRead: n.CacheRead, Output: n.Output,
	}})
}
