package claude

import (
	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/agent"
)

type tokens struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
	Written    struct {
		ForAnHour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

// usage returns the tokens of a record's message. Each of its blocks has a record that repeats them, with the output so far.
func (r record) usage() index.Usage {
	m := r.Message
	if r.Type != "assistant" || m.ID == "" || m.Usage == nil || m.Model == "<synthetic>" {
		return index.Usage{}
	}
	n := agent.Decode[tokens](m.Usage)
	return index.Usage{
		ID: index.Key("claude", m.ID), Model: m.Model, Input: n.Input, CacheWrite: n.CacheWrite,
		CacheWriteHour: min(n.Written.ForAnHour, n.CacheWrite), CacheRead: n.CacheRead, Output: n.Output, IsCut: m.StopReason == "",
	}
}
