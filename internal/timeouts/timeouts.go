// Package timeouts says how long a call may wait for git and for the store's lock.
//
// The limits travel in the context, beside its deadline and not as it: a hook
// whose git has run out of time must still write its row, and the SQLite driver
// pays a goroutine for each row that it reads under a deadline.
package timeouts

import (
	"cmp"
	"context"
	"time"
)

// Limits bound a call's waits. A zero field sets no bound.
type Limits struct {
	// Git bounds each piece of work that is asked of git, and Lock each wait for the write lock.
	Git, Lock time.Duration
	// Until ends all waits, however many there are.
	Until time.Time
}

const (
	// Brief is the shortest wait for the lock. It outlasts another hook's write.
	Brief = 20 * time.Millisecond
	// Optional is the wait for a write that a later call can make as well.
	Optional = 250 * time.Millisecond
)

type key struct{}

// With returns a context that carries limits in place of any earlier ones.
func With(ctx context.Context, limits Limits) context.Context {
	return context.WithValue(ctx, key{}, limits)
}

// Of returns the limits that ctx carries.
func Of(ctx context.Context) Limits {
	limits, _ := ctx.Value(key{}).(Limits)
	return limits
}

// ShortLock returns a context that waits for the lock no longer than wait.
func ShortLock(ctx context.Context, wait time.Duration) context.Context {
	limits := Of(ctx)
	if limits.Lock == 0 || wait < limits.Lock {
		limits.Lock = wait
	}
	return With(ctx, limits)
}

// ForLock returns how long a write that begins now may wait. usual is for a context that does not say.
func ForLock(ctx context.Context, usual time.Duration) time.Duration {
	limits := Of(ctx)
	wait := cmp.Or(limits.Lock, usual)
	if !limits.Until.IsZero() {
		wait = min(wait, max(time.Until(limits.Until), Brief))
	}
	return wait
}

// ForGit returns a context with the deadline for git work that begins now.
func ForGit(ctx context.Context) (context.Context, context.CancelFunc) {
	switch limits := Of(ctx); {
	case !limits.Until.IsZero() && (limits.Git == 0 || time.Until(limits.Until) < limits.Git):
		return context.WithDeadline(ctx, limits.Until)
	case limits.Git > 0:
		return context.WithTimeout(ctx, limits.Git)
	}
	return context.WithCancel(ctx)
}

// Share gives one step a part of the time that is left, so that the steps after it get some too.
func Share(ctx context.Context, part float64) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(float64(time.Until(deadline))*part))
}

// IsOver reports whether the time for all waits has passed.
func IsOver(ctx context.Context) bool {
	until := Of(ctx).Until
	return !until.IsZero() && time.Now().After(until)
}
