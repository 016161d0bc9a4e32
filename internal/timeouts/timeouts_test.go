package timeouts

import (
	"context"
	"testing"
	"time"
)

func TestEachCallGetsItsOwnDeadline(t *testing.T) {
	ctx := With(t.Context(), Limits{Git: time.Hour})
	deadline := func(ctx context.Context) time.Time {
		bounded, cancel := ForGit(ctx)
		defer cancel()
		at, _ := bounded.Deadline()
		return at
	}
	first := deadline(ctx)
	time.Sleep(time.Millisecond)
	if !deadline(ctx).After(first) {
		t.Error("a later call has the deadline of an earlier one")
	}
	until := time.Now().Add(time.Minute)
	if got := deadline(With(ctx, Limits{Git: time.Hour, Until: until})); !got.Equal(until) {
		t.Errorf("got %v, want %v", got, until)
	}
}

func TestWaitsForTheLock(t *testing.T) {
	long := With(t.Context(), Limits{Lock: time.Minute})
	for name, c := range map[string]struct {
		ctx  context.Context
		want time.Duration
	}{
		"unsaid":           {t.Context(), time.Hour},
		"said":             {long, time.Minute},
		"shortened":        {ShortLock(long, time.Second), time.Second},
		"never lengthened": {ShortLock(long, time.Hour), time.Minute},
		"time is up":       {With(long, Limits{Lock: time.Minute, Until: time.Now()}), Brief},
	} {
		if got := ForLock(c.ctx, time.Hour); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
