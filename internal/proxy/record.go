package proxy

import (
	"context"
	"strconv"
	"syscall"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/recorder"
	"github.com/backtrail-dev/backtrail/internal/recording"
	"github.com/backtrail-dev/backtrail/internal/secrets"
	"github.com/backtrail-dev/backtrail/internal/shell"
	"github.com/backtrail-dev/backtrail/internal/spool"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/snapshot"
)

// Record stores a command that has run. A problem goes to the log, and never changes the command's result.
func Record(ctx context.Context, config workspace.Config, args []string, result Result) {
	config, err := config.Resolve()
	if err != nil || recording.IsPaused() {
		return
	}
	config.Guard("proxy", func() error {
		e := result.event(args, config.Absolute("."))
		checkout := config.Locate(ctx)
		e.Secrets = secrets.NewFinder(config.Store).For(e, checkout)
		entry := recorder.NewEntry(e, checkout)
		if err := store(ctx, config, entry); err != nil {
			return recorder.Spool(config.Store, entry, err)
		}
		return nil
	})
}

func (r Result) event(args []string, dir string) capture.Event {
	now := time.Now()
	e := capture.Event{
		Kind: index.Command, Call: "proxy" + strconv.FormatInt(now.UnixNano(), 36), Dir: dir, Time: now,
		Command: shell.Join(args...), Text: r.Output, Source: snapshot.ProxySource,
		ExitCode: &r.ExitCode, Failed: r.ExitCode != 0, Duration: r.Duration,
	}
	if r.Signal == syscall.SIGINT {
		e.Status = index.Interrupted
	}
	return e
}

// store gives the rows a final stamp at once, since they belong to no turn that would end.
func store(ctx context.Context, config workspace.Config, entry spool.Entry) error {
	ctx, w, err := recorder.OpenForHook(ctx, config)
	if err != nil {
		return err
	}
	defer w.Leave(ctx)
	p, err := w.RecordedProjectOf(ctx, entry.Checkout)
	if err != nil {
		return err
	}
	stamp, err := recorder.PresentStamp(ctx, w, p)
	if err != nil {
		return err
	}
	for i := range entry.Rows {
		entry.Rows[i].Stamp = stamp
	}
	_, err = recorder.Write(ctx, w, p, entry)
	return err
}
