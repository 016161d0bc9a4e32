// Package usage adds up the tokens that clients have reported, and their list price.
package usage

import (
	"context"
	"fmt"
	"slices"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/price"
)

// Tokens is a sum of requests.
type Tokens struct {
	Input      int64 `json:"input"`
	CacheWrite int64 `json:"cache_write"`
	CacheRead  int64 `json:"cache_read"`
	Output     int64 `json:"output"`
	Total      int64 `json:"total"`
	// CostUSD is for the models that have a price, and nil if none has. Unpriced names the others.
	CostUSD  *float64 `json:"cost_usd"`
	Unpriced []string `json:"unpriced_models,omitempty"`
	// IsCut is set if some output was counted before it had ended.
	IsCut bool `json:"at_least,omitempty"`
}

// Add counts a request.
func (t *Tokens) Add(u index.Usage) {
	t.Input += u.Input
	t.CacheWrite += u.CacheWrite
	t.CacheRead += u.CacheRead
	t.Output += u.Output
	t.Total += u.Total()
	t.IsCut = t.IsCut || u.IsCut
	switch usd, isKnown := price.Load().Of(u); {
	case isKnown && t.CostUSD == nil:
		t.CostUSD = &usd
	case isKnown:
		*t.CostUSD += usd
	case !slices.Contains(t.Unpriced, u.Model):
		t.Unpriced = append(t.Unpriced, u.Model)
	}
}

// Sum adds up the selected requests.
func Sum(ctx context.Context, ix *index.Index, filter index.UsageFilter) (sum Tokens, err error) {
	if err := ix.EachUsage(ctx, filter, sum.Add); err != nil {
		return sum, fmt.Errorf("read the tokens: %w", err)
	}
	return sum, nil
}
