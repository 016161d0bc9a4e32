package hook

import (
	"context"
	"strconv"
	"syscall"
	"time"

	"github.com/backtrail-dev/backtrail/index"
	"github.com/backtrail-dev/backtrail/internal/capture"
	"github.com/backtrail-dev/backtrail/internal/proxy"
	"github.com/backtrail-dev/backtrail/internal/shell"
	"github.com/backtrail-dev/backtrail/internal/workspace"
	"github.com/backtrail-dev/backtrail/snapshot"
)

// Proxy runs a command and records it. The error says why it could not start;
// a problem with recording goes to the log, and never changes the result.
func Proxy(ctx context.Context, config workspace.Config, args []string) (proxy.Result, error) {
	result, startErr := proxy.Run(args)
	if workspace.IsPaused() {
		return result, startErr
	}
	config.Guard("proxy", func() error {
		now := time.Now()
		e := capture.Event{
			Kind: index.Command, Call: "proxy" + strconv.FormatInt(now.UnixNano(), 36), Dir: config.Absolute("."), Time: now,
			Command: shell.Join(args...), Text: result.Output, Source: snapshot.ProxySource,
			ExitCode: &result.ExitCode, Failed: result.ExitCode != 0, Duration: result.Duration,
		}
		if result.Signal == syscall.SIGINT {
			e.Status = index.Interrupted
		}
		c := config.Locate(ctx)
		e.Secrets = config.Secrets().For(e, c)
		entry := newEntry(e, c)
		ctx, w := workspace.OpenForHook(ctx, config)
		defer w.Leave(ctx)
		p, err := w.Recording(ctx, entry.Checkout)
		var stamp string
		if err == nil {
			stamp, err = w.PresentStamp(ctx, p)
		}
		if err == nil {
			for i := range entry.Rows {
				entry.Rows[i].Stamp = stamp
			}
			_, err = w.Write(ctx, p, entry)
		}
		if err != nil {
			return w.Rescue(entry, err)
		}
		return nil
	})
	return result, startErr
}
