package recorder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/timeouts"
	"github.com/backtrail-dev/backtrail/internal/workspace"
)

// hookTime leaves room within a hook's two seconds to spool the event.
const hookTime = 1500 * time.Millisecond

// OpenForHook opens the store and brings in some of the spool. The context that it returns ends all waits in time to spool an event.
func OpenForHook(ctx context.Context, config workspace.Config) (context.Context, *workspace.Workspace, error) {
	start := time.Now()
	ctx = timeouts.With(ctx, timeouts.Limits{Lock: hookTime, Until: start.Add(hookTime)})
	if isCompacting(config.Store) {
		ctx = timeouts.ShortLock(ctx, timeouts.Brief)
	}
	w, err := workspace.Open(ctx, config)
	if err != nil {
		return ctx, nil, err
	}
	draining := timeouts.Of(ctx)
	draining.Until = start.Add(hookTime / 3)
	if errors.Is(Drain(timeouts.With(ctx, draining), w), index.ErrBusy) {
		// An earlier hook has waited for this lock already.
		ctx = timeouts.ShortLock(ctx, timeouts.Brief)
	}
	return ctx, w, nil
}

// SpooledNotice begins the log's line for an event that was not lost.
const SpooledNotice = "an event was spooled"

// Spool keeps an entry that the store did not take because of cause, unless recording is off. It returns what should be logged.
func Spool(store string, entry spool.Entry, cause error) error {
	s := spool.Beside(store)
	if errors.Is(cause, recording.ErrOff) || s.IsOff(entry.Checkout.Root) || recording.RulesOf(store).IsOffIn(entry.Checkout) {
		return nil
	}
	if err := s.Put(entry); err != nil {
		return fmt.Errorf("an event was lost: %w; and it could not be spooled: %w", cause, err)
	}
	return fmt.Errorf("%s: %w", SpooledNotice, cause)
}

// Drain brings in spooled entries, oldest first, until the store fails or the context's time is up.
func Drain(ctx context.Context, w *workspace.Workspace) error {
	// No call should hang on a lock for the sake of the spool.
	ctx = timeouts.ShortLock(ctx, timeouts.Optional)
	s := spool.Beside(w.Store)
	for _, name := range s.Names() {
		entry, ok := s.Get(name)
		if !ok {
			continue
		}
		switch err := replay(ctx, w, entry); {
		case err == nil, errors.Is(err, recording.ErrOff):
			s.Remove(name)
		case index.IsUnavailable(err), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
			return err
		default:
			s.SetAside(name)
			w.Log("spool", fmt.Errorf("%s was set aside: %w", name, err))
		}
		if timeouts.IsOver(ctx) {
			break
		}
	}
	return nil
}

func replay(ctx context.Context, w *workspace.Workspace, entry spool.Entry) error {
	p, err := w.RecordedProjectOf(ctx, entry.Checkout)
	if err != nil {
		return err
	}
	_, err = Write(ctx, w, p, entry)
	return err
}

// Compact rewrites the store. Meanwhile a flag file makes hooks spool at once, so that they do not wait for its long lock.
func Compact(ctx context.Context, w *workspace.Workspace) error {
	if err := w.Index.Optimize(ctx); err != nil {
		return fmt.Errorf("merge the index: %w", err)
	}
	if os.WriteFile(compactingFlag(w.Store), nil, 0o600) == nil {
		defer os.Remove(compactingFlag(w.Store))
	}
	if err := w.Index.Compact(ctx); err != nil {
		return fmt.Errorf("rewrite the store: %w", err)
	}
	// What cannot come in now does with the next call.
	_ = Drain(ctx, w)
	return nil
}

func compactingFlag(store string) string { return store + ".compacting" }

// isCompacting ignores an old flag, which a killed process has left.
func isCompacting(store string) bool {
	info, err := os.Stat(compactingFlag(store))
	return err == nil && time.Since(info.ModTime()) < 10*time.Minute
}
