package price

import (
	"math"
	"testing"
	"time"

	"github.com/backtrail-dev/backtrail/index"
)

func TestPrices(t *testing.T) {
	february, april := time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC), time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)
	const opus, unknown = "claude-opus-4-6", -1
	for _, c := range []struct {
		index.Usage
		usd float64
	}{
		{index.Usage{Model: opus, Time: february, Input: 100_000, CacheRead: 100_000, Output: 1000}, 0.575},
		{index.Usage{Model: opus, Time: february, CacheWrite: 100_000, CacheWriteHour: 20_000}, 0.7},
		// A long prompt cost double until March.
		{index.Usage{Model: opus, Time: february, Input: 300_000}, 3},
		{index.Usage{Model: opus, Time: april, Input: 300_000}, 1.5},
		{index.Usage{Model: "claude-sonnet-4-5-20250929", Time: april, Output: 1e6}, 15},
		{index.Usage{Model: opus + "0", Time: april, Input: 1}, unknown},
		{index.Usage{Time: april, Input: 1}, unknown},
	} {
		if usd, isKnown := Load().Of(c.Usage); isKnown == (c.usd == unknown) || isKnown && math.Abs(usd-c.usd) > 1e-9 {
			t.Errorf("%+v: got %v, %v", c, usd, isKnown)
		}
	}
}
